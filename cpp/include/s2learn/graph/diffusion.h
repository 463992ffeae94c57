#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/adjacency.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"
#include "s2learn/graph/products.h"

namespace s2learn {

// One row a node and one column a class.
using Scores = Block<float>;
using ScoresView = Eigen::Ref<const Scores>;

// Adds the local detail that a low-rank field misses: each node's scores are drawn towards its
// neighbours', with the told nodes held fixed.
//
// A told node is held at the classes that its neighbours are likely to have. Its own label has one
// vote, and each told neighbour has the share of its weight that it gives to the node. So leaves
// can outvote their hub, while on a mesh a node's own label always leads.
class Diffusion {
 public:
  Diffusion() = default;
  // `shares` holds each edge's share of its row's weight. A row may sum to less than 1, if some of
  // the node's neighbours are left out: its own first scores then stand in for theirs.
  Diffusion(const Adjacency& graph, std::span<const float> shares);

  [[nodiscard]] Node size() const { return graph_.size(); }

  // `labels` has a label or kNoAnswer for each node.
  [[nodiscard]] Scores smooth(Scores field, std::span<const Label> labels, int steps) const;

  // Nodes with a label are walls, and the rest have kNoAnswer. Each of those gets the label of
  // the walls that it can reach, if they all have the same.
  [[nodiscard]] std::vector<Label> enclosures(std::span<const Label> labels) const;

  void serialize(Archive& archive) { archive(nodes_, graph_, pulls_, stays_); }

 private:
  [[nodiscard]] std::vector<Label> by_row(std::span<const Label> labels) const;
  std::vector<Node> hold_told(Scores& field, std::span<const Label> told) const;

  // The node of each row of what follows. Rows of like length are put together, which a processor
  // predicts far better.
  std::vector<Node> nodes_;
  Adjacency graph_;
  std::vector<float> pulls_;  // of each neighbour
  std::vector<float> stays_;  // what those leave to each node's own first scores
};

}  // namespace s2learn
