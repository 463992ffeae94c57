#pragma once

#include <array>

#include "s2learn/common/random.h"

namespace s2learn {

inline constexpr int kMaxDimension = 20;

// A point of the unit cube. Coordinates beyond the dimension are zero.
using Point = std::array<double, kMaxDimension>;

inline double squared_distance(const Point& a, const Point& b, int dimension) {
  double sum = 0;
  for (int axis = 0; axis < dimension; ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

// A box within the unit cube.
struct Cell {
  int dimension = 0;
  Point low{};
  Point high{};

  [[nodiscard]] double side(int axis) const { return high[axis] - low[axis]; }

  [[nodiscard]] Point centre() const {
    Point x{};
    for (int axis = 0; axis < dimension; ++axis) x[axis] = (low[axis] + high[axis]) / 2;
    return x;
  }

  [[nodiscard]] double volume() const {
    double product = 1;
    for (int axis = 0; axis < dimension; ++axis) product *= side(axis);
    return product;
  }

  // Whether x is inside, once every wall is moved out by `margin` times its side.
  [[nodiscard]] bool holds(const Point& x, double margin) const {
    for (int axis = 0; axis < dimension; ++axis) {
      const double slack = margin * side(axis);
      if (x[axis] < low[axis] - slack || x[axis] > high[axis] + slack) return false;
    }
    return true;
  }

  Point draw(Random& random) const {
    Point x{};
    for (int axis = 0; axis < dimension; ++axis) {
      x[axis] = low[axis] + (side(axis) * random.uniform());
    }
    return x;
  }
};

}  // namespace s2learn
