#include "s2learn/box/explorer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "s2learn/box/edges.h"
#include "s2learn/box/surroundings.h"

namespace s2learn {

namespace {

struct Lead {
  Point x;
  double gain;
  double empty_volume;
  bool trusted = false;  // whether the margins there are
};

// Pending and failed asks count as having covered their places.
Lead appraise(const Place& place, const AskContext& context) {
  const Point& x = place.x;
  const ExploringParameters& p = context.parameters.exploring;
  const double reach =
      std::min(context.pending.nearest(x).distance, context.model.failed().nearest(x).distance);
  const Surroundings around(context.model, x, reach);
  const bool trusted = context.model.tree().patch_at(x).trusts_values();
  const double sight = trusted ? p.share_with_margins : 1;
  const double success = sight * std::pow(context.success_chance(x), p.success_exponent);
  return {x, p.gain_share * around.volume_at_stake() * context.stakes.of_island(place) * success,
          around.empty_volume(), trusted};
}

// A place near an answer that the fits take for a flip. The closer it is, the less the island's
// shape matters. But an error that repeats may cover a small patch, which it must then step out of.
Point beside(const Point& dissent, const AskContext& context) {
  const Domain& domain = context.model.domain();
  const Surroundings around(context.model, dissent);
  const ExploringParameters& p = context.parameters.exploring;
  const double share = context.model.noise().errors_vary()
                           ? p.close_follow_up_share
                           : std::max(around.chance(), p.follow_up_share);
  const double spread = share * around.likeliest_radius() / std::sqrt(domain.dimension);
  Point x = dissent;
  for (int axis = 0; axis < domain.dimension; ++axis) {
    if (domain.options[axis]) continue;
    const double least = domain.steps[axis] > 0 ? 1.0 / domain.steps[axis] : 0;
    x[axis] += std::max(spread, least) * context.random.normal();
  }
  return x;
}

// The answers that the fits contradict: among the latest few, and among some others at random.
std::vector<Point> some_dissent(const AskContext& context) {
  const ExploringParameters& p = context.parameters.exploring;
  const std::span<const Answer> answers = context.model.answers();
  std::vector<Point> found;
  for (std::size_t i = 0; i < std::min(answers.size(), p.latest_answers + p.other_answers); ++i) {
    const auto& [x, label, margins] =
        answers[i < p.latest_answers ? answers.size() - 1 - i
                                     : context.random.below(answers.size())];
    if (context.model.tree().patch_at(x).noisy() && context.model.predict(x) != label) {
      found.push_back(x);
    }
  }
  return found;
}

std::optional<Lead> best_lead(int draws, const AskContext& context) {
  const ExploringParameters& p = context.parameters.exploring;
  std::optional<Lead> best;
  const auto consider = [&](const std::vector<Place>& places) {
    for (const Place& place : places) {
      if (place.density == 0) continue;
      const Lead lead = appraise(place, context);
      if ((!best || lead.gain > best->gain) && context.askable(lead.x)) best = lead;
    }
  };
  for (int count = draws; !best && count <= p.max_draws; count *= 4) {
    consider(context.region.draw(count, context.random));
  }
  std::vector<Point> follow_ups = some_dissent(context);
  for (Point& x : follow_ups) x = beside(x, context);
  consider(context.region.settle(follow_ups));
  if (!context.stakes.seeks_edges()) return best;
  for (const auto& [place, radius] : draw_edge_gaps(p.edge_draws, context)) {
    const double gain = context.stakes.of_edge(radius, context.model.domain().dimension) *
                        context.success_chance(place.x);
    if (place.density > 0 && (!best || gain > best->gain) && context.askable(place.x)) {
      best = {place.x, gain, 0};
    }
  }
  return best;
}

// When nearly all of a grid has been asked, random draws no longer find the rest. This is a point
// that is still unasked or, if the oracle is said to be noisy, any that is free.
std::optional<Point> last_resort(const AskContext& context) {
  const Region& region = context.region;
  const auto unasked = region.first([&](const Point& x) { return context.askable(x); });
  if (unasked || context.model.noise().stated_flip() == 0) return unasked;
  for (const Place& drawn : region.draw(1, context.random)) {
    if (context.is_free(drawn.x)) return drawn.x;
  }
  return region.first([&](const Point& x) { return context.is_free(x); });
}

}  // namespace

std::optional<Point> explore(double boundary_gain, const AskContext& context) {
  const ExploringParameters& p = context.parameters.exploring;
  // Multiples of the golden ratio spread evenly, so that a share of turns needs no counter.
  const double turn = std::fmod(context.asked_count() * std::numbers::phi, 1);
  const bool forced = boundary_gain == 0 || turn < p.min_share;
  if (!forced && turn > p.max_share) return std::nullopt;

  const int draws = boundary_gain == 0 ? p.thorough_draws : p.draws;
  const auto lead =
      best_lead(context.pending.size() > p.max_pending_for_draws ? 1 : draws, context);
  if (!lead) return forced ? last_resort(context) : std::nullopt;
  const bool bare = lead->empty_volume * context.model.domain().dimension > p.max_empty_volume;
  const bool due = lead->trusted ? turn < p.min_share_with_margins : forced || bare;
  return due || boundary_gain == 0 || lead->gain > boundary_gain ? std::optional(lead->x)
                                                                 : std::nullopt;
}

}  // namespace s2learn
