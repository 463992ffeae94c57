#include "s2learn/box/explorer.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace s2learn {

namespace {

// The width of the gap that an answer at x would fill.
double gap_width(const Point& x, const AskContext& context) {
  constexpr double kBeyondTheCube = 10;  // stands for infinity, before anything has been asked
  const ExploringParameters& p = context.parameters.exploring;
  const int dimension = context.model.domain().dimension;
  double wall = 1;
  for (int axis = 0; axis < dimension; ++axis) wall = std::min({wall, x[axis], 1 - x[axis]});
  const double gap = std::min(context.distance_to_asked(x), kBeyondTheCube);
  return std::min(gap, (p.wall_share * gap) + wall) *
         std::pow(context.success_chance(x), p.success_exponent / dimension);
}

// When nearly all of a box of integers has been asked, random draws no longer find the rest.
std::optional<Point> first_unasked(const AskContext& context) {
  const Domain& domain = context.model.domain();
  if (domain.continuous_axis() >= 0) return std::nullopt;
  for (std::int64_t number = 0;; ++number) {
    Point x{};
    std::int64_t rest = number;
    for (int axis = 0; axis < domain.dimension; ++axis) {
      x[axis] = (static_cast<double>(rest % domain.steps[axis]) + 0.5) / domain.steps[axis];
      rest /= domain.steps[axis];
    }
    if (rest > 0) return std::nullopt;
    if (context.askable(x)) return x;
  }
}

}  // namespace

// After n exploring answers the regions still unseen hold about c/n of the volume, so one more
// is worth c/n². It is asked if that beats the gain on the boundary, within limits.
bool Explorer::is_due(double boundary_gain, const AskContext& context) const {
  const ExploringParameters& p = context.parameters.exploring;
  const auto asks = static_cast<double>(context.asked_count());
  const auto explored = static_cast<double>(explored_);
  const int initial = p.initial_asks_per_axis * context.model.domain().dimension;
  if (explored < initial + (p.min_share * asks)) return true;
  if (streak_ >= p.max_streak) return false;
  const double most = boundary_gain * asks < p.spent_gain ? p.max_share_when_spent : p.max_share;
  return explored < most * asks && p.hidden_volume / (explored * explored) > boundary_gain;
}

std::optional<Point> Explorer::next(const AskContext& context) {
  const ExploringParameters& p = context.parameters.exploring;
  const Domain& domain = context.model.domain();
  const Cell cube = domain.cube();
  const int draws = context.pending.size() > p.max_pending_for_draws ? 1 : p.draws;
  std::optional<Point> best;
  double widest = -1;
  for (int draw = 0; draw < draws || (!best && draw < p.max_draws); ++draw) {
    const Point x = domain.snap(cube.draw(context.random));
    const double width = gap_width(x, context);
    if (width > widest && context.askable(x)) {
      widest = width;
      best = x;
    }
  }
  ++explored_;
  ++streak_;
  return best ? best : first_unasked(context);
}

void Explorer::set_explored(std::int64_t count) {
  require(count >= 0 && count < std::numeric_limits<std::int64_t>::max() / 2, "bad count");
  explored_ = count;
}

}  // namespace s2learn
