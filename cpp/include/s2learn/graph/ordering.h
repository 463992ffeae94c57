#pragma once

#include <cstdint>
#include <vector>

#include "s2learn/common/adjacency.h"

namespace s2learn {

// The nodes in an order of elimination that keeps a Cholesky factor sparse (approximate minimum
// degree), or nothing if the factor would still have more than `most_entries` off its diagonal.
std::vector<Node> sparse_elimination_order(const Adjacency& graph, std::int64_t most_entries);

}  // namespace s2learn
