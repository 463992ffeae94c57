#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "s2learn/box/acquisition.h"
#include "s2learn/box/ask_context.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// Serves the asks on the boundary, best first over all the leaves of a PatchTree. Each leaf keeps a
// few candidates, and gets new ones only when its turn comes and it has none left.
class CandidateQueue {
 public:
  // Makes room for the nodes that the tree has gained.
  void grow(const PatchTree& tree) { entries_.resize(tree.nodes().size()); }
  [[nodiscard]] std::size_t node_count() const { return entries_.size(); }

  // Drops a node's candidates. If it has a boundary it goes first, since its gain is now unknown.
  void invalidate(int node, const PatchTree& tree);

  [[nodiscard]] bool has_candidates(int node) const { return !entries_[node].candidates.empty(); }
  [[nodiscard]] bool empty() const { return by_priority_.empty(); }

  // The gain of the best candidate, or 0. `wanted` is how many asks the batch still needs.
  double best_gain(std::size_t wanted, const AskContext& context);

  // The best candidate that can be asked.
  std::optional<Point> next(std::size_t wanted, const AskContext& context);

  // The gain of the latest candidate served.
  [[nodiscard]] double last_gain() const { return last_gain_; }

  void serialize(Archive& archive) { archive(entries_, by_priority_, last_gain_); }

 private:
  struct Entry {
    std::vector<Candidate> candidates;  // best last
    double priority = 0;                // 0 keeps it out of the queue

    void serialize(Archive& archive) { archive(candidates, priority); }
  };

  void refill(int leaf, std::size_t wanted, const AskContext& context);
  void set_priority(int node, double priority);

  std::vector<Entry> entries_;                          // by node
  std::map<std::pair<double, int>, bool> by_priority_;  // used as a set, which Archive lacks
  double last_gain_ = 1;
};

}  // namespace s2learn
