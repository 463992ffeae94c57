#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "s2learn/box/point.h"

namespace s2learn {

// The unit cube, some of whose axes may take only the centres of `steps` equal slices.
struct Domain {
  int dimension = 0;
  std::array<std::int64_t, kMaxDimension> steps{};  // 0 for a continuous axis
  AxisSet options{};                                // whose slices have no order
  // These take separate values too, about `steps` of them, but on a slanting lattice that only the
  // Region knows.
  AxisSet skew{};

  bool operator==(const Domain&) const = default;

  [[nodiscard]] Metric metric() const { return {dimension, options}; }

  [[nodiscard]] Cell cube() const {
    Cell cell{dimension, {}, {}, options};
    std::fill_n(cell.high.begin(), dimension, 1.0);
    return cell;
  }

  // The nearest point of the cube that lies on the slices.
  [[nodiscard]] Point snap(Point x) const {
    for (int axis = 0; axis < dimension; ++axis) {
      x[axis] = std::clamp(x[axis], 0.0, 1.0);
      const auto count = static_cast<double>(steps[axis]);
      if (count == 0 || skew[axis]) continue;
      x[axis] = (std::min(std::floor(x[axis] * count), count - 1) + 0.5) / count;
    }
    return x;
  }

  // Whether this is a grid, and an answer at `told` is within half a step of its point x.
  [[nodiscard]] bool stands_for(const Point& told, const Point& x) const {
    double sum = 0;
    for (int axis = 0; axis < dimension; ++axis) {
      if (steps[axis] == 0) return false;
      const double gap = (told[axis] - x[axis]) * static_cast<double>(steps[axis]);
      sum += gap * gap;
    }
    return sum < 0.25;
  }

  // The first continuous axis, or −1.
  [[nodiscard]] int continuous_axis() const {
    const auto axis = std::find(steps.begin(), steps.begin() + dimension, 0) - steps.begin();
    return axis < dimension ? static_cast<int>(axis) : -1;
  }
};

}  // namespace s2learn
