#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

// Finds the midpoints of the shortest paths between differently labelled nodes, shortest first.
//
// One multi-source breadth-first search serves every query. Each node remembers its nearest
// labelled node, its source, and the distance to it, which only falls as labels arrive. An edge
// between the territories of two labels lies on a path of length d(u) + d(v) + 1, and its farther
// end is a midpoint of that path. Once every node nearer than k is expanded, all paths up to length
// 2k are known, so the search goes no farther than half of the best path.
//
// An edge between two labelled nodes never counts as a path, which is what removing the cut edges
// comes to. The state is 8 bytes a node, and the frontier.
template <class Topology>
class PathSearch {
 public:
  struct Path {
    Node midpoint;
    Node across;  // the midpoint's neighbour in the other label's territory
  };

  PathSearch() = default;
  explicit PathSearch(Topology topology)
      : topology_(std::move(topology)), marks_(topology_.size()) {}

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] bool has_two_labels() const { return has_two_labels_; }

  void add_source(Node node, Label label) {
    separated_ = separated_ && territory(node) == label;
    has_two_labels_ = has_two_labels_ || (!labels_.empty() && label != labels_.front());
    marks_[node] = {0, 0, static_cast<std::uint32_t>(labels_.size())};
    labels_.push_back(label);
    frontier_[0].push_back(node);
  }

  // Distances cannot rise, so changing a label means starting again.
  void clear() { *this = PathSearch(std::move(topology_)); }

  // The shortest path not yet returned since the last rewind().
  std::optional<Path> next() {
    if (!has_two_labels_ || separated_) return std::nullopt;
    while (true) {
      while (!frontier_.empty() &&
             (midpoints_.empty() || midpoints_.begin()->first > 2 * frontier_.begin()->first)) {
        expand_nearest();
      }
      if (midpoints_.empty()) {
        separated_ = returned_.empty();
        return std::nullopt;
      }
      const auto shortest = midpoints_.begin();
      const Listing listing{shortest->second.back(), shortest->first};
      shortest->second.pop_back();
      if (shortest->second.empty()) midpoints_.erase(shortest);
      if (const auto path = confirm(listing)) {
        returned_.push_back(listing);
        return path;
      }
    }
  }

  void rewind() {
    for (; !returned_.empty(); returned_.pop_back()) {
      const auto [node, length] = returned_.back();
      if (marks_[node].distance == length / 2) midpoints_[length].push_back(node);
    }
  }

  // Identifies the pair of labelled nodes that a path joins.
  [[nodiscard]] std::uint64_t ends(const Path& path) const {
    const auto [low, high] = std::minmax(marks_[path.midpoint].source, marks_[path.across].source);
    return (std::uint64_t{low} << 32) | high;
  }

  // The accepted node nearest to the midpoint, on any shortest way from it to the path's ends.
  template <class Accept>
  [[nodiscard]] std::optional<Node> nearest_on(const Path& path, const Accept& accept) const {
    if (accept(path.midpoint)) return path.midpoint;
    std::vector<Node> queue{path.midpoint, path.across};
    std::unordered_set<Node> seen;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const Node node = queue[i];
      if (accept(node)) return node;
      topology_.for_each_neighbour(node, [&](Node next) {
        const bool nearer = marks_[next].distance < marks_[node].distance;
        if (nearer && seen.insert(next).second) queue.push_back(next);
      });
    }
    return std::nullopt;
  }

  // The label of the nearest labelled node. Valid once next() has found no more paths.
  [[nodiscard]] Label territory(Node node) const {
    if (!has_two_labels_) return labels_.empty() ? kNoAnswer : labels_.front();
    return marks_[node].distance == kUnreached ? kNoAnswer : labels_[marks_[node].source];
  }

  void serialize(Archive& archive) {
    archive(topology_, marks_, labels_, frontier_, midpoints_, returned_, has_two_labels_,
            separated_);
  }

 private:
  static constexpr std::uint32_t kUnreached = (1U << 30) - 1;

  struct Mark {
    std::uint32_t distance : 30 = kUnreached;
    std::uint32_t listed : 2 = 0;  // as a midpoint: bit 0 for length 2·distance, bit 1 for one more
    std::uint32_t source = 0;      // index into labels_
  };
  static_assert(sizeof(Mark) == 8);

  struct Listing {
    Node node;
    std::uint32_t length;
  };

  [[nodiscard]] bool differ(const Mark& a, const Mark& b) const {
    return a.source != b.source && labels_[a.source] != labels_[b.source];
  }

  void expand_nearest() {
    const auto level = frontier_.extract(frontier_.begin());
    const std::uint32_t distance = level.key();
    std::vector<Node>& reached = frontier_[distance + 1];
    const std::vector<Node>& nodes = level.mapped();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      // A wide frontier is scattered through memory, and waiting for it is most of the cost.
      if (i + 16 < nodes.size()) {
        topology_.prepare(nodes[i + 16], nodes[i + 8]);
        prefetch(&marks_[nodes[i + 8]]);
      }
      const Node node = nodes[i];
      const Mark here = marks_[node];
      if (here.distance != distance) continue;  // a nearer source has taken it since
      topology_.for_each_neighbour(node, [&](Node next) {
        Mark& there = marks_[next];
        if (there.distance > distance + 1) {
          there = {distance + 1, 0, here.source};
          reached.push_back(next);
        } else if (differ(here, there)) {
          const std::uint32_t length = distance + there.distance + 1;
          if (there.distance >= distance) list(next, length);
          if (there.distance <= distance) list(node, length);
        }
      });
    }
    if (reached.empty()) frontier_.erase(distance + 1);
  }

  void list(Node node, std::uint32_t length) {
    Mark& mark = marks_[node];
    const std::uint32_t bit = 1U << (length % 2);
    if (mark.distance == 0 || (mark.listed & bit) != 0) return;
    mark.listed |= bit;
    midpoints_[length].push_back(node);
  }

  // Listings are not withdrawn when territories change, so each is checked as it comes up.
  std::optional<Path> confirm(const Listing& listing) {
    Mark& mark = marks_[listing.node];
    if (mark.distance != listing.length / 2) return std::nullopt;
    std::optional<Path> path;
    topology_.for_each_neighbour(listing.node, [&](Node next) {
      const Mark& there = marks_[next];
      if (mark.distance + there.distance + 1U == listing.length && differ(mark, there)) {
        path = Path{listing.node, next};
      }
    });
    if (!path) mark.listed &= ~(1U << (listing.length % 2));
    return path;
  }

  Topology topology_;
  std::vector<Mark> marks_;
  std::vector<Label> labels_;                             // of each source
  std::map<std::uint32_t, std::vector<Node>> frontier_;   // nodes to expand, by distance
  std::map<std::uint32_t, std::vector<Node>> midpoints_;  // by the length of their path
  std::vector<Listing> returned_;
  bool has_two_labels_ = false;
  // No path is open, and none can open until a label contradicts its territory: the search rests.
  bool separated_ = false;
};

}  // namespace s2learn
