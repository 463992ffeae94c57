#pragma once

#include <span>

#include "s2learn/common/adjacency.h"
#include "s2learn/common/types.h"

namespace s2learn {

// κ: the least r for which joining cut edges with δ ≤ r connects every cut component, where
// δ({x₁,y₁}, {x₂,y₂}) = d(x₁,x₂) + d(y₁,y₂) + 1 and d is the distance in `uncut`.
//
// Cut edge i joins xs[i] and ys[i] and belongs to components[i], which must be ascending. Within a
// component, the xs are all on the same side.
int clusteredness(const Adjacency& uncut, std::span<const Node> xs, std::span<const Node> ys,
                  std::span<const Node> components);

}  // namespace s2learn
