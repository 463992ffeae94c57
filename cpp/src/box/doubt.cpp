#include "s2learn/box/doubt.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

constexpr int kStops = 8;  // where the class is looked up along a line

// Away from any boundary the field overstates its doubt, since it cannot know f's scale.
constexpr double kSpotTrust = 0.5;

constexpr double kProbing = 0.12;  // the share of noisy asks that are placed off the boundary

// ∫ Φ(−|t|) dt: the volume in doubt about a boundary, in standard deviations of its position.
constexpr double kBandWidth = 0.8;

class DoubtSampler {
 public:
  DoubtSampler(const Patch& patch, const Cell& cell, const Domain& domain, int lines)
      : patch_(patch), cell_(cell), domain_(domain), share_(cell.volume() / lines) {}

  void walk(int axis, Random& random) {
    const Point spot = domain_.snap(cell_.draw(random));
    const double stride = cell_.side(axis) / kStops;
    const double offset = random.uniform();
    bool covered = false;
    Point from = spot;
    from[axis] = cell_.low[axis];
    int before = patch_.winner(from);
    for (int stop = 0; stop <= kStops; ++stop) {
      Point to = spot;
      to[axis] = std::min(cell_.low[axis] + ((stop + offset) * stride), cell_.high[axis]);
      const int after = patch_.winner(to);
      if (after != before) {
        const double at = add_crossing(from, to, axis, before, after);
        covered = covered || std::abs(at - spot[axis]) < stride;
      }
      from = to;
      before = after;
    }
    // A crossing accounts for a stride on each side, and one random spot for the rest of the line.
    if (!covered) add_spot(spot, kSpotTrust * share_);
  }

  std::vector<Doubt> doubts;

 private:
  double add_crossing(const Point& from, const Point& to, int axis, int a, int b) {
    const int pair = Patch::pair_index(a, b);
    const LatentField& field = patch_.classifiers()[pair].field();
    Point x = root(field, from, to, axis);
    const double at = x[axis];
    if (domain_.steps[axis] > 0) {
      // Only the two values beside the crossing can be wrong, or asked.
      const double gap = 1.0 / domain_.steps[axis];
      if (gap > 1e-6) {
        for (const double side : {-0.5, 0.5}) {
          x[axis] = at + (side * gap);
          add_spot(domain_.snap(x), share_ * std::min(gap / cell_.side(axis), 1.0));
        }
        return at;
      }
    }
    const int winner = patch_.classes().size() > 2 ? patch_.winner(x) : a;
    if (winner != a && winner != b) return at;

    // Lines along every axis can meet this stretch, in proportion to its slope along each.
    const double here = field.mean(x);
    Point slope{};
    double exposure = 1e-100;
    double squares = 1e-200;
    for (int other = 0; other < cell_.dimension; ++other) {
      Point near = x;
      near[other] += 1e-3 * cell_.side(other);
      const double rise = (field.mean(near) - here) * 1e3;
      exposure += std::abs(rise) / cell_.dimension;
      slope[other] = rise / cell_.side(other);
      squares += slope[other] * slope[other];
    }
    const double deviation = std::sqrt(field.belief(x).variance);
    const double band = kBandWidth * deviation / exposure;
    for (double& part : slope) part *= deviation / squares * std::min(1.0, 0.3 / band);
    doubts.push_back({x, pair, share_ * band / std::hypot(1, band * kStops), slope});
    return at;
  }

  void add_spot(const Point& x, double share) {
    const int best = patch_.winner(x);
    Doubt doubt{x, 0, 0, {}};
    for (int rival = 0; rival < std::ssize(patch_.classes()); ++rival) {
      const double chance =
          rival == best ? 0 : normal_cdf(-std::max(patch_.lead(best, rival, x), 0.0));
      if (share * chance > doubt.weight)
        doubt = {x, Patch::pair_index(best, rival), share * chance, {}};
    }
    if (doubt.weight > 1e-7 * share) doubts.push_back(doubt);
  }

  // The Illinois variant of false position.
  static Point root(const LatentField& field, Point x, const Point& to, int axis) {
    double a = x[axis];
    double b = to[axis];
    double at_a = field.mean(x);
    double at_b = field.mean(to);
    const double tolerance = 1e-7 * (std::abs(at_a) + std::abs(at_b));
    for (int step = 0; step < 12 && at_a * at_b < 0 && std::abs(at_b) > tolerance; ++step) {
      x[axis] = b - (at_b * (b - a) / (at_b - at_a));
      const double value = field.mean(x);
      if (value * at_b < 0) {
        a = b;
        at_a = at_b;
      } else {
        at_a *= std::max(1 - (value / at_b), 0.1);
      }
      b = x[axis];
      at_b = value;
    }
    return x;
  }

