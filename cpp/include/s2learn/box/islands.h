#pragma once

#include <cmath>

#include "s2learn/box/domain.h"

// An island is a region that the fits know nothing of. It is modelled as a ball.

namespace s2learn {

// The odds, before any answer, that a point is in an island of up to this volume: v^1.5 + v^2.5.
// They fall faster than the volume, since most of a cube is in large regions, and they are even
// at about two thirds of it, where nothing is known.
inline double island_odds(double volume) { return volume * std::sqrt(volume) * (1 + volume); }

// The sum of those islands' volumes, each weighted by its odds: ∫ v d(odds).
inline double island_volume(double volume) {
  return volume * volume * std::sqrt(volume) * ((1.5 / 2.5) + (2.5 / 3.5 * volume));
}

// About how much of the unit cube is within `radius` of x.
double ball_volume(const Point& x, double radius, const Domain& domain);

}  // namespace s2learn
