#include "s2learn/box/islands.h"

#include <algorithm>
#include <numbers>

namespace s2learn {

namespace {

// Half the side of a cube with the volume of a ball of radius 1, by dimension.
const std::array<double, kMaxDimension + 1> kHalfSides = []() noexcept {
  std::array<double, kMaxDimension + 1> halves{};
  for (int d = 1; d <= kMaxDimension; ++d) {
    halves[d] = std::sqrt(std::numbers::pi) / std::pow(std::tgamma((d / 2.0) + 1), 1.0 / d) / 2;
  }
  return halves;
}();

}  // namespace

// The part of a ball that is within the walls has no closed form, so a cube stands in for it.
double ball_volume(const Point& x, double radius, const Domain& domain) {
  const int ordered = domain.options.none()
                          ? domain.dimension
                          : domain.dimension - static_cast<int>(domain.options.count());
  const double half = kHalfSides[ordered] * radius;
  double volume = 1;
  for (int axis = 0; axis < domain.dimension; ++axis) {
    if (domain.options[axis]) {
      // It holds less of the other options than of its own, and none until it reaches them.
      const double gap = Metric::kOptionGap / std::max(radius, Metric::kOptionGap);
      volume *= 1 - (gap * gap * (1 - (1.0 / domain.steps[axis])));
    } else {
      volume *= std::max(std::min(half, x[axis]) + std::min(half, 1 - x[axis]), 0.0);
    }
  }
  return volume;
}

}  // namespace s2learn
