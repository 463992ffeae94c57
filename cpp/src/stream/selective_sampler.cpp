#include "s2learn/stream/selective_sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace s2learn {

namespace {
constexpr double kCertain = std::numeric_limits<double>::infinity();
// The labels asked in a stream are mostly odd ones, so the model holds firmer than a pool's does.
constexpr double kPrior = 2;
}  // namespace

SelectiveSampler::SelectiveSampler(Eigen::Index rank, std::span<const Node> islands,
                                   std::int64_t allowance, std::uint64_t seed)
    : pacer_(std::ssize(islands), allowance, seed), unseen_(islands.size()) {
  require(rank > 0, "the rank must be positive");
  model_ = Ridge(Vector::Constant(rank, kPrior), 1, 0);
  for (const Node island : islands) {
    nodes_.push_back({.island = island});
    if (island >= 0) ++islands_[island].size;
  }
}

const double* SelectiveSampler::checked_row(const Features& features, Node node) const {
  require(features.cols() == model_.size() && features.rows() == std::ssize(nodes_),
          "the features have the wrong shape");
  return row_of(features, node);
}

Decision SelectiveSampler::observe(const Features& features, Node node) {
  const double* x = checked_row(features, node);
  NodeState& state = nodes_[node];
  Decision decision{predict(features, node), false};
  if (state.paid) {
    pacer_.skip();
  } else if (pacer_.asks(confidence(x, state))) {
    decision.ask = true;
    pay(state);
  }
  count_towards_pass(state);
  return decision;
}

double SelectiveSampler::confidence(const double* x, const NodeState& state) const {
  if (state.island >= 0) {
    // On the same scale as below, an island of five is about as useful as a doubtful node.
    const Island& island = islands_.at(state.island);
    return island.paid || island.size == 1 ? kCertain : 2.0 / (island.size - 1);
  }
  const double variance = model_.variance(x);
  // Between a z-score, which favours close calls, and gap / variance, which favours new ground.
  return variance > 0 ? rank(x).gap / std::pow(variance, 0.75) : kCertain;
}

void SelectiveSampler::pay(NodeState& state) {
  state.paid = true;
  if (state.island >= 0) islands_.at(state.island).paid = true;
}

void SelectiveSampler::release(Node node) {
  require(node >= 0 && node < std::ssize(nodes_), "unknown node");
  NodeState& state = nodes_[node];
  if (!state.paid || state.label != kNoAnswer) return;
  state.paid = false;
  if (state.island >= 0) islands_.at(state.island).paid = false;
  pacer_.refund();
}

void SelectiveSampler::count_towards_pass(NodeState& state) {
  if (state.seen) return;
  state.seen = true;
  if (--unseen_ > 0) return;
  for (NodeState& other : nodes_) other.seen = false;
  unseen_ = nodes_.size();
  pacer_.renew();
}

void SelectiveSampler::tell(const Features& features, Node node, Label label) {
  const double* x = checked_row(features, node);
  NodeState& state = nodes_[node];
  pay(state);
  if (label == kNoAnswer || label == state.label) return;
  state.label = label;
  const auto output = std::ranges::find(classes_, label) - classes_.begin();
  if (output == std::ssize(classes_)) {
    classes_.push_back(label);
    model_.add_output();
  }
  everyone_.add(label);
  if (state.island >= 0) {
    islands_.at(state.island).labels.add(label);
  } else {
    model_.learn(x, output, 1);
  }
}

SelectiveSampler::Ranking SelectiveSampler::rank(const double* x) const {
  // Where the labels say nothing, every score is zero and the commonest label stands. Zero is
  // also the score of any class yet to be seen.
  Label best = everyone_.leader();
  double first = 0;
  double second = 0;
  for (Eigen::Index output = 0; output < std::ssize(classes_); ++output) {
    const double score = model_.score(x, output);
    second = std::max(second, std::min(first, score));
    if (score > std::max(first, 1e-12)) {
      first = score;
      best = classes_[output];
    }
  }
  return {best, first - second};
}

Label SelectiveSampler::predict(const Features& features, Node node) const {
  const double* x = checked_row(features, node);
  const NodeState& state = nodes_[node];
  if (state.label != kNoAnswer) return state.label;
  if (state.island < 0) return rank(x).best;
  const Label local = islands_.at(state.island).labels.leader();
  return local != kNoAnswer ? local : everyone_.leader();
}

}  // namespace s2learn
