#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "bindings.h"
#include "s2learn/box/region.h"

// Points and regions of a box, between Python and C++.

namespace s2learn::bindings {

// Rows in and around the unit cube, checked once and then read as Points.
class Rows {
 public:
  Rows(const Array<double>& points, const Domain& domain)
      : values_(view(points)), dimension_(domain.dimension) {
    constexpr double kFar = 100;
    require(points.ndim() == 2 && points.shape(1) == dimension_, "points have the wrong shape");
    require(std::ranges::all_of(values_, [](double x) { return std::abs(x) <= kFar; }),
            "a point is far outside the unit cube");
  }

  [[nodiscard]] py::ssize_t size() const { return std::ssize(values_) / dimension_; }

  Point operator[](py::ssize_t row) const {
    Point x{};
    std::copy_n(&values_[row * dimension_], dimension_, x.begin());
    return x;
  }

 private:
  std::span<const double> values_;
  py::ssize_t dimension_;
};

Array<double> to_rows(std::span<const Point> points, const Domain& domain);

// From the arrays of points, densities and draw densities.
std::vector<Place> to_places(const py::object& arrays, const Domain& domain);

// The whole cube for None. Any other region takes the GIL while it calls the object, which must
// outlive it.
std::unique_ptr<Region> to_region(const py::object& region, const Domain& domain);

}  // namespace s2learn::bindings
