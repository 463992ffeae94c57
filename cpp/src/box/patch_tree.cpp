#include "s2learn/box/patch_tree.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

// Those of the pair of classes with the most examples.
const Hyperparameters& main_hyperparameters(const Patch& patch) {
  const auto size = [](const PairClassifier& classifier) { return classifier.examples().size(); };
  return std::ranges::max_element(patch.classifiers(), {}, size)->hyperparameters();
}

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

PatchTree::PatchTree(const Domain& domain, const BoxParameters& parameters)
    : parameters_(parameters),
      domain_(domain),
      nodes_{{.cell = domain.cube()}},
      capacity_(parameters.tree.capacity *
                std::pow(std::max(domain.dimension - 1, 1), parameters.tree.capacity_exponent)) {}

void PatchTree::add(const Answer& answer, NoiseInference& noise) {
  if (nodes_[0].is_leaf() && nodes_[0].patch.classes().empty())
    nodes_[0].patch = Patch(answer.label);
  ++nodes_[root_at(answer.x)].answers;
  std::vector<int> leaves = leaves_near(answer.x);
  std::erase_if(leaves,
                [&](int leaf) { return !wants(leaf, answer.x, nodes_[leaf].patch.answers()); });
  std::vector<int> surprised(leaves.size());
  in_parallel(std::ssize(leaves), [&](Index i) {
    surprised[i] =
        nodes_[leaves[i]].patch.learn(answer, context(leaves[i], noise, random_)) ? 1 : 0;
  });
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const int leaf = leaves[i];
    Patch& patch = nodes_[leaf].patch;
    if (patch.tune(context(leaf, noise, random_)) || surprised[i] != 0) mark_changed(leaf);
    if (!overfull(nodes_[leaf].cell, patch.answers().size(), patch, noise)) continue;
    if (const std::optional<Cell> cluster = cluster_in(leaf)) {
      add_inset(leaf, *cluster, noise);
    } else {
      const auto predecessor = vacate(leaf);
      fill(split(leaf, predecessor->answers(), predecessor, noise), noise);
    }
  }
}

void PatchTree::add_many(std::span<const Answer> answers, NoiseInference& noise) {
  std::vector<std::vector<Answer>> by_leaf(nodes_.size());
  for (const Answer& answer : answers) {
    ++nodes_[root_at(answer.x)].answers;
    for (const int leaf : leaves_near(answer.x)) {
      if (wants(leaf, answer.x, by_leaf[leaf])) by_leaf[leaf].push_back(answer);
    }
  }
  std::vector<Vacancy> leaves;
  for (int leaf = 0; leaf < std::ssize(by_leaf); ++leaf) {
    std::vector<Answer>& all = by_leaf[leaf];
    if (all.empty()) continue;
    const auto predecessor = vacate(leaf);
    all.insert(all.begin(), predecessor->answers().begin(), predecessor->answers().end());
    leaves.push_back({leaf, std::move(all), predecessor});
  }
  fill(std::move(leaves), noise);
}

void PatchTree::refit_for_noise(const NoiseInference& noise) {
  ++revision_;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    nodes_[node].patch.refit_for_noise(context(node, noise, random_));
    nodes_[node].revision = revision_;
  }
}

void PatchTree::try_island(const Answer& dissent, double radius, const NoiseInference& noise) {
  const int leaf = leaf_at(dissent.x);
  nodes_[leaf].patch.try_island(dissent, radius, context(leaf, noise, random_));
  mark_changed(leaf);
}

int PatchTree::inset_over(int node, const Point& x) const {
  for (const int root : roots_) {
    if (root == nodes_[node].root) break;
    if (nodes_[root].cell.holds(x, 0)) return root;
  }
  return -1;
}

int PatchTree::leaf_at(const Point& x) const {
  int node = root_at(x);
  while (!nodes_[node].is_leaf()) {
    const int lower = nodes_[node].children;
    const int axis = nodes_[node].axis;
    node = x[axis] < nodes_[lower].cell.high[axis] ? lower : lower + 1;
  }
  return node;
}

// Whether a leaf that already has the answers `held` should learn from one at x.
bool PatchTree::wants(int leaf, const Point& x, std::span<const Answer> held) const {
  const int inset = inset_over(leaf, x);
  if (inset < 0) return true;
  const Cell& cell = nodes_[inset].cell;
  const double spacing = parameters_.tree.inset_spacing;
  const double least = spacing * spacing * squared_distance(cell.low, cell.high, cell.dimension);
  return std::ranges::all_of(held, [&](const Answer& other) {
    return squared_distance(other.x, x, cell.dimension) > least;
  });
}

