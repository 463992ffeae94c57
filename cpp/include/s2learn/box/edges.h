#pragma once

#include <vector>

#include "s2learn/box/ask_context.h"

// Where there are many classes, as in a phase diagram, the smallest lie flat against the walls and
// in the corners. Answers a little way inside say almost nothing of those.

namespace s2learn {

struct EdgeGap {
  Place place;
  double radius;  // to the nearest ask, with distance from the wall counting several times over
};

// Random places on the region's walls, and where two of them meet.
std::vector<EdgeGap> draw_edge_gaps(int count, const AskContext& context);

}  // namespace s2learn
