#include "s2learn/box/specks.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "s2learn/box/islands.h"

namespace s2learn {

namespace {

std::size_t ring_size(int dimension, const SpeckParameters& p) {
  return p.ring + (p.ring_per_axis * dimension);
}

// Whether unit vectors point all round: not to one side, nor only along a boundary, in which the
// mean squared cosine between them would be 1/(d − 1) and not 1/d.
bool all_round(std::span<const Point> directions, int dimension, const SpeckParameters& p) {
  double cosines = 0;
  double squares = 0;
  for (std::size_t i = 0; i < directions.size(); ++i) {
    for (const Point& other : directions.first(i)) {
      const double cosine = 1 - (squared_distance(directions[i], other, dimension) / 2);
      cosines += cosine;
      squares += cosine * cosine;
    }
  }
  const double pairs = 0.5 * directions.size() * (directions.size() - 1);
  return cosines < p.max_mean_cosine * pairs &&
         squares * dimension * (dimension - 1) < (dimension - 0.5) * pairs;
}

// The evidence of an upset: none, unless other answers surround it closely.
double evidence_of(const Answer& upset, double gap, std::span<const Answer> answers,
                   const PointSet& places, const Domain& domain, const SpeckParameters& p) {
  const int dimension = domain.dimension;
  const std::size_t ring = ring_size(dimension, p);
  std::size_t needed = ring;
  std::vector<Point> directions;  // of the answers against it
  for (const auto& [distance, place] : places.nearest(upset.x, 3 * ring)) {
    const auto& [x, label, margins] = answers[place];
    if (label == upset.label || distance == 0) {
      needed += distance > p.same_speck * gap ? p.backing_weight : 0;
      continue;
    }
    Point& direction = directions.emplace_back();
    for (int axis = 0; axis < dimension; ++axis) {
      direction[axis] = (x[axis] - upset.x[axis]) / distance;
    }
    if (directions.size() >= needed && all_round(directions, dimension, p)) {
      const double hit = island_odds(ball_volume(upset.x, distance, domain));
      return std::max(std::log(p.flip / (hit + p.least_hit_chance)), 0.0);
    }
  }
  return 0;
}

}  // namespace

void Specks::observe(std::span<const Answer> answers, const PointSet& places, const Domain& domain,
                     const SpeckParameters& parameters) {
  const int dimension = domain.dimension;
  const auto& [x, label, margins] = answers.back();
  const auto nearest = places.nearest(x, ring_size(dimension, parameters) + 1);
  if (std::ssize(nearest) < dimension + 2) return;

  // The first of them is the answer itself, and the rest are as many as can surround it.
  const auto neighbours = std::span(nearest).subspan(1, dimension + 1);
  const double gap = neighbours[0].distance;
  const Label theirs = answers[neighbours[0].tag].label;
  const bool lonely = ball_volume(x, gap, domain) * answers.size() > parameters.min_loneliness;
  const auto agrees = [&](const auto& other) { return answers[other.tag].label == theirs; };
  if (lonely && std::ranges::all_of(neighbours, agrees)) {
    if (label == theirs) {
      evidence_ += std::log1p(-parameters.flip);
    } else {
      upsets_[static_cast<int>(answers.size()) - 1] = {gap, 0};
    }
  }

  for (const auto& [distance, place] : nearest) {
    const auto found = upsets_.find(place);
    if (found == upsets_.end()) continue;
    Upset& upset = found->second;
    const double now = evidence_of(answers[place], upset.gap, answers, places, domain, parameters);
    evidence_ += now - std::exchange(upset.evidence, now);
  }
}

}  // namespace s2learn
