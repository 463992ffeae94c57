#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/types.h"

namespace s2learn {

// Writes the symmetric CSR matrix of some edges, with each row's columns ascending. Loops and zero
// weights are dropped, and repeated edges keep the largest weight. `columns` and `values` need room
// for two entries an edge. Returns the offsets of the rows.
std::vector<std::int64_t> symmetric_matrix(Node size, std::span<const Node> sources,
                                           std::span<const Node> targets,
                                           std::span<const double> weights, std::span<Node> columns,
                                           std::span<double> values);

}  // namespace s2learn
