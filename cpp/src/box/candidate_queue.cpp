#include "s2learn/box/candidate_queue.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "s2learn/box/doubt.h"
#include "s2learn/common/interrupt.h"

namespace s2learn {

namespace {

// A candidate is moved off the boundary, and so perhaps off the steps or past a limit.
void settle(std::vector<Candidate>& candidates, const Region& region) {
  std::vector<Point> points;
  points.reserve(candidates.size());
  for (const Candidate& candidate : candidates) points.push_back(candidate.x);
  const std::vector<Place> places = region.settle(points);
  for (std::size_t i = 0; i < places.size(); ++i) {
    candidates[i].x = places[i].density > 0 ? places[i].x : candidates[i].doubt;
  }
}

}  // namespace

void CandidateQueue::invalidate(int node, const PatchTree& tree) {
  constexpr double kFirst = std::numeric_limits<double>::max();
  entries_[node].candidates.clear();
  set_priority(node, tree.nodes()[node].patch.has_boundary() ? kFirst : 0);
}

double CandidateQueue::best_gain(std::size_t wanted, const AskContext& context) {
  while (!empty()) {
    const auto [priority, leaf] = by_priority_.rbegin()->first;
    if (has_candidates(leaf)) return priority;
    check_for_interrupt();
    refill(leaf, wanted, context);
  }
  return 0;
}

std::optional<Point> CandidateQueue::next(std::size_t wanted, const AskContext& context) {
  const AcquisitionParameters& p = context.parameters.acquisition;
  if (context.random.uniform() < p.resample_chance) {
    const int node = static_cast<int>(context.random.below(entries_.size()));
    if (context.model.tree().nodes()[node].patch.has_boundary()) refill(node, wanted, context);
  }
  for (int refusals = 0; refusals < p.max_refusals && best_gain(wanted, context) > 0; ++refusals) {
    const int leaf = by_priority_.rbegin()->first.second;
    std::vector<Candidate>& candidates = entries_[leaf].candidates;
    const Point x = candidates.back().x;
    last_gain_ = candidates.back().gain;
    candidates.pop_back();
    const bool askable = context.askable(x);
    set_priority(leaf, candidates.empty() ? last_gain_ * (askable ? 1 : p.refusal_discount)
                                          : candidates.back().gain);
    if (askable) return x;
  }
  return std::nullopt;
}

void CandidateQueue::refill(int leaf, std::size_t wanted, const AskContext& context) {
  const AcquisitionParameters& p = context.parameters.acquisition;
  const BoxModel& model = context.model;
  const Cell& cell = model.tree().nodes()[leaf].cell;
  const Patch& patch = model.tree().nodes()[leaf].patch;
  const int dimension = cell.dimension;

  const double maturity = model.answers().size() / (p.mature_answers * dimension * dimension);
  const double lines_share = std::clamp(1 / maturity, p.min_lines_share, 1.0);
  const int lines = dimension * static_cast<int>(p.lines_per_axis * lines_share);
  std::vector<Doubt> doubts = sample_doubt(model.tree(), leaf, context.region, lines,
                                           context.parameters.doubt, context.random);
  for (Doubt& doubt : doubts) {
    doubt.weight *= context.success_chance(doubt.x) * context.stakes.of_doubt(doubt, patch);
  }

  const Point centre = cell.centre();
  const double radius = std::sqrt(squared_distance(centre, cell.low, dimension)) * p.pending_reach;
  const std::vector<Point> pending = context.pending.within(centre, radius, p.max_pending);

  const int for_batch = static_cast<int>(std::min(wanted, p.max_batch_candidates));
  const int for_maturity =
      static_cast<int>(std::min(1 + (p.candidates_per_maturity * maturity), p.max_candidates));
  std::vector<Candidate>& candidates = entries_[leaf].candidates;
  candidates =
      best_candidates(patch, doubts, pending, std::max(for_batch, for_maturity), p, context.random);
  settle(candidates, context.region);
  std::ranges::reverse(candidates);
  if (pending.size() == p.max_pending) {
    // The pending points that were left out will also do their share.
    const double crowding = static_cast<double>(context.pending.size()) / p.max_pending;
    for (Candidate& candidate : candidates) candidate.gain /= crowding * crowding;
  }
  set_priority(leaf, candidates.empty() ? 0 : candidates.back().gain);
}

void CandidateQueue::set_priority(int node, double priority) {
  by_priority_.erase({entries_[node].priority, node});
  entries_[node].priority = priority;
  if (priority > 0) by_priority_[{priority, node}] = true;
}

}  // namespace s2learn
