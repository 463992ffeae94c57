#include "s2learn/box/doubt.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

// ∫ Φ(−|t|) dt: the volume in doubt about a boundary, in standard deviations of its position.
constexpr double kBandWidth = 0.8;

class DoubtSampler {
 public:
  DoubtSampler(const Patch& patch, const Cell& cell, const Domain& domain, int lines,
               const DoubtParameters& parameters)
      : patch_(patch),
        cell_(cell),
        domain_(domain),
        parameters_(parameters),
        share_(cell.volume() / lines) {}

  void walk(int axis, Random& random) {
    const Point spot = domain_.snap(cell_.draw(random));
    const double stride = cell_.side(axis) / parameters_.stops_per_line;
    const double offset = random.uniform();
    bool covered = false;
    Point from = spot;
    from[axis] = cell_.low[axis];
    int before = patch_.winner(from);
    for (int stop = 0; stop <= parameters_.stops_per_line; ++stop) {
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
    if (!covered) add_spot(spot, parameters_.spot_trust * share_);
  }

  std::vector<Doubt> doubts;

 private:
  double add_crossing(const Point& from, const Point& to, int axis, int a, int b) {
    const int pair = Patch::pair_index(a, b);
    const LatentField& field = patch_.classifiers()[pair].field();
    Point x = find_crossing(field, from, to, axis);
    const double at = x[axis];
    if (domain_.steps[axis] > 0) {
      // Only the two values beside the crossing can be wrong, or asked.
      const double gap = 1.0 / domain_.steps[axis];
      if (gap > parameters_.min_slice) {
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
      near[other] += kFiniteDifference * cell_.side(other);
      const double rise = (field.mean(near) - here) * (1 / kFiniteDifference);
      exposure += std::abs(rise) / cell_.dimension;
      slope[other] = rise / cell_.side(other);
      squares += slope[other] * slope[other];
    }
    const double deviation = std::sqrt(field.belief(x).variance);
    const double band = kBandWidth * deviation / exposure;
    const double scale = deviation / squares * std::min(1.0, parameters_.max_band / band);
    for (double& part : slope) part *= scale;
    // A crossing accounts for no more than a stride, however wide its band.
    const double weight = share_ * band / std::hypot(1, band * parameters_.stops_per_line);
    doubts.push_back({x, pair, weight, slope});
    return at;
  }

  void add_spot(const Point& x, double share) {
    const int best = patch_.winner(x);
    Doubt doubt{x, 0, 0, {}};
    for (int rival = 0; rival < std::ssize(patch_.classes()); ++rival) {
      if (rival == best) continue;
      const double chance = normal_cdf(-std::max(patch_.lead(best, rival, x, parameters_), 0.0));
      if (share * chance > doubt.weight) {
        doubt = {x, Patch::pair_index(best, rival), share * chance, {}};
      }
    }
    if (doubt.weight > parameters_.min_spot_chance * share) doubts.push_back(doubt);
  }

  // False position, with the Anderson–Björck scaling of the end that stays.
  [[nodiscard]] Point find_crossing(const LatentField& field, Point x, const Point& to,
                                    int axis) const {
    constexpr double kLeastScale = 0.1;  // keeps the sign of that end
    double a = x[axis];
    double b = to[axis];
    double at_a = field.mean(x);
    double at_b = field.mean(to);
    const double tolerance = parameters_.crossing_tolerance * (std::abs(at_a) + std::abs(at_b));
    for (int step = 0; step < parameters_.max_crossing_steps; ++step) {
      const bool open = at_a * at_b < 0 && std::abs(at_b) > tolerance;
      if (!open) break;
      x[axis] = b - (at_b * (b - a) / (at_b - at_a));
      const double value = field.mean(x);
      if (value * at_b < 0) {
        a = b;
        at_a = at_b;
      } else {
        at_a *= std::max(1 - (value / at_b), kLeastScale);
      }
      b = x[axis];
      at_b = value;
    }
    return x;
  }

  const Patch& patch_;
  const Cell& cell_;
  const Domain& domain_;
  const DoubtParameters& parameters_;
  double share_;  // of the cube, for each line
};

}  // namespace

std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Domain& domain,
                                int lines, const DoubtParameters& parameters, Random& random) {
  if (!patch.has_boundary()) return {};
  DoubtSampler sampler(patch, cell, domain, lines, parameters);
  for (int line = 0; line < lines; ++line) sampler.walk(line % cell.dimension, random);
  return std::move(sampler.doubts);
}

}  // namespace s2learn
