#include "s2learn/box/doubt.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "s2learn/common/normal.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

// ∫ Φ(−|t|) dt: the volume in doubt about a boundary, in standard deviations of its position.
constexpr double kBandWidth = 0.8;

// It walks lines and notes what it finds on them. The region then settles all the findings at once.
class DoubtSampler {
 public:
  DoubtSampler(const Patch& patch, const Cell& cell, const Region& region,
               const DoubtParameters& parameters)
      : patch_(patch),
        cell_(cell),
        region_(region),
        domain_(region.domain()),
        parameters_(parameters),
        stops_(patch.classes().size()) {
    for (int axis = 0; axis < cell.dimension; ++axis) {
      const std::optional<double> held = region.held(axis);
      if (!held && !cell.options[axis]) axes_.push_back(axis);
      if (!held) volume_ *= cell.side(axis);
      if (held && (*held < cell.low[axis] || *held > cell.high[axis])) volume_ = 0;
    }
  }

  // Lines that are spread evenly over the cell may all miss a small region, so as many again go
  // through the region's own draws. Each counts by how densely both kinds fall about it, which is
  // the balance heuristic of Veach and Guibas (1995).
  void walk_at_random(int lines, Random& random) {
    if (volume_ == 0) return;
    std::vector<Point> points(lines);
    for (Point& x : points) x = cell_.draw(random);
    std::vector<Place> spots = region_.settle(points);
    double draws = 0;
    if (!region_.is_whole()) {
      const double factor = std::min(1 / std::sqrt(volume_), parameters_.max_draws_factor);
      for (const Place& place : region_.draw(static_cast<std::size_t>(factor * lines), random)) {
        if (cell_.holds(place.x, 0)) spots.push_back(place);
        ++draws;
      }
    }
    const auto share = [&](double density) { return 1 / ((lines / volume_) + (draws * density)); };

    const double trust =
        patch_.trusts_values() ? parameters_.spot_trust_with_margins : parameters_.spot_trust;
    std::vector<double> offsets(axes_.empty() ? 0 : spots.size());
    for (double& offset : offsets) offset = random.uniform();
    constexpr Index kLinesAtOnce = 16;
    std::vector<DoubtSampler> parts((spots.size() / kLinesAtOnce) + 1, *this);
    for_each_span(std::ssize(spots), kLinesAtOnce, [&](Index i, Index end) {
      DoubtSampler& part = parts[i / kLinesAtOnce];
      std::vector<Line> lines_walked;
      std::vector<Spot> uncovered;
      for (; i < end; ++i) {
        const Place& spot = spots[i];
        bool covered = false;
        if (!axes_.empty()) {
          lines_walked.push_back(part.walk(spot.x, axes_[i % axes_.size()], offsets[i]));
          covered = lines_walked.back().nearest < stride(lines_walked.back().axis);
        }
        // A crossing accounts for a stride on each side, and one random spot for the rest of the
        // line.
        if (!covered && spot.density > 0) {
          uncovered.push_back({spot, trust * share(spot.draw_density) * spot.density});
        }
      }
      part.add_lines(lines_walked);
      part.add_spots(uncovered, parameters_.tail_thinning);
    });
    for (const DoubtSampler& part : parts) append(part);
    const std::vector<double> densities =
        draws > 0 ? mean_draw_densities(crossed_) : std::vector<double>(crossed_.size());
    for (std::size_t i = 0; i < crossed_.size(); ++i) {
      for (std::size_t k = crossed_[i].first; k < crossed_[i].end; ++k) {
        findings_[k].doubt.weight *= share(densities[i]);
      }
    }
  }