// The leaves whose cells or margins hold x.
std::vector<int> PatchTree::leaves_near(const Point& x) const {
  std::vector<int> leaves;
  for (const int root : roots_) collect_leaves(root, x, leaves);
  return leaves;
}

std::vector<Answer> PatchTree::near(const Cell& cell, std::span<const Answer> answers) const {
  std::vector<Answer> found;
  std::ranges::copy_if(answers, std::back_inserter(found), [&](const Answer& answer) {
    return cell.holds(answer.x, parameters_.tree.margin);
  });
  return found;
}

void PatchTree::collect_leaves(int node, const Point& x, std::vector<int>& leaves) const {
  if (!nodes_[node].cell.holds(x, parameters_.tree.margin)) return;
  if (nodes_[node].is_leaf()) {
    leaves.push_back(node);
    return;
  }
  for (const int half : {0, 1}) collect_leaves(nodes_[node].children + half, x, leaves);
}

void PatchTree::mark_changed(int node) {
  ++revision_;
  for (; node >= 0; node = nodes_[node].parent) nodes_[node].revision = revision_;
}

std::vector<int> PatchTree::changed_since(std::int64_t revision) const {
  std::vector<int> changed;
  for (const int root : roots_) {
    if (nodes_[root].revision > revision) changed.push_back(root);
  }
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const Node& node = nodes_[changed[i]];
    if (node.is_leaf()) continue;
    for (const int child : {node.children, node.children + 1}) {
      if (nodes_[child].revision > revision) changed.push_back(child);
    }
  }
  return changed;
}

FitContext PatchTree::context(int node, const NoiseInference& noise, Random& random) const {
  const double least = noise.min_effort(parameters_.search.min_effort);
  const double answers = static_cast<double>(nodes_[nodes_[node].root].answers);
  const double effort = std::clamp(capacity_ / (answers + 1), least, 1.0);
  return {nodes_[node].cell, effort, noise, parameters_, random};
}

// Whether a cell that is fitted like `patch` should be halved when it holds so many answers.
bool PatchTree::overfull(const Cell& cell, std::size_t answers, const Patch& patch,
                         const NoiseInference& noise) const {
  const PatchTreeParameters& p = parameters_.tree;
  Index rank = 0;
  for (const PairClassifier& classifier : patch.classifiers()) rank += classifier.field().rank();
  const bool low_rank = rank < p.low_rank_share * std::min(capacity_, p.max_answers);
  const bool roomy = noise.likely() || patch.noisy() || low_rank;
  const double room = patch.classes().size() > p.max_classes
                          ? p.max_classes
                          : capacity_ * (roomy ? p.roomy_factor : 1);
  return static_cast<double>(answers) > std::min(room, p.max_answers) && halvable(cell).any();
}

// Options are parted last, since that stops them learning from each other.
AxisSet PatchTree::halvable(const Cell& cell) const {
  AxisSet wide;
  for (int axis = 0; axis < cell.dimension; ++axis) {
    const double slice = domain_.steps[axis] > 0 ? 1.0 / domain_.steps[axis] : 0;
    wide[axis] = cell.side(axis) > std::max(parameters_.tree.min_side, slice);
  }
  const AxisSet ordered = wide & ~cell.options;
  return ordered.any() ? ordered : wide;
}

// The longest side, with some regard to how fast the fields change along it.
int PatchTree::axis_to_halve(const Cell& cell, const Patch& patch) const {
  const AxisSet axes = halvable(cell);
  Point widths{};
  for (int axis = 0; axis < cell.dimension; ++axis) {
    double pace = patch.classifiers().empty() ? 1 : 0;
    for (const PairClassifier& classifier : patch.classifiers()) {
      pace += 1 / std::sqrt(classifier.field().hyperparameters().length[axis]);
    }
    widths[axis] = axes[axis] ? cell.side(axis) * pace : 0;
  }
  return static_cast<int>(std::ranges::max_element(widths) - widths.begin());
}

std::shared_ptr<const Patch> PatchTree::vacate(int leaf) {
  return std::make_shared<const Patch>(std::exchange(nodes_[leaf].patch, {}));
}

std::vector<PatchTree::Vacancy> PatchTree::split(int node, std::span<const Answer> answers,
                                                 const std::shared_ptr<const Patch>& predecessor,
                                                 NoiseInference& noise) {
  if (predecessor->noisy()) noise.observe_fit(main_hyperparameters(*predecessor));
  const Cell cell = nodes_[node].cell;
  const int axis = axis_to_halve(cell, *predecessor);
  const int lower = static_cast<int>(nodes_.size());
  nodes_[node].axis = axis;
  nodes_[node].children = lower;
  nodes_.resize(lower + 2, {.cell = cell, .root = nodes_[node].root, .parent = node});
  nodes_[lower].cell.high[axis] = nodes_[lower + 1].cell.low[axis] = cell.centre()[axis];
  std::vector<Vacancy> halves;
  for (const int child : {lower, lower + 1}) {
    const Cell half = nodes_[child].cell;
    if (std::vector<Answer> own = near(half, answers); !own.empty()) {
      halves.push_back({child, std::move(own), predecessor});
    } else {
      nodes_[child].patch = Patch(predecessor->predict(half.centre()));
      mark_changed(child);
    }
  }
  return halves;
}

