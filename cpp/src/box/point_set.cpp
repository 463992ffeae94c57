#include "s2learn/box/point_set.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace s2learn {

namespace {
constexpr std::size_t kLeafSize = 24;
constexpr std::size_t kUsualDepth = 32;
}  // namespace

void PointSet::insert(const Point& x, int tag) {
  int node = 0;
  while (nodes_[node].halves != 0) {
    node = nodes_[node].halves + (x[nodes_[node].axis] < nodes_[node].cut ? 0 : 1);
  }
  nodes_[node].entries.push_back({x, tag});
  ++size_;
  if (nodes_[node].entries.size() % kLeafSize == 0) split(node);
}

void PointSet::split(int node) {
  Branch branch;
  double widest = 0;
  for (int axis = 0; axis < metric_.dimension; ++axis) {
    const auto [low, high] = std::ranges::minmax(nodes_[node].entries, {},
                                                 [&](const Entry& entry) { return entry.x[axis]; });
    if (high.x[axis] - low.x[axis] <= widest) continue;
    widest = high.x[axis] - low.x[axis];
    branch = {axis, low.x[axis] + (widest / 2), static_cast<int>(nodes_.size()), {}};
  }
  if (widest < 1e-12) return;  // copies of one point
  const std::vector<Entry> entries = std::exchange(nodes_[node], branch).entries;
  nodes_.resize(nodes_.size() + 2);
  for (const Entry& entry : entries) {
    nodes_[branch.halves + (entry.x[branch.axis] < branch.cut ? 0 : 1)].entries.push_back(entry);
  }
}

// A loop, not recursion: points told in sorted order make a deep tree.
template <class Visit>
void PointSet::search(const Point& x, const double& reach, const Visit& visit) const {
  std::vector<std::pair<int, double>> stack;
  stack.reserve(kUsualDepth);
  stack.emplace_back(0, 0);
  while (!stack.empty()) {
    auto [node, least] = stack.back();
    stack.pop_back();
    if (least > reach) continue;
    while (nodes_[node].halves != 0) {
      const Branch& branch = nodes_[node];
      const double gap = x[branch.axis] - branch.cut;
      stack.emplace_back(branch.halves + (gap < 0 ? 1 : 0),
                         std::max(least, metric_.squared_gap(gap, branch.axis)));
      node = branch.halves + (gap < 0 ? 0 : 1);
    }
    visit(node);
  }
}

void PointSet::erase(const Point& x, double radius) {
  constexpr double kRounding = 1 + 1e-12;
  radius = std::min(radius, kRounding * nearest(x).distance);
  double reach = radius * radius;
  search(x, reach, [&](int node) {
    std::vector<Entry>& entries = nodes_[node].entries;
    const auto found = std::ranges::find_if(
        entries, [&](const Entry& entry) { return metric_.squared_distance(entry.x, x) <= reach; });
    if (found == entries.end()) return;
    entries.erase(found);
    --size_;
    reach = -1;
  });
  if (size_ == 0) nodes_.assign(1, {});
}

PointSet::Nearest PointSet::nearest(const Point& x) const {
  double reach = std::numeric_limits<double>::infinity();
  int tag = -1;
  if (size_ == 0) return {reach, tag};
  search(x, reach, [&](int node) {
    for (const Entry& entry : nodes_[node].entries) {
      const double distance = metric_.squared_distance(entry.x, x);
      if (distance >= reach) continue;
      reach = distance;
      tag = entry.tag;
    }
  });
  return {std::sqrt(reach), tag};
}

std::vector<PointSet::Nearest> PointSet::nearest(const Point& x, std::size_t count,
                                                 double radius) const {
  std::vector<Nearest> found;  // with squared distances until the end
  found.reserve(count + 1);
  double reach = radius * radius;
  search(x, reach, [&](int node) {
    for (const Entry& entry : nodes_[node].entries) {
      const double distance = metric_.squared_distance(entry.x, x);
      if (distance >= reach) continue;
      found.insert(std::ranges::upper_bound(found, distance, {}, &Nearest::distance),
                   {distance, entry.tag});
      if (found.size() > count) found.pop_back();
      if (found.size() == count) reach = found.back().distance;
    }
  });
  for (Nearest& each : found) each.distance = std::sqrt(each.distance);
  return found;
}

std::vector<Point> PointSet::within(const Point& x, double radius, std::size_t most) const {
  std::vector<Point> found;
  double reach = radius * radius;
  search(x, reach, [&](int node) {
    for (const Entry& entry : nodes_[node].entries) {
      if (metric_.squared_distance(entry.x, x) <= reach) found.push_back(entry.x);
      if (found.size() == most) reach = -1;
    }
  });
  return found;
}

}  // namespace s2learn