  // Random lines miss a class that the fits have drawn small, above all in many dimensions. Yet an
  // answer hit it, so it may be as large as the gaps between answers. Lines through it find what
  // share of it is in doubt, and that counts as a share of the larger volume.
  void walk_through_rare_classes(Random& random) {
    if (volume_ == 0) return;
    const int lines = parameters_.rare_lines_per_axis * static_cast<int>(axes_.size());
    const double all_stops = std::reduce(stops_.begin(), stops_.end());
    for (int rare = 0; rare < std::ssize(stops_) && lines > 0; ++rare) {
      const double presumed = parameters_.rare_volume / std::ssize(patch_.answers());
      const double unseen =
          std::min(presumed, parameters_.max_rare_share) - (stops_[rare] / all_stops);
      if (unseen <= 0) continue;
      const std::vector<Point> anchors = enclosed_answers(rare);
      for (int line = 0; line < lines && !anchors.empty(); ++line) {
        Point spot = anchors[random.below(anchors.size())];
        wander(spot, rare, random);
        walk_across(spot, axes_[line % axes_.size()], unseen * volume_ / lines);
      }
    }
  }

  std::vector<Doubt> settled() && {
    std::vector<Point> points;
    points.reserve(findings_.size());
    for (const Finding& finding : findings_) points.push_back(finding.doubt.x);
    const std::vector<Place> places = region_.settle(points);
    std::vector<Spot> beside;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].density == 0) continue;
      auto& [doubt, on_boundary, of_region] = findings_[i];
      doubt.x = places[i].x;
      doubt.importance = places[i].importance();
      doubt.weight *= of_region ? doubt.importance : places[i].density;
      if (!on_boundary) {
        beside.push_back({places[i], doubt.weight});
      } else if (!patch_.is_certain_of(doubt.x, domain_)) {
        doubts_.push_back(doubt);
      }
    }
    // A region may well go on to the next value, so the tails are not thinned here.
    add_spots(beside, 0);
    return std::move(doubts_);
  }

 private:
  // A crossing, or a value beside one that is still to be judged.
  struct Finding {
    Doubt doubt;
    bool on_boundary;
    bool of_region = false;  // whether its weight is a share of the region's draws, or of the cube
  };

  struct Spot {
    Place place;
    double share;  // of the volume, that it stands for
  };

  struct Line {
    Point spot;
    int axis;
    std::vector<Query> crossings{};
    double nearest = std::numeric_limits<double>::infinity();  // change of class, from the spot
  };

  struct CrossedLine {
    Point spot;
    int axis;
    std::size_t first;  // of its findings
    std::size_t end;
  };

  void append(const DoubtSampler& part) {
    for (const auto& [spot, axis, first, end] : part.crossed_) {
      crossed_.push_back({spot, axis, findings_.size() + first, findings_.size() + end});
    }
    findings_.insert(findings_.end(), part.findings_.begin(), part.findings_.end());
    doubts_.insert(doubts_.end(), part.doubts_.begin(), part.doubts_.end());
    for (std::size_t i = 0; i < stops_.size(); ++i) stops_[i] += part.stops_[i];
  }

  [[nodiscard]] double stride(int axis) const {
    return cell_.side(axis) / parameters_.stops_per_line;
  }

  // Along each line, at evenly spaced points of which its spot is one.
  [[nodiscard]] std::vector<double> mean_draw_densities(std::span<const CrossedLine> lines) const {
    const int stops = parameters_.density_stops;
    std::vector<Point> points;
    for (const auto& [spot, axis, first, end] : lines) {
      const double spacing = cell_.side(axis) / stops;
      const double start = cell_.low[axis] + std::fmod(spot[axis] - cell_.low[axis], spacing);
      for (int stop = 0; stop < stops; ++stop) {
        points.emplace_back(spot)[axis] = start + (stop * spacing);
      }
    }
    const std::vector<Place> places = region_.settle(points);
    std::vector<double> means(lines.size());
    for (std::size_t i = 0; i < places.size(); ++i)
      means[i / stops] += places[i].draw_density / stops;
    return means;
  }

  // The answers of a class that lie in its region. There are none if it goes on beyond the cell.
  [[nodiscard]] std::vector<Point> enclosed_answers(int rare) const {
    std::vector<Point> found;
    for (const auto& [x, label, margins] : patch_.answers()) {
      if (label != patch_.classes()[rare] || patch_.winner(x) != rare) continue;
      if (!cell_.holds(x, 0)) return {};
      found.push_back(x);
    }
    return found;
  }

  // Adds the ends of the chord through `spot`, which stands for this share of the region.
  void walk_across(const Point& spot, int axis, double share) {
    const int inside = patch_.winner(spot);
    Line line{spot, axis};
    double chord = 0;
    for (const double direction : {-1, 1}) {
      const double wall = direction < 0 ? cell_.low[axis] : cell_.high[axis];
      double end = wall;
      for (Point from = spot, to = spot; from[axis] != wall; from = to) {
        to[axis] =
            std::clamp(to[axis] + (direction * stride(axis)), cell_.low[axis], cell_.high[axis]);
        if (const int outside = patch_.winner(to); outside != inside) {
          end = cross(line, from, to, inside, outside);
          break;
        }
      }
      chord += std::abs(end - spot[axis]) / cell_.side(axis);
    }
    const std::size_t first = findings_.size();
    add_lines({&line, 1});
    for (auto& [doubt, on_boundary, of_region] : std::span(findings_).subspan(first)) {
      const double in_doubt = doubt.weight / std::max(chord, parameters_.min_slice);
      doubt.weight = share * std::min(in_doubt, on_boundary ? 0.5 : 1);
      of_region = true;
    }
  }

  // A random walk within a class's region, one step along each axis.
  void wander(Point& x, int rare, Random& random) const {
    for (const int axis : axes_) {
      Point next = x;
      next[axis] = cell_.low[axis] + (cell_.side(axis) * random.uniform());
      next = domain_.snap(next);
      if (patch_.winner(next) == rare) x = next;
    }
  }

  // The line through `spot`, whose first stop is `offset` strides along.
  Line walk(const Point& spot, int axis, double offset) {
    Line line{spot, axis};
    Point from = spot;
    from[axis] = cell_.low[axis];
    int before = patch_.winner(from);
    for (int stop = 0; stop <= parameters_.stops_per_line; ++stop) {
      Point to = spot;
      to[axis] = std::min(cell_.low[axis] + ((stop + offset) * stride(axis)), cell_.high[axis]);
      const int after = patch_.winner(to);
      ++stops_[after];
      if (after != before) cross(line, from, to, before, after);
      from = to;
      before = after;
    }
    return line;
  }

  // Notes where the line goes from class a to class b, unless a third comes between, and returns
  // that position.
  double cross(Line& line, const Point& from, const Point& to, int a, int b) const {
    const int pair = patch_.deciding(a, b, a < b ? from : to);
    const Point x = find_crossing(patch_.classifiers()[pair].field(), from, to, line.axis);
    const int winner = patch_.classes().size() > 2 ? patch_.winner(x) : a;
    if ((winner == a || winner == b) && patch_.deciding(a, b, x) == pair) {
      line.crossings.push_back({x, pair});
    }
    line.nearest = std::min(line.nearest, std::abs(x[line.axis] - line.spot[line.axis]));
    return x[line.axis];
  }

  void add_lines(std::span<const Line> lines) {
    std::vector<Query> all;
    for (const Line& line : lines)
      all.insert(all.end(), line.crossings.begin(), line.crossings.end());
    const std::vector<Belief> beliefs = patch_.beliefs(all);
    auto belief = beliefs.begin();
    for (const auto& [spot, axis, crossings, nearest] : lines) {
      const std::size_t first = findings_.size();
      for (const Query& crossing : crossings) {
        add_crossing(crossing, axis, std::sqrt((belief++)->variance));
      }
      if (!crossings.empty()) crossed_.push_back({spot, axis, first, findings_.size()});
    }
  }

  void add_crossing(const Query& crossing, int axis, double deviation) {
    auto [x, pair] = crossing;
    // Lines along every axis can meet this stretch, in proportion to its slope along each.
    const Point gradient = patch_.classifiers()[pair].field().slope(x);
    Point slope{};
    double exposure = 1e-100;
    double squares = 1e-200;
    for (const int other : axes_) {
      slope[other] = gradient[other];
      exposure += std::abs(slope[other]) * cell_.side(other) / static_cast<double>(axes_.size());
      squares += slope[other] * slope[other];
    }
    const double band = kBandWidth * deviation / exposure;
    const double gap = domain_.steps[axis] > 0 ? 1.0 / domain_.steps[axis] : 0;
    if (gap > parameters_.min_slice &&
        deviation < parameters_.resolved_steps * gap * std::abs(slope[axis])) {
      // Only the two values beside the crossing can be wrong, or asked.
      for (const double side : {-0.5, 0.5}) {
        x[axis] = crossing.x[axis] + (side * gap);
        findings_.push_back({{x, pair, std::min(gap / cell_.side(axis), 1.0), {}}, false});
      }
      return;
    }
    const double scale = deviation / squares * std::min(1.0, parameters_.max_band / band);
    for (double& part : slope) part *= scale;
    // A crossing accounts for no more than a stride, however wide its band.
    const double weight = band / std::hypot(1, band * parameters_.stops_per_line);
    findings_.push_back({{x, pair, weight, slope}, true});
  }

  void add_spots(std::span<const Spot> spots, double tail_thinning) {
    std::vector<Point> points(spots.size());
    std::ranges::transform(spots, points.begin(), [](const Spot& spot) { return spot.place.x; });
    const std::vector<Contest> contests = patch_.contests(points, tail_thinning);
    for (std::size_t i = 0; i < spots.size(); ++i) {
      const auto& [place, share] = spots[i];
      const auto [best, rival, lead] = contests[i];
      const double chance = normal_cdf(-lead);
      if (chance > parameters_.min_spot_chance && !patch_.is_certain_of(place.x, domain_)) {
        doubts_.push_back({place.x,
                           patch_.deciding(best, rival, place.x),
                           share * chance,
                           {},
                           place.importance()});
      }
    }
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
  const Region& region_;
  const Domain& domain_;
  const DoubtParameters& parameters_;
  std::vector<int> axes_;      // along which lines run
  double volume_ = 1;          // of the cell, over the axes that are not held
  std::vector<double> stops_;  // in each class
  std::vector<Finding> findings_;
  std::vector<CrossedLine> crossed_;
  std::vector<Doubt> doubts_;
};

