#pragma once

#include <optional>

#include "s2learn/box/ask_context.h"

// No fit sees a region that no answer has hit, and a noisy fit takes the first hits for flips. So
// some asks explore: they go where the answers leave the most room for an island. Only the answers
// and the pending asks decide where and when, so earlier data count for what they cover.

namespace s2learn {

// A place to explore, if that is due when an ask on the boundary would gain this much. With a gain
// of 0 it is always due, and there is none only when a grid has no point left.
std::optional<Point> explore(double boundary_gain, const AskContext& context);

}  // namespace s2learn
