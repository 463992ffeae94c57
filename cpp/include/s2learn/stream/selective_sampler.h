#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/ballot.h"
#include "s2learn/common/ridge.h"
#include "s2learn/stream/pacer.h"
#include "s2learn/stream/stream.h"

namespace s2learn {

// One ridge model for all classes, which learns from every label and asks within an allowance.
//
// Nodes of components too small to have features of their own are grouped in `islands` (−1 for the
// rest). An island takes the majority of its labels or, without any, of all labels.
class SelectiveSampler {
 public:
  SelectiveSampler() = default;
  SelectiveSampler(Eigen::Index rank, std::span<const Node> islands, std::int64_t allowance,
                   std::uint64_t seed);

  Decision observe(const Features& features, Node node);
  void tell(const Features& features, Node node, Label label);
  [[nodiscard]] Label predict(const Features& features, Node node) const;

  // Takes back an ask whose label never came.
  void release(Node node);

  // The labels told so far, in the order of the model's outputs.
  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }

  void serialize(Archive& archive) {
    archive(model_, pacer_, classes_, nodes_, islands_, everyone_, unseen_);
  }

 private:
  struct NodeState {
    Node island = -1;
    Label label = kNoAnswer;
    bool paid = false;  // asked or told
    bool seen = false;  // in this pass
  };

  struct Island {
    Node size = 0;
    bool paid = false;
    Ballot labels;

    void serialize(Archive& archive) { archive(size, paid, labels); }
  };

  struct Ranking {
    Label best;
    double gap;  // to the second-best score
  };

  [[nodiscard]] const double* checked_row(const Features& features, Node node) const;
  [[nodiscard]] Ranking rank(const double* x) const;
  [[nodiscard]] double confidence(const double* x, const NodeState& state) const;
  void pay(NodeState& state);
  void count_towards_pass(NodeState& state);

  Ridge model_;
  Pacer pacer_;
  std::vector<Label> classes_;
  std::vector<NodeState> nodes_;
  std::unordered_map<Node, Island> islands_;
  Ballot everyone_;
  std::size_t unseen_ = 0;
};

}  // namespace s2learn
