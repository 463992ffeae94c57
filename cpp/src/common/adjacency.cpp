#include "s2learn/common/adjacency.h"

#include <algorithm>
#include <iterator>

namespace s2learn {

Adjacency::Adjacency(std::span<const std::int64_t> offsets, std::span<const Node> neighbours)
    : offsets_(offsets.begin(), offsets.end()), neighbours_(neighbours.begin(), neighbours.end()) {
  require(!offsets_.empty() && std::ssize(offsets_) - 1 <= kMaxNodes, "bad number of nodes");
  require(offsets_.front() == 0 && offsets_.back() == std::ssize(neighbours_) &&
              std::ranges::is_sorted(offsets_),
          "bad row offsets");
  require(std::ranges::all_of(neighbours_, [&](Node node) { return node >= 0 && node < size(); }),
          "a neighbour is not a node");
}

}  // namespace s2learn
