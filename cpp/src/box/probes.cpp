#include "s2learn/box/probes.h"

#include <algorithm>

#include "s2learn/box/islands.h"

namespace s2learn {

Probes::Probes(const Domain& domain, std::span<const Place> sample, int count_in_cube)
    : domain_(domain),
      sample_(sample.begin(), sample.end()),
      coordinates_(std::ssize(sample), domain.dimension),
      count_in_cube_(count_in_cube) {
  for (Index row = 0; row < coordinates_.rows(); ++row) {
    const Place& place = sample[row];
    require(place.density > 0 && place.draw_density > 0, "a probe is forbidden");
    for (int axis = 0; axis < domain.dimension; ++axis) {
      coordinates_(row, axis) = static_cast<float>(place.x[axis]);
    }
    total_ += place.importance();
    mean_density_ += place.draw_density / static_cast<double>(sample.size());
  }
}

Probes::Balls::Balls(const Probes& probes, const Point& centre) : probes_(probes), centre_(centre) {
  if (probes.sample_.empty()) return;
  constexpr auto kStretch = static_cast<float>(Metric::kOptionStretch);
  constexpr auto kGap = static_cast<float>(Metric::kOptionGap);
  squared_distances_.setZero(probes.coordinates_.rows());
  for (int axis = 0; axis < probes.domain_.dimension; ++axis) {
    const auto gaps = probes.coordinates_.col(axis) - static_cast<float>(centre[axis]);
    if (probes.domain_.options[axis]) {
      squared_distances_ += (kStretch * gaps).square().min(kGap * kGap);
    } else {
      squared_distances_ += gaps.square();
    }
  }
}

// The probes inside measure a large ball, and know the region's walls. The formula measures one too
// small to hold any. So the formula is the prior, and counts as a few probes.
double Probes::Balls::volume(double radius) const {
  constexpr double kPriorProbes = 4;
  const double in_cube = ball_volume(centre_, radius, probes_.domain_);
  if (probes_.sample_.empty() || in_cube <= 0) return in_cube;
  const auto inside = (squared_distances_ < static_cast<float>(radius * radius)).count();
  const double prior = std::min(in_cube * probes_.mean_density_, 1.0);
  return (static_cast<double>(inside) + kPriorProbes) /
         (static_cast<double>(squared_distances_.size()) + (kPriorProbes / prior));
}

}  // namespace s2learn
