#pragma once

#include <optional>

#include "s2learn/box/ask_context.h"
#include "s2learn/box/model.h"

namespace s2learn {

// The unchecked answer that fits worst in the patch at `near`, if any is due for a check.
std::optional<Point> find_suspect(const BoxModel& model, const Point& near);

// Where to ask so as to check the answer at `suspect`. There is no such point if it has been asked
// already, if it is outside the region, or if no axis is continuous.
std::optional<Point> check_beside(Point suspect, const AskContext& context);

}  // namespace s2learn
