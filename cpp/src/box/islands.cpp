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
double ball_volume(const Point& x, double radius, int dimension) {
  const double half = kHalfSides[dimension] * radius;
  double volume = 1;
  for (int axis = 0; axis < dimension; ++axis) {
    volume *= std::min(half, x[axis]) + std::min(half, 1 - x[axis]);
  }
  return volume;
}

}  // namespace s2learn