  const Patch& patch_;
  const Cell& cell_;
  const Domain& domain_;
  double share_;  // of the cube, for each line
};

// An answer at c removes a share κ·ρ² of the variance at each doubt, where κ is its
// informativeness and ρ their correlation, and so about half that share of the doubt's weight.
void add_candidates(const LatentField& field, std::span<const Doubt* const> doubts,
                    std::span<const Point> pending, int count, Random& random,
                    std::vector<Candidate>& candidates) {
  std::vector<Point> points;
  for (const Doubt* doubt : doubts) points.push_back(doubt->x);
  points.insert(points.end(), pending.begin(), pending.end());
  Matrix covariance = field.covariance(points);
  const Vector before = covariance.diagonal();
  Vector means(points.size());
  for (Index i = 0; i < means.size(); ++i) means[i] = field.mean(points[i]);

  const auto pretend_answered = [&](Index i, double mean) {
    const Vector column = covariance.col(i);
    const double variance = std::max(column[i], 1e-3 * before[i]);
    const double share = field.likelihood().informativeness({mean, before[i]});
    covariance.noalias() -= (share / variance * column) * column.transpose();
  };
  const Index size = std::ssize(doubts);
  for (Index i = size; i < means.size(); ++i) pretend_answered(i, means[i]);

  Vector stakes(size);
  Vector informativeness(size);
  for (Index i = 0; i < size; ++i)
    informativeness[i] = field.likelihood().informativeness({means[i], before[i]});
  for (; count > 0; --count) {
    const Vector variances = covariance.diagonal().head(size).cwiseMax(1e-6 * before.head(size));
    for (Index i = 0; i < size; ++i) {
      stakes[i] = doubts[i]->weight / std::sqrt(variances[i] * before[i]);
    }
    Candidate best{{}, -1};
    Index chosen = 0;
    for (Index i = 0; i < size; ++i) {
      // A doubt stands for a whole neighbourhood, which its own answer only partly settles.
      const double own = 0.3 * stakes[i] * covariance(i, i) * covariance(i, i);
      const double reach = covariance.col(i).head(size).cwiseAbs2().dot(stakes) - own;
      const double gain = 0.5 * informativeness[i] * reach / variances[i];
      if (gain > best.gain) {
        best = {points[i], gain};
        chosen = i;
      }
    }
    if (!(best.gain > 0)) return;
    // The answers still to come will move the boundary by about this much, so a batch straddles it.
    const double unsettled = std::max(1 - (variances[chosen] / before[chosen]), 0.0);
    double offset = std::sqrt((0.5 * unsettled) + 0.01) * random.normal();
    // Noise that grows towards the boundary looks like flips, unless some answers lie at every
    // distance from it.
    if (field.hyperparameters().noisy() && random.uniform() < kProbing) {
      const double farthest = std::max(0.1 / std::sqrt(before[chosen]), 2.0);
      offset = std::copysign(std::pow(farthest, random.uniform()), offset);
    }
    for (int axis = 0; axis < kMaxDimension; ++axis)
      best.x[axis] += offset * doubts[chosen]->step[axis];
    candidates.push_back(best);
    if (count > 1) pretend_answered(chosen, means[chosen]);
  }
}

}  // namespace

std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Domain& domain,
                                int lines, Random& random) {
  if (patch.classes().size() < 2) return {};
  DoubtSampler sampler(patch, cell, domain, lines);
  for (int line = 0; line < lines; ++line) sampler.walk(line % cell.dimension, random);
  return std::move(sampler.doubts);
}

std::vector<Candidate> best_candidates(const Patch& patch, std::span<const Doubt> doubts,
                                       std::span<const Point> pending, int count, Random& random) {
  double heaviest = 0;
  for (const Doubt& doubt : doubts) heaviest = std::max(heaviest, doubt.weight);
  std::map<int, std::vector<const Doubt*>> by_pair;
  for (const Doubt& doubt : doubts) {
    if (doubt.weight > 0.01 * heaviest) by_pair[doubt.pair].push_back(&doubt);
  }
  std::vector<Candidate> candidates;
  for (const auto& [pair, group] : by_pair) {
    add_candidates(patch.classifiers()[pair].field(), group, pending, count, random, candidates);
  }
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::gain);
  candidates.resize(std::min<std::size_t>(candidates.size(), count));
  return candidates;
}

}  // namespace s2learn
