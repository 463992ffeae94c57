#include "s2learn/box/region.h"

#include <cstdint>

namespace s2learn {

std::vector<Wall> Region::walls() const {
  const Cell cube = domain_.cube();
  std::vector<Wall> found;
  for (int axis = 0; axis < domain_.dimension; ++axis) {
    if (domain_.options[axis]) continue;
    for (const Point& corner : {cube.low, cube.high}) {
      found.push_back({{}, domain_.snap(corner)[axis]});
      found.back().normal[axis] = 1;
    }
  }
  return found;
}

std::vector<Place> Region::settle(std::span<const Point> points) const {
  std::vector<Place> places;
  places.reserve(points.size());
  for (const Point& x : points) places.push_back({domain_.snap(x)});
  return places;
}

std::vector<Place> Region::draw(std::size_t count, Random& random) const {
  const Cell cube = domain_.cube();
  std::vector<Place> places(count);
  for (Place& place : places) place.x = domain_.snap(cube.draw(random));
  return places;
}

std::optional<Point> Region::first(const std::function<bool(const Point&)>& passes) const {
  if (domain_.continuous_axis() >= 0) return std::nullopt;
  for (std::int64_t number = 0;; ++number) {
    Point x{};
    std::int64_t rest = number;
    for (int axis = 0; axis < domain_.dimension; ++axis) {
      x[axis] = (static_cast<double>(rest % domain_.steps[axis]) + 0.5) / domain_.steps[axis];
      rest /= domain_.steps[axis];
    }
    if (rest > 0) return std::nullopt;
    if (passes(x)) return x;
  }
}

}  // namespace s2learn
