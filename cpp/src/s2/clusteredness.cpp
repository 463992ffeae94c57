#include "s2learn/s2/clusteredness.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "s2learn/common/interrupt.h"

namespace s2learn {

namespace {

constexpr int kFar = std::numeric_limits<int>::max();

// A breadth-first search that grows a layer at a time, and resets in the time that it took.
class Ball {
 public:
  explicit Ball(const Adjacency& graph) : graph_(graph), distance_(graph.size(), kFar) {}

  void centre_on(Node node) {
    for (const Node reached : nodes_) distance_[reached] = kFar;
    nodes_ = {node};
    distance_[node] = 0;
    rim_start_ = 0;
  }

  // Returns true, and leaves the layer unfinished, once `settles` does for a new node.
  template <class Settles>
  bool grow(const Settles& settles) {
    const std::size_t end = nodes_.size();
    bool settled = false;
    for (; rim_start_ < end && !settled; ++rim_start_) {
      const Node node = nodes_[rim_start_];
      graph_.for_each_neighbour(node, [&](Node next) {
        if (distance_[next] != kFar) return;
        distance_[next] = distance_[node] + 1;
        nodes_.push_back(next);
        settled = settled || settles(next);
      });
    }
    return settled;
  }

  [[nodiscard]] std::span<const Node> rim() const { return std::span(nodes_).subspan(rim_start_); }
  [[nodiscard]] int distance(Node node) const { return distance_[node]; }

 private:
  const Adjacency& graph_;
  std::vector<int> distance_;
  std::vector<Node> nodes_;
  std::size_t rim_start_ = 0;
};

// κ is the longest link in a minimum spanning tree of the cut edges under δ. Borůvka's rule finds
// it without all the pairs: join the smallest cluster to the nearest edge outside it.
class CutComponent {
 public:
  CutComponent(std::span<const Node> xs, std::span<const Node> ys, Ball& x_ball, Ball& y_ball,
               std::vector<std::vector<int>>& edges_at)
      : xs_(xs),
        ys_(ys),
        x_ball_(x_ball),
        y_ball_(y_ball),
        cluster_(xs.size()),
        edges_at_(edges_at) {
    std::iota(cluster_.begin(), cluster_.end(), 0);
    for (const int edge : cluster_) {
      edges_at_[xs[edge]].push_back(edge);
      edges_at_[ys[edge]].push_back(edge);
    }
  }

  // The larger of this component's κ and `kappa`.
  int raise(int kappa) {
    std::vector<std::vector<int>> members;
    std::set<std::pair<std::size_t, int>> by_size;
    for (const int edge : cluster_) {
      members.push_back({edge});
      by_size.emplace(1, edge);
    }
    while (by_size.size() > 1) {
      const int small = by_size.extract(by_size.begin()).value().second;
      Link link;
      for (const int edge : members[small]) improve(link, edge, kappa);
      require(link.delta != kFar, "a cut component's sides are not connected");
      kappa = std::max(kappa, link.delta);
      const int large = cluster_[link.edge];
      by_size.erase({members[large].size(), large});
      for (const int edge : std::exchange(members[small], {})) {
        cluster_[edge] = large;
        members[large].push_back(edge);
      }
      by_size.emplace(members[large].size(), large);
    }
    for (const auto ends : {xs_, ys_}) {
      for (const Node end : ends) edges_at_[end].clear();
    }
    return kappa;
  }

 private:
  struct Link {
    int delta = kFar;
    int edge = 0;
  };

  // Looks for a shorter link from `from` out of its cluster. Any within `enough` will do.
  void improve(Link& link, int from, int enough) {
    check_for_interrupt();
    x_ball_.centre_on(xs_[from]);
    y_ball_.centre_on(ys_[from]);
    for (int radius = 0; link.delta > std::max(enough, radius + 1); ++radius) {
      if (x_ball_.rim().empty() && y_ball_.rim().empty()) return;
      for (Ball* ball : {&x_ball_, &y_ball_}) {
        // Any link that is short enough ends the search, even in the middle of a layer.
        const auto settles = [&](Node node) {
          try_edges_at(node, link, from);
          return link.delta <= enough;
        };
        if (radius > 0 ? ball->grow(settles) : settles(ball->rim()[0])) return;
      }
    }
  }

  void try_edges_at(Node node, Link& link, int from) const {
    for (const int edge : edges_at_[node]) {
      const int along_x = x_ball_.distance(xs_[edge]);
      const int along_y = y_ball_.distance(ys_[edge]);
      if (cluster_[edge] == cluster_[from] || along_x == kFar || along_y == kFar) continue;
      if (along_x + along_y + 1 < link.delta) link = {along_x + along_y + 1, edge};
    }
  }

  std::span<const Node> xs_;
  std::span<const Node> ys_;
  Ball& x_ball_;
  Ball& y_ball_;
  std::vector<int> cluster_;
  std::vector<std::vector<int>>& edges_at_;
};

}  // namespace

int clusteredness(const Adjacency& uncut, std::span<const Node> xs, std::span<const Node> ys,
                  std::span<const Node> components) {
  require(xs.size() == ys.size() && xs.size() == components.size(), "lengths differ");
  require(std::ranges::is_sorted(components), "cut components must be ascending");
  const auto known = [&](Node node) { return node >= 0 && node < uncut.size(); };
  require(std::ranges::all_of(xs, known) && std::ranges::all_of(ys, known), "unknown node");

  Ball x_ball(uncut);
  Ball y_ball(uncut);
  std::vector<std::vector<int>> edges_at(uncut.size());  // each component leaves it empty
  int kappa = 1;
  for (std::size_t start = 0; start < xs.size();) {
    const std::size_t count =
        std::ranges::upper_bound(components, components[start]) - components.begin() - start;
    kappa =
        CutComponent(xs.subspan(start, count), ys.subspan(start, count), x_ball, y_ball, edges_at)
            .raise(kappa);
    start += count;
  }
  return kappa;
}

}  // namespace s2learn
