#include "s2learn/box/stakes.h"

#include <algorithm>
#include <cmath>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

// The chance that the likeliest third class beats both of a pair at x.
double chance_of_a_third(const Patch& patch, int a, int b, const Point& x) {
  double most = 0;
  for (int third = 0; third < std::ssize(patch.classes()); ++third) {
    if (third == a || third == b) continue;
    most = std::max(most,
                    normal_cdf(-std::max(patch.lead(a, third, x, 0), patch.lead(b, third, x, 0))));
  }
  return most;
}

}  // namespace

void Stakes::update(const BoxModel& model) {
  const std::size_t answers = model.answers().size();
  const bool current = std::ssize(shares_) == model.class_count() &&
                       static_cast<double>(answers) < parameters_.growth * measured_at_;
  if (goal_ == Goal::kAccuracy || current || model.class_count() < 2) return;
  measured_at_ = answers;
  shares_ = model.class_shares();
}

double Stakes::of_doubt(const Doubt& doubt, const Patch& patch) const {
  const StakeParameters& p = parameters_;
  const auto [a, b] = patch.classes_of(doubt.pair);
  const double third = chance_of_a_third(patch, a, b, doubt.x);
  if (shares_.empty()) return 1 + (p.junction_stake * third);
  const auto cost = [&](int local) {
    const double share = shares_[patch.classes()[local]] + (p.least_share * doubt.importance);
    return 1 / (static_cast<double>(shares_.size()) * share);
  };
  return (cost(a) + cost(b)) / 2 * (1 + (p.balanced_junction_stake * third));
}

// Importance is 1 unless inputs are random. A region of failure then goes on outwards, and so is
// best sought far out, but not so far that it could never rival the smallest class.
double Stakes::of_island(const Place& place) const {
  const StakeParameters& p = parameters_;
  if (goal_ == Goal::kAccuracy) return 1;
  const double least =
      p.rival_share * (shares_.empty() ? p.least_probability : std::ranges::min(shares_));
  return p.island_stake * std::pow(place.importance(), 1 - p.outward_power) /
         (place.importance() + least);
}

double Stakes::of_edge(double radius, int dimension) const {
  return parameters_.edge_stake * std::pow(radius, std::max(dimension, 2));
}

}  // namespace s2learn
