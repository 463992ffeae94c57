#include "s2learn/box/ask_context.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

std::size_t AskContext::asked_count() const {
  return model.answered().size() + model.failed().size() + pending.size();
}

double AskContext::distance_to_asked(const Point& x) const {
  return std::min({model.answered().nearest(x).distance, model.failed().nearest(x).distance,
                   pending.nearest(x).distance});
}

bool AskContext::is_free(const Point& x) const {
  // Trials at one point are independent, so a batch may repeat it.
  if (model.noise().level()) return model.failed().nearest(x).distance > parameters.spacing.min_gap;
  return std::min(model.failed().nearest(x).distance, pending.nearest(x).distance) >
         parameters.spacing.min_gap;
}

bool AskContext::askable(const Point& x) const {
  constexpr std::size_t kNeighbours = 8;  // enough to reach along a coarse axis beside a fine one
  if (!is_free(x)) return false;
  if (model.noise().repeats_are_useful()) return true;
  if (model.answered().nearest(x).distance <= parameters.spacing.min_gap) return false;
  // What was really made may be a little off its step, and still answers it.
  return model.domain().continuous_axis() >= 0 ||
         std::ranges::none_of(model.answered().nearest(x, kNeighbours), [&](const auto& near) {
           return model.domain().stands_for(model.answers()[near.tag].x, x);
         });
}

double AskContext::success_chance(const Point& x) const {
  if (model.failed().size() == 0) return 1;
  const SpacingParameters& p = parameters.spacing;
  const double radius = model.answered().nearest(x).distance;
  return std::pow(p.failure_discount, model.failed().within(x, radius, p.max_failures).size());
}

}  // namespace s2learn
