#include "s2learn/graph/diffusion.h"

#include <algorithm>
#include <utility>

namespace s2learn {

namespace {

constexpr float kPull = 0.6F;  // of the neighbours, against the field

// A class that has had few labels spreads too little, so small classes are raised part of the way.
void balance(Scores& field) {
  const Eigen::RowVectorXf masses = field.cwiseMax(0).colwise().mean();
  const Eigen::RowVectorXf factors = (masses.array() + 1e-3F).pow(-0.25F);
  const float total = masses.dot(factors);
  if (total > 0) field.array().rowwise() *= factors.array() * (masses.sum() / total);
}

}  // namespace

Diffusion::Diffusion(Adjacency graph, std::span<const float> shares)
    : graph_(std::move(graph)), shares_(shares.begin(), shares.end()) {
  require(shares_.size() == graph_.entries(), "every edge needs a share");
}

void Diffusion::hold_told(Scores& field, std::span<const Label> told) const {
  for (Node node = 0; node < size(); ++node) {
    if (told[node] >= 0) field.row(node) = Eigen::RowVectorXf::Unit(field.cols(), told[node]);
  }
  for (Node node = 0; node < size(); ++node) {
    if (told[node] < 0) continue;
    const float* share = shares_.data() + graph_.first_entry(node);
    graph_.for_each_neighbour(node, [&](Node other) {
      if (told[other] >= 0) field(other, told[node]) += *share;
      ++share;
    });
  }
  for (Node node = 0; node < size(); ++node) {
    if (told[node] >= 0) field.row(node) /= field.row(node).sum();
  }
}

Scores Diffusion::smooth(Scores field, std::span<const Label> told, int steps) const {
  require(field.rows() == size() && std::ssize(told) == size(), "every node needs a row");
  const Eigen::Index classes = field.cols();
  require(std::ranges::all_of(told, [&](Label label) { return label < classes; }), "unknown label");
  balance(field);
  hold_told(field, told);
  // Four classes at a time fill a vector register on any processor.
  using Block = Eigen::Array4f;
  std::vector<Block> first(size());
  for (Eigen::Index start = 0; start < classes; start += 4) {
    const Eigen::Index width = std::min<Eigen::Index>(4, classes - start);
    for (Node node = 0; node < size(); ++node) {
      first[node].setZero();
      std::copy_n(&field(node, start), width, first[node].data());
    }
    std::vector<Block> now = first;
    std::vector<Block> next = first;
    for (int step = 0; step < steps; ++step, now.swap(next)) {
      const float* share = shares_.data();
      for (Node node = 0; node < size(); ++node) {
        Block change = Block::Zero();
        graph_.for_each_neighbour(
            node, [&](Node other) { change += *share++ * (now[other] - first[node]); });
        if (told[node] < 0) next[node] = first[node] + (kPull * change);
      }
    }
    for (Node node = 0; node < size(); ++node)
      std::copy_n(now[node].data(), width, &field(node, start));
  }
  return field;
}

}  // namespace s2learn
