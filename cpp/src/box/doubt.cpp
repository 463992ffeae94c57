#include "s2learn/box/doubt.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

// ∫ Φ(−|t|) dt: the volume in doubt about a boundary, in standard deviations of its position.
constexpr double kBandWidth = 0.8;

class DoubtSampler {
 public:
  DoubtSampler(const Patch& patch, const Cell& cell, const Domain& domain,
               const DoubtParameters& parameters)
      : patch_(patch),
        cell_(cell),
        domain_(domain),
        parameters_(parameters),
        stops_(patch.classes().size()) {}

  void walk_at_random(int lines, Random& random) {
    share_ = cell_.volume() / lines;
    for (int line = 0; line < lines; ++line) {
      const Point spot = domain_.snap(cell_.draw(random));
      // A crossing accounts for a stride on each side, and one random spot for the rest of the
      // line.
      if (!walk(spot, line % cell_.dimension, random.uniform())) {
        add_spot(spot, parameters_.spot_trust * share_, parameters_.tail_thinning);
      }
    }
  }

  // Random lines miss a class that the fits have drawn small, above all in many dimensions. Yet an
  // answer hit it, so it may be as large as the gaps between answers. Lines through it find what
  // share of it is in doubt, and that counts as a share of the larger volume.
  void walk_through_rare_classes(Random& random) {
    const int lines = parameters_.rare_lines_per_axis * cell_.dimension;
    const std::vector<double> stops = stops_;
    const double all_stops = std::reduce(stops.begin(), stops.end());
    for (int rare = 0; rare < std::ssize(stops); ++rare) {
      const double presumed = parameters_.rare_volume / std::ssize(patch_.answers());
      const double unseen =
          std::min(presumed, parameters_.max_rare_share) - (stops[rare] / all_stops);
      if (unseen <= 0) continue;
      const std::vector<Point> anchors = enclosed_answers(rare);
      for (int line = 0; line < lines && !anchors.empty(); ++line) {
        const int axis = line % cell_.dimension;
        Point spot = anchors[random.below(anchors.size())];
        wander(spot, rare, random);
        walk_across(spot, axis, unseen * cell_.volume() / lines);
      }
    }
  }

  std::vector<Doubt> doubts;

 private:
  [[nodiscard]] double stride(int axis) const {
    return cell_.side(axis) / parameters_.stops_per_line;
  }

  // The answers of a class that lie in its region. There are none if it goes on beyond the cell.
  [[nodiscard]] std::vector<Point> enclosed_answers(int rare) const {
    std::vector<Point> found;
    for (const auto& [x, label] : patch_.answers()) {
      if (label != patch_.classes()[rare] || patch_.winner(x) != rare) continue;
      if (!cell_.holds(x, 0)) return {};
      found.push_back(x);
    }
    return found;
  }

  // Adds the ends of the chord through `spot`, which stands for this share of the cube.
  void walk_across(const Point& spot, int axis, double share) {
    const int inside = patch_.winner(spot);
    const std::size_t first = doubts.size();
    double chord = 0;
    share_ = share;
    for (const double direction : {-1, 1}) {
      const double wall = direction < 0 ? cell_.low[axis] : cell_.high[axis];
      double end = wall;
      for (Point from = spot, to = spot; from[axis] != wall; from = to) {
        to[axis] =
            std::clamp(to[axis] + (direction * stride(axis)), cell_.low[axis], cell_.high[axis]);
        if (const int outside = patch_.winner(to); outside != inside) {
          end = add_crossing(from, to, axis, inside, outside);
          break;
        }
      }
      chord += std::abs(end - spot[axis]) / cell_.side(axis);
    }
    for (Doubt& doubt : std::span(doubts).subspan(first)) {
      doubt.weight = std::min(doubt.weight / std::max(chord, parameters_.min_slice), share / 2);
    }
  }

  // A random walk within a class's region, one step along each axis.
  void wander(Point& x, int rare, Random& random) const {
    for (int axis = 0; axis < cell_.dimension; ++axis) {
      Point next = x;
      next[axis] = cell_.low[axis] + (cell_.side(axis) * random.uniform());
      next = domain_.snap(next);
      if (patch_.winner(next) == rare) x = next;
    }
  }

  // Adds the crossings of the line through `spot`, whose first stop is `offset` strides along.
  // Returns whether one is within a stride of it.
  bool walk(const Point& spot, int axis, double offset) {
    bool covered = false;
    Point from = spot;
    from[axis] = cell_.low[axis];
    int before = patch_.winner(from);
    for (int stop = 0; stop <= parameters_.stops_per_line; ++stop) {
      Point to = spot;
      to[axis] = std::min(cell_.low[axis] + ((stop + offset) * stride(axis)), cell_.high[axis]);
      const int after = patch_.winner(to);
      ++stops_[after];
      if (after != before) {
        const double at = add_crossing(from, to, axis, before, after);
        covered = covered || std::abs(at - spot[axis]) < stride(axis);
      }
      from = to;
      before = after;
    }
    return covered;
  }

  double add_crossing(const Point& from, const Point& to, int axis, int a, int b) {
    const int pair = Patch::pair_index(a, b);
    const LatentField& field = patch_.classifiers()[pair].field();
    Point x = find_crossing(field, from, to, axis);
    const double at = x[axis];
    if (domain_.steps[axis] > 0) {
      // Only the two values beside the crossing can be wrong, or asked. A region may well go on to
      // the next, so the tails are not thinned here.
      const double gap = 1.0 / domain_.steps[axis];
      if (gap > parameters_.min_slice) {
        for (const double side : {-0.5, 0.5}) {
          x[axis] = at + (side * gap);
          add_spot(domain_.snap(x), share_ * std::min(gap / cell_.side(axis), 1.0), 0);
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

  void add_spot(const Point& x, double share, double tail_thinning) {
    // In a box of integers the spot may be an exact answer, of which the fit itself is less sure.
    if (domain_.continuous_axis() < 0 && !patch_.noisy() &&
        std::ranges::find(patch_.answers(), x, &Answer::x) != patch_.answers().end()) {
      return;
    }
    const int best = patch_.winner(x);
    Doubt doubt{x, 0, 0, {}};
    for (int rival = 0; rival < std::ssize(patch_.classes()); ++rival) {
      if (rival == best) continue;
      const double chance = normal_cdf(-std::max(patch_.lead(best, rival, x, tail_thinning), 0.0));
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
  double share_ = 0;           // of the cube, for each line
  std::vector<double> stops_;  // in each class
};

}  // namespace

std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Domain& domain,
                                int lines, const DoubtParameters& parameters, Random& random) {
  if (!patch.has_boundary()) return {};
  DoubtSampler sampler(patch, cell, domain, parameters);
  sampler.walk_at_random(lines, random);
  sampler.walk_through_rare_classes(random);
  return std::move(sampler.doubts);
}

std::vector<Doubt> sample_doubt(const PatchTree& tree, int node, const Domain& domain, int lines,
                                const DoubtParameters& parameters, Random& random) {
  const PatchTree::Node& own = tree.nodes()[node];
  std::vector<Doubt> doubts = sample_doubt(own.patch, own.cell, domain, lines, parameters, random);
  std::erase_if(doubts, [&](const Doubt& doubt) { return tree.inset_over(node, doubt.x) >= 0; });
  return doubts;
}

}  // namespace s2learn
