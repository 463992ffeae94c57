#pragma once

#include <limits>
#include <vector>

#include "s2learn/box/point.h"

namespace s2learn {

class BoxModel;

// What the answers around a point say of an island there that the fits have missed.
//
// Each answer in a ball about the point multiplies the odds on that island by (1 − p) / p, where p
// is the chance that the point's own patch gives to the answer. So an exact answer rules out every
// ball that holds it, a noisy one counts against them, and a cluster of dissent soon makes one
// likely. So does a region that the next patch has traced right up to their wall.
class Surroundings {
 public:
  // Balls wider than `reach` are left out.
  Surroundings(const BoxModel& model, const Point& x,
               double reach = std::numeric_limits<double>::infinity());

  // The chance that the point is in such an island.
  [[nodiscard]] double chance() const;

  // The volume of that island, times its chance: what an answer at the point may bring to light.
  [[nodiscard]] double volume_at_stake() const;

  // The factor by which the answers have changed the odds on an island of this volume.
  [[nodiscard]] double likelihood_ratio(double volume) const;

  // The volume of the largest ball without an answer.
  [[nodiscard]] double empty_volume() const { return shells_.front().volume; }

  [[nodiscard]] double distance_to_answer() const { return shells_.front().radius; }
  [[nodiscard]] double likeliest_radius() const;

 private:
  // The balls that hold the same answers, up to this size.
  struct Shell {
    double radius;
    double volume;
    double likelihood_ratio;
    double odds;
  };

  [[nodiscard]] double odds() const;

  std::vector<Shell> shells_;  // from the inside out
};

}  // namespace s2learn
