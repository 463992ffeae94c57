#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/point_set.h"

using namespace s2learn;

TEST_CASE("a point set agrees with a linear search") {
  Random random(1);
  const Cell cube = Domain{3, {}}.cube();
  PointSet set(Metric{3});
  std::vector<Point> points;
  for (int i = 0; i < 500; ++i) set.insert(points.emplace_back(cube.draw(random)));
  for (; points.size() > 300; points.pop_back()) set.erase(points.back(), 1e-12);
  for (int i = 0; i < 50; ++i) {
    const Point x = cube.draw(random);
    const auto gap = [&](const Point& p) { return std::sqrt(squared_distance(p, x, 3)); };
    CHECK(set.nearest(x).distance == gap(std::ranges::min(points, {}, gap)));
    std::ranges::sort(points, {}, gap);
    const auto distance = &PointSet::Nearest::distance;
    CHECK(std::ranges::equal(set.nearest(x, 9), std::span(points).first(9), {}, distance, gap));
    CHECK(set.nearest(x, 999, 0.2).size() == set.within(x, 0.2, 999).size());
    CHECK(std::ssize(set.within(x, 0.2, 999)) ==
          std::ranges::count_if(points, [&](const Point& p) { return gap(p) <= 0.2; }));
  }
}
