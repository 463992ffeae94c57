#include "s2learn/box/acquisition.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace s2learn {

namespace {

// Pretended answers can take a variance down to rounding, so divisors keep these shares of it.
constexpr double kLeastPivot = 1e-3;
constexpr double kLeastVariance = 1e-6;

// How far off the boundary to ask, in deviations of its position. f has the variance `before`
// there, and will have `after` once the answers still to come are in.
double draw_offset(double before, double after, bool noisy, const AcquisitionParameters& p,
                   Random& random) {
  const double unsettled = std::max(1 - (after / before), 0.0);
  const double offset =
      std::sqrt((p.straddle_share * unsettled) + p.min_straddle_variance) * random.normal();
  if (!noisy || random.uniform() >= p.probe_share) return offset;
  const double farthest = std::max(p.probe_reach / std::sqrt(before), p.probe_deviations);
  return std::copysign(std::pow(farthest, random.uniform()), offset);
}

// An answer at c removes a share κ·ρ² of the variance at each doubt, where κ is its
// informativeness and ρ their correlation, and so about half that share of the doubt's weight.
void add_candidates(const LatentField& field, std::span<const Doubt* const> doubts,
                    std::span<const Point> pending, int count, const AcquisitionParameters& p,
                    Random& random, std::vector<Candidate>& candidates) {
  std::vector<Point> points;
  for (const Doubt* doubt : doubts) points.push_back(doubt->x);
  points.insert(points.end(), pending.begin(), pending.end());
  Matrix covariance = field.covariance(points);
  const Vector before = covariance.diagonal();
  Vector informativeness(points.size());
  for (Index i = 0; i < before.size(); ++i) {
    informativeness[i] = field.likelihood().informativeness({field.mean(points[i]), before[i]});
  }

  const auto pretend_answered = [&](Index i) {
    const Vector column = covariance.col(i);
    const double variance = std::max(column[i], kLeastPivot * before[i]);
    covariance.noalias() -= (informativeness[i] / variance * column) * column.transpose();
  };
  const Index size = std::ssize(doubts);
  for (Index i = size; i < before.size(); ++i) pretend_answered(i);

  const double left =
      field.likelihood().measured > 0 ? p.own_doubt_left_by_margin : p.own_doubt_left;
  Vector stakes(size);
  for (; count > 0; --count) {
    const Vector variances =
        covariance.diagonal().head(size).cwiseMax(kLeastVariance * before.head(size));
    for (Index i = 0; i < size; ++i) {
      stakes[i] = doubts[i]->weight / std::sqrt(variances[i] * before[i]);
    }
    Candidate best{{}, {}, -1};
    Index chosen = 0;
    for (Index i = 0; i < size; ++i) {
      const double own = left * stakes[i] * covariance(i, i) * covariance(i, i);
      const double reach = covariance.col(i).head(size).cwiseAbs2().dot(stakes) - own;
      const double gain = 0.5 * informativeness[i] * reach / variances[i];
      if (gain > best.gain) {
        best = {points[i], points[i], gain};
        chosen = i;
      }
    }
    if (!(best.gain > 0)) return;
    const bool noisy = field.hyperparameters().noisy();
    const double offset = draw_offset(before[chosen], variances[chosen], noisy, p, random);
    for (int axis = 0; axis < kMaxDimension; ++axis) {
      best.x[axis] += offset * doubts[chosen]->deviation[axis];
    }
    candidates.push_back(best);
    if (count > 1) pretend_answered(chosen);
  }
}

}  // namespace

std::vector<Candidate> best_candidates(const Patch& patch, std::span<const Doubt> doubts,
                                       std::span<const Point> pending, int count,
                                       const AcquisitionParameters& parameters, Random& random) {
  double heaviest = 0;
  for (const Doubt& doubt : doubts) heaviest = std::max(heaviest, doubt.weight);
  std::map<int, std::vector<const Doubt*>> by_pair;
  for (const Doubt& doubt : doubts) {
    if (doubt.weight > parameters.min_doubt_share * heaviest) by_pair[doubt.pair].push_back(&doubt);
  }
  std::vector<Candidate> candidates;
  for (const auto& [pair, group] : by_pair) {
    const LatentField& field = patch.classifiers()[pair].field();
    add_candidates(field, group, pending, count, parameters, random, candidates);
  }
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::gain);
  candidates.resize(std::min<std::size_t>(candidates.size(), count));
  return candidates;
}

}  // namespace s2learn
