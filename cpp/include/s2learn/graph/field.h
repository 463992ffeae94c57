#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/ridge.h"
#include "s2learn/graph/diffusion.h"

namespace s2learn {

// The default model on a graph: a Gaussian field of low rank, held as ridge regression from the
// nodes' features to their classes. The rank must be a multiple of eight.
class Field {
 public:
  Field() = default;
  explicit Field(Index rank);

  // Learns from nodes, a row of `features` each.
  void tell(const Features& features, std::span<const Label> labels);

  // One column a class.
  [[nodiscard]] const Matrix& weights() const { return classes_.weights(); }

  // How much of each node's score its own label accounts for, if it has one.
  [[nodiscard]] std::vector<double> leverages(const Features& features) const;

  // How much each node is worth asking about: exp(−margin / temperature), and less where the oracle
  // has been failing. The temperature falls as labels come, so at first every node is in doubt, and
  // later only those near a boundary are. `told` has a label or kNoAnswer for each node.
  [[nodiscard]] std::vector<double> doubts(const Features& features, const Diffusion& diffusion,
                                           std::span<const Label> told) const;

  // Its variance is low wherever the oracle has been tried, whether or not it answered.
  [[nodiscard]] const Ridge& coverage() const { return failures_; }

  void serialize(Archive& archive) { archive(classes_, failures_, answers_); }

 private:
  void check(const Features& features) const;

  Ridge classes_;   // of the nodes that were given a class
  Ridge failures_;  // of every answered node: output 0 is for a failure, and 1 for a class
  std::int64_t answers_ = 0;
};

}  // namespace s2learn
