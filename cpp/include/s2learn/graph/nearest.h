#pragma once

#include "s2learn/common/types.h"
#include "s2learn/graph/products.h"

namespace s2learn {

// For each probe, the numbers of the `count` points nearest to it, nearest first. Ties go to the
// earlier point. It compares every pair, which beats a tree in more than a few dimensions.
Block<Node> nearest_points(const Embedding& points, const Embedding& probes, Index count);

}  // namespace s2learn
