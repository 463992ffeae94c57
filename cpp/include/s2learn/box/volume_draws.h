#pragma once

#include <span>

#include "s2learn/box/model.h"
#include "s2learn/common/dense.h"

namespace s2learn {

// How much of the weighted points each class would gain, if the fits were drawn from their
// posteriors. It has a row for each of `widenings`, by which that draw's deviations are multiplied,
// and a column for each label.
Matrix draw_volumes(const BoxModel& model, std::span<const Point> points,
                    std::span<const double> weights, std::span<const double> widenings);

}  // namespace s2learn
