#pragma once

#include <cstddef>

#include "s2learn/box/model.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/point_set.h"
#include "s2learn/box/region.h"
#include "s2learn/box/stakes.h"
#include "s2learn/common/random.h"

namespace s2learn {

// What the parts of a chooser are lent for the length of a call, and what they can learn from it of
// the earlier asks, whether those were answered, failed or are pending.
struct AskContext {
  const BoxModel& model;
  const Region& region;
  const Stakes& stakes;
  const PointSet& pending;
  const BoxParameters& parameters;
  Random& random;

  [[nodiscard]] std::size_t asked_count() const;
  [[nodiscard]] double distance_to_asked(const Point& x) const;

  // Whether x is neither a failure nor, unless answers are trials, pending.
  [[nodiscard]] bool is_free(const Point& x) const;

  // Whether x is clear of the asks that must not be repeated.
  [[nodiscard]] bool askable(const Point& x) const;

  // A rough chance that the oracle would answer at x, from the failures around it.
  [[nodiscard]] double success_chance(const Point& x) const;
};

}  // namespace s2learn
