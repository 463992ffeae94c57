#pragma once

#include <array>
#include <bitset>
#include <cmath>

#include "s2learn/common/random.h"

namespace s2learn {

inline constexpr int kMaxDimension = 20;

// A point of the unit cube, or a told one outside it. Coordinates beyond the dimension are zero.
using Point = std::array<double, kMaxDimension>;

inline double squared_distance(const Point& a, const Point& b, int dimension) {
  double sum = 0;
  for (int axis = 0; axis < dimension; ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

using AxisSet = std::bitset<kMaxDimension>;

// Distances in the unit cube. Along an axis of options, which have no order, every two different
// values are equally far apart.
struct Metric {
  static constexpr double kOptionGap = 0.3;
  static constexpr double kOptionStretch = 1e6;  // takes even the nearest options past any cap

  int dimension = 0;
  AxisSet options{};

  [[nodiscard]] double squared_gap(double difference, int axis) const {
    if (!options[axis]) return difference * difference;
    return std::abs(difference) * kOptionStretch > 1 ? kOptionGap * kOptionGap : 0;
  }

  [[nodiscard]] double squared_distance(const Point& a, const Point& b) const {
    if (options.none()) return s2learn::squared_distance(a, b, dimension);
    double sum = 0;
    for (int axis = 0; axis < dimension; ++axis) sum += squared_gap(a[axis] - b[axis], axis);
    return sum;
  }
};

// A box within the unit cube.
struct Cell {
  int dimension = 0;
  Point low{};
  Point high{};
  AxisSet options{};

  [[nodiscard]] Metric metric() const { return {dimension, options}; }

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
