#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/graph/component_ridge.h"
#include "s2learn/graph/diffusion.h"

namespace s2learn {

// The default model on a graph: a Gaussian field of low rank in each component, held as ridge
// regression from the nodes' features to their classes.
class Field {
 public:
  Field() = default;
  explicit Field(std::span<const Node> widths);

  void tell(const NodeRows& rows, std::span<const Label> labels);

  [[nodiscard]] const ComponentRidge& classes() const { return classes_; }
  [[nodiscard]] std::int64_t answers() const { return answers_; }

  // How much each node is worth asking about: exp(−margin / temperature), and less where the oracle
  // has been failing. The temperature falls as labels come, so at first every node is in doubt, and
  // later only those near a boundary are. `field` has each node's scores for the classes.
  // A balanced goal moves the doubt towards small classes, and to nodes that no class claims.
  [[nodiscard]] std::vector<double> doubts(const NodeRows& rows, const ScoresView& field,
                                           Goal goal = Goal::kAccuracy) const;

  // Its variance is low wherever the oracle has been tried, whether or not it answered.
  [[nodiscard]] const ComponentRidge& coverage() const { return failures_; }

  void serialize(Archive& archive) { archive(classes_, failures_, answers_); }

 private:
  ComponentRidge classes_;   // of the nodes that were given a class
  ComponentRidge failures_;  // of every answered node: output 0 is for a class, and 1 for a failure
  std::int64_t answers_ = 0;
};

}  // namespace s2learn
