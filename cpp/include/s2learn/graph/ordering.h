#pragma once

#include <cstdint>
#include <vector>

#include "s2learn/common/adjacency.h"

namespace s2learn {

struct Elimination {
  std::vector<Node> order;
  std::int64_t entries;  // of the factor, off its diagonal
};

// An order of elimination that keeps a Cholesky factor sparse (approximate minimum degree). The
// count of entries stops once it is over `most_entries`.
Elimination sparse_elimination(const Adjacency& graph, std::int64_t most_entries);

}  // namespace s2learn