// How many doubts of equal weight would be as telling.
double effective_count(std::span<const Doubt> doubts) {
  double sum = 0;
  double squares = 0;
  for (const Doubt& doubt : doubts) {
    sum += doubt.weight;
    squares += doubt.weight * doubt.weight;
  }
  return squares > 0 ? sum * sum / squares : 0;
}

}  // namespace

std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Region& region,
                                int lines, const DoubtParameters& parameters, Random& random) {
  if (!patch.has_boundary()) return {};
  const auto sample = [&](int count) {
    DoubtSampler sampler(patch, cell, region, parameters);
    sampler.walk_at_random(count, random);
    sampler.walk_through_rare_classes(random);
    return std::move(sampler).settled();
  };
  std::vector<Doubt> doubts = sample(lines);
  const bool thin = !region.is_whole() && effective_count(doubts) < parameters.min_effective_doubts;
  return thin ? sample(parameters.thin_region_factor * lines) : doubts;
}

std::vector<Doubt> sample_doubt(const PatchTree& tree, int node, const Region& region, int lines,
                                const DoubtParameters& parameters, Random& random) {
  const PatchTree::Node& own = tree.nodes()[node];
  std::vector<Doubt> doubts = sample_doubt(own.patch, own.cell, region, lines, parameters, random);
  std::erase_if(doubts, [&](const Doubt& doubt) { return tree.inset_over(node, doubt.x) >= 0; });
  return doubts;
}

}  // namespace s2learn
