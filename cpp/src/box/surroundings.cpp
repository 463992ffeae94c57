#include "s2learn/box/surroundings.h"

#include <algorithm>
#include <span>

#include "s2learn/box/islands.h"
#include "s2learn/box/model.h"

namespace s2learn {

Surroundings::Surroundings(const BoxModel& model, const Point& x, double reach) {
  const IslandParameters& p = model.parameters().island;
  const int dimension = model.domain().dimension;
  const Patch& patch = model.tree().patch_at(x);
  const bool noisy = model.noise().likely() || patch.noisy();

  const Label label = model.noise().level() ? patch.predict(x) : kNoAnswer;
  const Probes::Balls balls(model.probes(), x);
  double ratio = 1;
  const auto add_shell = [&](double radius) {
    const double inner = shells_.empty() ? 0 : shells_.back().volume;
    const double volume = balls.volume(radius);
    shells_.push_back({radius, volume, ratio, ratio * (island_odds(volume) - island_odds(inner))});
  };
  // It looks further afield for as long as the answers lean towards an island.
  for (std::size_t count = noisy ? p.neighbours : 1; ratio >= 1 && count <= p.max_neighbours;
       count *= 3) {
    const auto neighbours = model.answered().nearest(x, count, reach);
    shells_.reserve(count + 1);
    for (const auto& [distance, place] : std::span(neighbours).subspan(shells_.size())) {
      add_shell(distance);
      const Answer& answer = model.answers()[place];
      if (!noisy && patch.predict(answer.x) == answer.label) return;
      ratio *= model.island_ratio(place, patch, label);
    }
    if (neighbours.size() < count) {
      add_shell(std::min(reach, 2.0 * dimension));
      return;
    }
  }
}

double Surroundings::odds() const {
  double sum = 0;
  for (const Shell& shell : shells_) sum += shell.odds;
  return sum;
}

double Surroundings::chance() const { return 1 - (1 / (1 + odds())); }

double Surroundings::volume_at_stake() const {
  double sum = 0;
  double inner = 0;
  for (const Shell& shell : shells_) {
    sum += shell.likelihood_ratio * (island_volume(shell.volume) - island_volume(inner));
    inner = shell.volume;
  }
  return sum / (1 + odds());
}

double Surroundings::likelihood_ratio(double volume) const {
  const auto shell = std::ranges::lower_bound(shells_, volume, {}, &Shell::volume);
  return shell == shells_.end() ? 0 : shell->likelihood_ratio;
}

double Surroundings::likeliest_radius() const {
  return std::ranges::max_element(shells_, {}, &Shell::odds)->radius;
}

}  // namespace s2learn
