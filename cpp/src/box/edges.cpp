#include "s2learn/box/edges.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace s2learn {

namespace {

using Walls = std::array<const Wall*, 2>;  // the same one twice, unless it is a corner

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The nearest point on both walls, or on the first alone if they are parallel.
Point project(Point x, Walls& walls) {
  constexpr double kParallel = 0.99;
  double cosine = dot(walls[0]->normal, walls[1]->normal);
  if (std::abs(cosine) > kParallel) {
    walls[1] = walls[0];
    cosine = 0;
  }
  const std::array gaps{walls[0]->offset - dot(walls[0]->normal, x),
                        walls[1] == walls[0] ? 0 : walls[1]->offset - dot(walls[1]->normal, x)};
  for (const int own : {0, 1}) {
    const double move = (gaps[own] - (cosine * gaps[1 - own])) / (1 - (cosine * cosine));
    for (int axis = 0; axis < kMaxDimension; ++axis) x[axis] += move * walls[own]->normal[axis];
  }
  return x;
}

double gap_at(const Point& x, const Walls& walls, const AskContext& context) {
  const ExploringParameters& p = context.parameters.exploring;
  const BoxModel& model = context.model;
  double gap =
      std::min({context.pending.nearest(x).distance, model.failed().nearest(x).distance, 1.0});
  for (const auto& [distance, place] : model.answered().nearest(x, p.edge_neighbours)) {
    double depth = 0;
    for (const Wall* wall : walls) {
      depth = std::max(depth, std::abs(dot(wall->normal, model.answers()[place].x) - wall->offset));
    }
    gap = std::min(gap, distance + (p.depth_weight * depth));
  }
  return gap;
}

}  // namespace

std::vector<EdgeGap> draw_edge_gaps(int count, const AskContext& context) {
  const std::vector<Wall> all = context.region.walls();
  if (all.empty()) return {};
  Random& random = context.random;
  std::vector<Walls> walls;
  std::vector<Point> points;
  for (const Place& place : context.region.draw(count, random)) {
    const Wall* first = &all[random.below(all.size())];
    const bool corner = random.uniform() < context.parameters.exploring.corner_share;
    walls.push_back({first, corner ? &all[random.below(all.size())] : first});
    points.push_back(project(place.x, walls.back()));
  }
  std::vector<EdgeGap> gaps;
  for (const Place& place : context.region.settle(points)) {
    gaps.push_back({place, gap_at(place.x, walls[gaps.size()], context)});
  }
  return gaps;
}

}  // namespace s2learn
