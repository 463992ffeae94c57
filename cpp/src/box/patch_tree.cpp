#include "s2learn/box/patch_tree.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace s2learn {

namespace {

// Those of the pair of classes with the most examples.
const Hyperparameters& main_hyperparameters(const Patch& patch) {
  const auto size = [](const PairClassifier& classifier) { return classifier.examples().size(); };
  return std::ranges::max_element(patch.classifiers(), {}, size)->hyperparameters();
}

}  // namespace

PatchTree::PatchTree(const Cell& cube, const BoxParameters& parameters)
    : parameters_(parameters),
      nodes_{{.cell = cube}},
      capacity_(parameters.tree.capacity *
                std::pow(std::max(cube.dimension - 1, 1), parameters.tree.capacity_exponent)) {}

void PatchTree::add(const Answer& answer, NoiseInference& noise) {
  ++answers_;
  std::vector<int> leaves;
  collect_leaves(0, answer.x, leaves);
  for (const int leaf : leaves) {
    Patch& patch = nodes_[leaf].patch;
    if (patch.add(answer, context(leaf, noise))) mark_changed(leaf);
    if (overfull(nodes_[leaf].cell, patch.answers().size(), patch, noise)) {
      const Patch predecessor = std::exchange(patch, {});
      split(leaf, predecessor.answers(), predecessor, noise);
    }
  }
}

void PatchTree::add_many(std::span<const Answer> answers, NoiseInference& noise) {
  answers_ += answers.size();
  std::vector<std::vector<Answer>> by_leaf(nodes_.size());
  for (const Answer& answer : answers) {
    std::vector<int> leaves;
    collect_leaves(0, answer.x, leaves);
    for (const int leaf : leaves) by_leaf[leaf].push_back(answer);
  }
  for (int leaf = 0; leaf < std::ssize(by_leaf); ++leaf) {
    std::vector<Answer>& all = by_leaf[leaf];
    if (all.empty()) continue;
    const Patch predecessor = std::exchange(nodes_[leaf].patch, {});
    all.insert(all.begin(), predecessor.answers().begin(), predecessor.answers().end());
    fill(leaf, std::move(all), predecessor, noise);
  }
}

void PatchTree::refit_for_noise(const NoiseInference& noise) {
  const std::int64_t next = revision() + 1;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    nodes_[node].patch.refit_for_noise(context(node, noise));
    nodes_[node].revision = next;
  }
}

int PatchTree::leaf_at(const Point& x) const {
  int node = 0;
  while (!nodes_[node].is_leaf()) {
    const int lower = nodes_[node].children;
    const int axis = nodes_[node].axis;
    node = x[axis] < nodes_[lower].cell.high[axis] ? lower : lower + 1;
  }
  return node;
}

// The leaves that learn from an answer at x.
void PatchTree::collect_leaves(int node, const Point& x, std::vector<int>& leaves) const {
  if (!nodes_[node].cell.holds(x, parameters_.tree.margin)) return;
  if (nodes_[node].is_leaf()) {
    leaves.push_back(node);
    return;
  }
  for (const int half : {0, 1}) collect_leaves(nodes_[node].children + half, x, leaves);
}

void PatchTree::mark_changed(int node) {
  const std::int64_t next = revision() + 1;
  for (; node >= 0; node = nodes_[node].parent) nodes_[node].revision = next;
}

std::vector<int> PatchTree::changed_since(std::int64_t revision) const {
  std::vector<int> changed;
  if (nodes_[0].revision > revision) changed.push_back(0);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const Node& node = nodes_[changed[i]];
    if (node.is_leaf()) continue;
    for (const int child : {node.children, node.children + 1}) {
      if (nodes_[child].revision > revision) changed.push_back(child);
    }
  }
  return changed;
}

FitContext PatchTree::context(int node, const NoiseInference& noise) {
  const double least = noise.min_effort(parameters_.search.min_effort);
  const double effort = std::clamp(capacity_ / (answers_ + 1.0), least, 1.0);
  return {nodes_[node].cell, effort, noise, parameters_, random_};
}

// Whether a cell that is fitted like `patch` should be halved when it holds so many answers.
bool PatchTree::overfull(const Cell& cell, std::size_t answers, const Patch& patch,
                         const NoiseInference& noise) const {
  const PatchTreeParameters& p = parameters_.tree;
  Index rank = 0;
  for (const PairClassifier& classifier : patch.classifiers()) rank += classifier.field().rank();
  const bool low_rank = rank < p.low_rank_share * std::min(capacity_, p.max_answers);
  const bool roomy = noise.proven() || patch.noisy() || low_rank;
  const double room = patch.classes().size() > p.max_classes
                          ? p.max_classes
                          : capacity_ * (roomy ? p.roomy_factor : 1);
  if (static_cast<double>(answers) <= std::min(room, p.max_answers)) return false;
  for (int axis = 0; axis < cell.dimension; ++axis) {
    if (cell.side(axis) > p.min_side) return true;
  }
  return false;
}

// The longest side, with some regard to how fast the fields change along it.
int PatchTree::axis_to_halve(const Cell& cell, const Patch& patch) const {
  Point widths{};
  for (int axis = 0; axis < cell.dimension; ++axis) {
    double pace = patch.classifiers().empty() ? 1 : 0;
    for (const PairClassifier& classifier : patch.classifiers()) {
      pace += 1 / std::sqrt(classifier.hyperparameters().length[axis]);
    }
    widths[axis] = cell.side(axis) > parameters_.tree.min_side ? cell.side(axis) * pace : 0;
  }
  return static_cast<int>(std::ranges::max_element(widths) - widths.begin());
}

void PatchTree::split(int node, std::span<const Answer> answers, const Patch& predecessor,
                      NoiseInference& noise) {
  if (predecessor.noisy()) noise.observe_fit(main_hyperparameters(predecessor));
  const Cell cell = nodes_[node].cell;
  const int axis = axis_to_halve(cell, predecessor);
  const int lower = static_cast<int>(nodes_.size());
  nodes_[node].axis = axis;
  nodes_[node].children = lower;
  nodes_.resize(lower + 2, {.cell = cell, .parent = node});
  nodes_[lower].cell.high[axis] = nodes_[lower + 1].cell.low[axis] = cell.centre()[axis];
  for (const int child : {lower, lower + 1}) {
    const Cell half = nodes_[child].cell;
    std::vector<Answer> near;
    std::ranges::copy_if(answers, std::back_inserter(near), [&](const Answer& answer) {
      return half.holds(answer.x, parameters_.tree.margin);
    });
    // Where a half has no answer near it, the old model's word stands in.
    if (near.empty()) near.push_back({half.centre(), predecessor.predict(half.centre())});
    fill(child, std::move(near), predecessor, noise);
  }
}

// Fits an empty leaf to the answers, halving it as often as it takes to hold them.
void PatchTree::fill(int node, std::vector<Answer> answers, const Patch& predecessor,
                     NoiseInference& noise) {
  if (overfull(nodes_[node].cell, answers.size(), predecessor, noise)) {
    split(node, answers, predecessor, noise);
    return;
  }
  nodes_[node].patch = Patch(std::move(answers), predecessor, context(node, noise));
  mark_changed(node);
}

}  // namespace s2learn
