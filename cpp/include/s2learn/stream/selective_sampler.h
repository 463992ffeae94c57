#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/ballot.h"
#include "s2learn/graph/component_ridge.h"
#include "s2learn/stream/pacer.h"
#include "s2learn/stream/runs.h"
#include "s2learn/stream/stream.h"

namespace s2learn {

// One ridge model for all classes, which learns from every label and asks within an allowance.
// Where a component has no label, the commonest of all labels stands.
//
// While classes come in runs, a class's least confident nodes are its strays, and asking them would
// teach the model that its rivals' ground is its own. So then it asks evenly, by the fit of the
// nodes just before and not of the node itself, and predicts the run's class.
class SelectiveSampler {
 public:
  SelectiveSampler() = default;
  // `widths` is as for a ComponentRidge, and `regions` as for a Pacer.
  SelectiveSampler(std::span<const Node> widths, std::span<const Node> components,
                   std::span<const Node> regions, std::int64_t allowance, std::uint64_t seed);

  Decision observe(const Embedding& features, Node node);
  void tell(const Embedding& features, Node node, Label label);
  [[nodiscard]] Label predict(const Embedding& features, Node node) const;

  // Fits the labels so far afresh, to features that have changed.
  void relearn(const Embedding& features);

  // Takes back an ask whose label never came.
  void release(Node node);

  // The labels told so far, in the order of the model's outputs.
  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }

  [[nodiscard]] const ComponentRidge& model() const { return model_; }

  // Each node's place in `classes()`, or kNoAnswer.
  [[nodiscard]] const std::vector<Label>& told() const { return told_; }

  void serialize(Archive& archive) {
    archive(model_, pacer_, runs_, classes_, components_, sizes_, told_, paid_, everyone_);
  }

 private:
  struct Ranking {
    Label best;
    double gap;  // to the second-best score
    double run;  // the score of the run's class
  };

  [[nodiscard]] NodeRows checked_row(const Embedding& features, Node node) const;
  [[nodiscard]] Ranking rank(const NodeRows& row) const;
  [[nodiscard]] double confidence(const NodeRows& row, double gap) const;

  ComponentRidge model_;
  Pacer pacer_;
  Runs runs_;
  std::vector<Label> classes_;
  std::vector<Node> components_;
  std::vector<Node> sizes_;  // of the components
  std::vector<Label> told_;
  std::vector<std::uint8_t> paid_;  // asked or told
  Ballot everyone_;
};

}  // namespace s2learn