// A small box about the median of a leaf's answers that holds most of them, if there is one.
std::optional<Cell> PatchTree::cluster_in(int leaf) const {
  const PatchTreeParameters& p = parameters_.tree;
  const Cell& cell = nodes_[leaf].cell;
  if (cell.volume() < p.min_volume_for_inset || roots_.size() > p.max_insets) return std::nullopt;
  const std::span<const Answer> answers = nodes_[leaf].patch.answers();
  Point middle = cell.centre();
  std::vector<double> reaches(answers.size());  // from the middle, in sides of the cell
  for (int axis = 0; axis < cell.dimension; ++axis) {
    if (cell.options[axis]) continue;
    std::vector<double> values;
    for (const Answer& answer : answers) values.push_back(answer.x[axis]);
    middle[axis] = quantile(values, 0.5);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      reaches[i] = std::max(reaches[i], std::abs(values[i] - middle[axis]) / cell.side(axis));
    }
  }
  const double reach = p.inset_stretch * quantile(reaches, p.inset_share);
  Cell cluster = cell;
  for (int axis = 0; axis < cell.dimension; ++axis) {
    if (cell.options[axis]) continue;
    cluster.low[axis] = std::max(middle[axis] - (reach * cell.side(axis)), cell.low[axis]);
    cluster.high[axis] = std::min(middle[axis] + (reach * cell.side(axis)), cell.high[axis]);
    if (cluster.side(axis) < p.min_side) return std::nullopt;
  }
  const bool small = cluster.volume() < p.max_inset_volume * cell.volume();
  return small && inset_over(leaf, middle) < 0 ? std::optional(cluster) : std::nullopt;
}

void PatchTree::add_inset(int leaf, const Cell& cell, NoiseInference& noise) {
  // The leaf lacks some of the answers where it lies beneath another inset.
  std::vector<Answer> covered;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    std::ranges::copy_if(near(cell, nodes_[node].patch.answers()), std::back_inserter(covered),
                         [&](const Answer& answer) { return leaf_at(answer.x) == node; });
  }

  const int root = static_cast<int>(nodes_.size());
  nodes_.push_back({.cell = cell, .root = root});
  const auto volume = [&](int node) { return nodes_[node].cell.volume(); };
  roots_.insert(std::ranges::lower_bound(roots_, cell.volume(), {}, volume), root);

  const auto predecessor = vacate(leaf);
  std::vector<Answer> kept;
  for (const Answer& answer : predecessor->answers()) {
    if (wants(leaf, answer.x, kept)) kept.push_back(answer);
  }
  std::size_t& beneath = nodes_[nodes_[leaf].root].answers;
  nodes_[root].answers = std::min(predecessor->answers().size() - kept.size(), beneath);
  beneath -= nodes_[root].answers;
  // The old hyperparameters suit the cluster, so the rest starts afresh.
  const auto blank =
      std::make_shared<const Patch>(predecessor->predict(nodes_[leaf].cell.centre()));
  fill({{root, std::move(covered), predecessor}, {leaf, std::move(kept), blank}}, noise);
}

// Fits empty leaves to their answers, halving each as often as it takes to hold them.
void PatchTree::fill(std::vector<Vacancy> leaves, NoiseInference& noise) {
  constexpr std::size_t kBetweenChecks = 8;
  while (!leaves.empty()) {
    check_for_interrupt();
    std::vector<std::pair<Vacancy, Random>> ready;
    while (!leaves.empty() && ready.size() < kBetweenChecks) {
      Vacancy leaf = std::move(leaves.back());
      leaves.pop_back();
      const auto& [node, answers, predecessor] = leaf;
      if (overfull(nodes_[node].cell, answers.size(), *predecessor, noise)) {
        std::ranges::move(split(node, answers, predecessor, noise), std::back_inserter(leaves));
      } else {
        mark_changed(node);
        ready.emplace_back(std::move(leaf), random_.next());
      }
    }
    in_parallel(std::ssize(ready), [&](Index i) {
      auto& [leaf, random] = ready[i];
      nodes_[leaf.node].patch =
          Patch(std::move(leaf.answers), *leaf.predecessor, context(leaf.node, noise, random));
    });
  }
}

}  // namespace s2learn
