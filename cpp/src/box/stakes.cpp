#include "s2learn/box/stakes.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

void Stakes::update(const BoxModel& model) {
  const std::size_t answers = model.answers().size();
  const bool current = std::ssize(costs_) == model.class_count() &&
                       static_cast<double>(answers) < parameters_.growth * measured_at_;
  if (goal_ == Goal::kAccuracy || current || model.class_count() < 2) return;
  measured_at_ = answers;
  costs_ = model.class_shares();
  least_share_ = std::ranges::min(costs_);
  for (double& cost : costs_) {
    cost = std::pow(1 / (model.class_count() * (cost + parameters_.floor_share)),
                    parameters_.stake_power);
  }
}

double Stakes::of_island(const Place& place) const {
  if (costs_.empty()) return 1;
  return parameters_.island_stake *
         std::min(1.0, place.density / place.draw_density / (least_share_ + 1e-12));
}

}  // namespace s2learn
