#include "s2learn/box/patch_tree.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace s2learn {

namespace {

// A patch learns from answers up to this share of its cell's side beyond each wall.
constexpr double kMargin = 0.18;
constexpr double kSmallestSide = 1e-5;

constexpr double kMostAnswers = 2000;
constexpr std::size_t kMostClasses = 30;  // each pair of them needs a fit

// A surface in more dimensions takes more answers, and more centres, to pin down.
double capacity(int dimension) { return 100 * std::pow(std::max(dimension - 1, 1), 1.5); }

Index max_rank(int dimension) {
  return static_cast<Index>(96 * std::pow(std::max(dimension - 1, 1), 0.6));
}

// The longest side, with some regard to how fast the fields change along it.
int axis_to_halve(const Cell& cell, const Patch& patch) {
  Point widths{};
  for (int axis = 0; axis < cell.dimension; ++axis) {
    double pace = patch.classifiers().empty() ? 1 : 0;
    for (const PairClassifier& classifier : patch.classifiers()) {
      pace += 1 / std::sqrt(classifier.field().hyperparameters().length[axis]);
    }
    widths[axis] = cell.side(axis) > kSmallestSide ? cell.side(axis) * pace : 0;
  }
  return static_cast<int>(std::ranges::max_element(widths) - widths.begin());
}

}  // namespace

PatchTree::PatchTree(const Domain& domain, NoiseRule noise, std::uint64_t seed)
    : nodes_{{domain.cube(), 0, 0, {}}}, noise_(noise), random_(seed) {}

FitContext PatchTree::context(int node) {
  const Cell& cell = nodes_[node].cell;
  // While answers are few, each is worth more thought. So is a table with no checks in it, where
  // only the fits can find the noise.
  const bool unchecked = noise_.stated < 0 && !noise_.proven && noise_.checks_passed == 0;
  const double least = unchecked ? 0.4 : 0.03;
  const double effort = std::clamp(capacity(cell.dimension) / (answers_ + 1.0), least, 1.0);
  return {cell, noise_, typical_flip_, max_rank(cell.dimension), effort, random_};
}

bool PatchTree::overfull(const Cell& cell, std::size_t answers, const Patch& patch) const {
  Index rank = 0;
  for (const PairClassifier& classifier : patch.classifiers()) rank += classifier.field().rank();
  const double usual = capacity(cell.dimension);
  // Noise takes more answers to average out, and a fit of low rank can afford them.
  const bool roomy = noise_.proven || patch.noisy() || rank < std::min(usual, kMostAnswers) / 2;
  const double room =
      patch.classes().size() > kMostClasses ? kMostClasses : usual * (roomy ? 3 : 1);
  if (static_cast<double>(answers) <= std::min(room, kMostAnswers)) return false;
  for (int axis = 0; axis < cell.dimension; ++axis) {
    if (cell.side(axis) > kSmallestSide) return true;
  }
  return false;
}

int PatchTree::leaf_at(const Point& x) const {
  int node = 0;
  while (nodes_[node].children != 0) {
    const Node& whole = nodes_[node];
    node = whole.children + (x[whole.axis] < nodes_[whole.children].cell.high[whole.axis] ? 0 : 1);
  }
  return node;
}

void PatchTree::collect_leaves(int node, const Point& x, std::vector<int>& leaves) const {
  if (!nodes_[node].cell.holds(x, kMargin)) return;
  if (nodes_[node].children == 0) {
    leaves.push_back(node);
    return;
  }
  for (const int half : {0, 1}) collect_leaves(nodes_[node].children + half, x, leaves);
}

void PatchTree::add(const Answer& answer) {
  ++answers_;
  std::vector<int> leaves;
  collect_leaves(0, answer.x, leaves);
  for (const int node : leaves) {
    const FitContext fit = context(node);
    Patch& patch = nodes_[node].patch;
    if (patch.add(answer, fit)) changes_.push_back(node);
    if (overfull(fit.cell, patch.answers().size(), patch)) {
      const Patch parent = std::exchange(patch, {});
      changes_.push_back(node);
      split(node, parent.answers(), parent);
    }
  }
}

void PatchTree::note_flips(const Patch& patch) {
  if (!patch.noisy()) return;
  const auto size = [](const PairClassifier& classifier) { return classifier.examples().size(); };
  const Hyperparameters& hyperparameters =
      std::ranges::max_element(patch.classifiers(), {}, size)->field().hyperparameters();
  const double flip = hyperparameters.flip + 0.01;  // so that blur alone still counts as noise
  typical_flip_ = typical_flip_ == 0 ? flip : (0.7 * typical_flip_) + (0.3 * flip);
}

void PatchTree::split(int node, std::span<const Answer> answers, const Patch& predecessor) {
  note_flips(predecessor);
  const Cell cell = nodes_[node].cell;
  const int axis = axis_to_halve(cell, predecessor);
  const int children = static_cast<int>(nodes_.size());
  nodes_[node].axis = axis;
  nodes_[node].children = children;
  nodes_.resize(children + 2, {cell, 0, 0, {}});
  nodes_[children].cell.high[axis] = nodes_[children + 1].cell.low[axis] = cell.centre()[axis];
  for (const int half : {children, children + 1}) {
    const Cell part = nodes_[half].cell;
    std::vector<Answer> near;
    std::ranges::copy_if(answers, std::back_inserter(near),
                         [&](const Answer& answer) { return part.holds(answer.x, kMargin); });
    // Where a half has no answer near it, the old model's word stands in.
    if (near.empty()) near.push_back({part.centre(), predecessor.predict(part.centre())});
    fill(half, std::move(near), predecessor);
  }
}

void PatchTree::fill(int node, std::vector<Answer> answers, const Patch& predecessor) {
  changes_.push_back(node);
  if (overfull(nodes_[node].cell, answers.size(), predecessor)) {
    split(node, answers, predecessor);
    return;
  }
  const FitContext fit = context(node);
  nodes_[node].patch = Patch(std::move(answers), &predecessor, std::max(2.0, 8 * fit.effort), fit);
}

void PatchTree::add_many(std::span<const Answer> answers) {
  answers_ += answers.size();
  std::vector<std::vector<Answer>> by_node(nodes_.size());
  for (const Answer& answer : answers) {
    std::vector<int> leaves;
    collect_leaves(0, answer.x, leaves);
    for (const int node : leaves) by_node[node].push_back(answer);
  }
  for (int node = 0; node < std::ssize(by_node); ++node) {
    std::vector<Answer>& all = by_node[node];
    if (all.empty()) continue;
    const Patch old = std::exchange(nodes_[node].patch, {});
    all.insert(all.begin(), old.answers().begin(), old.answers().end());
    fill(node, std::move(all), old);
  }
}

void PatchTree::set_noise(NoiseRule noise) {
  noise_ = noise;
  typical_flip_ = 0;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    const FitContext fit = context(node);
    nodes_[node].patch.refit_for_noise(fit);
    changes_.push_back(node);
  }
}

std::vector<int> PatchTree::take_changes() { return std::exchange(changes_, {}); }

}  // namespace s2learn
