#include "s2learn/box/hyperparameters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "s2learn/box/fit_context.h"
#include "s2learn/box/latent_field.h"

namespace s2learn {

namespace {

double square(double x) { return x * x; }

// The axes that have an order, or else those of options.
class Axes {
 public:
  Axes(const Cell& cell, bool options) {
    for (int axis = 0; axis < cell.dimension; ++axis) {
      if (cell.options[axis] == options) axes_[size_++] = axis;
    }
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] auto begin() const { return axes_.begin(); }
  [[nodiscard]] auto end() const { return axes_.begin() + size_; }
  int draw(Random& random) const { return axes_[random.below(size_)]; }

 private:
  std::array<int, kMaxDimension> axes_{};
  int size_ = 0;
};

Axes ordered_axes(const FitContext& context) { return {context.cell, false}; }
Axes option_axes(const FitContext& context) { return {context.cell, true}; }

// About the cell's diagonal, and a little longer along its longer sides.
Point usual_lengths(const FitContext& context) {
  const PriorParameters& p = context.parameters.prior;
  const Cell& cell = context.cell;
  const Axes ordered = ordered_axes(context);
  const double mean_side = std::pow(cell.volume(), 1.0 / std::max(ordered.size(), 1));
  Point lengths{};
  for (const int axis : ordered) {
    lengths[axis] = p.usual_length * std::sqrt(ordered.size() * cell.side(axis) * mean_side);
  }
  for (const int axis : option_axes(context)) lengths[axis] = p.usual_option_length;
  return lengths;
}

void stretch(Hyperparameters& hyperparameters, double step) {
  for (double& length : hyperparameters.length) length *= std::exp(step);
}

// Lengths moved towards those along which the fitted f changes equally, keeping their product.
// This finds the axes that matter far sooner than trying them one by one.
Point slope_lengths(const LatentField& field, std::span<const Example> examples,
                    const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  const Axes axes = ordered_axes(context);
  Point lengths = field.hyperparameters().length;
  Point slopes{};
  const std::size_t stride = (examples.size() / p.slope_examples) + 1;
  for (std::size_t i = context.random.below(stride); i < examples.size(); i += stride) {
    const Point slope = field.slope(examples[i].x);
    for (const int axis : axes) slopes[axis] += square(slope[axis] * lengths[axis]);
  }
  double mean = 0;
  for (const int axis : axes) {
    slopes[axis] = 0.5 * std::log(slopes[axis] + 1e-100);
    mean += slopes[axis] / axes.size();
  }
  const double share = p.min_slope_share + (p.slope_share_range * context.random.uniform());
  for (const int axis : axes) {
    const double step = std::clamp(mean - slopes[axis], -p.max_slope_step, p.max_slope_step);
    lengths[axis] *= std::exp(share * step);
  }
  return lengths;
}

Hyperparameters vary_noise(const LatentField& field, std::span<const Example> examples, double step,
                           const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  Random& random = context.random;
  Hyperparameters rival = field.hyperparameters();
  const auto happens = [&](double chance) { return random.uniform() < chance; };
  const auto scaled_or_dropped = [&](double value) {
    return happens(p.drop_noise_chance) ? 0 : value * std::exp(p.noise_step_share * step);
  };
  if (context.noise.stated() || happens(p.blur_chance)) {
    // Blur starts to matter at the deviation that f has among the examples.
    const Point& x = examples[random.below(examples.size())].x;
    const double least = std::sqrt(field.belief(x).variance);
    const double range = std::max(p.fresh_blur_reach / least, p.fresh_blur_deviations);
    const double fresh = least * std::pow(range, std::sqrt(random.uniform()));
    rival.blur =
        rival.blur == 0 || happens(p.fresh_blur_chance) ? fresh : scaled_or_dropped(rival.blur);
    if (happens(p.cut_flip_chance)) {
      rival.flip *= happens(p.cut_flip_to_zero_chance) ? 0 : p.cut_flip_factor;
    }
  } else if (rival.flip > 0) {
    rival.flip = scaled_or_dropped(rival.flip);
  } else {
    if (happens(p.first_flip_restart_chance)) rival = initial_hyperparameters(context);
    rival.flip = p.first_flip * std::exp(p.first_flip_deviation * random.normal());
  }
  return rival;
}

Hyperparameters vary_smoothness(Hyperparameters rival, const FitContext& context) {
  constexpr int kGrades = Hyperparameters::kSmoothest + 1;
  const ProposalParameters& p = context.parameters.proposal;
  const int before = rival.smoothness;
  rival.smoothness = (before + 1 + static_cast<int>(context.random.below(kGrades - 1))) % kGrades;
  if (rival.smoothness == 0 && before > 1) rival.smoothness = 1;
  stretch(rival, (p.step_per_smoothness * (before - rival.smoothness)) +
                     (p.smoothness_step_deviation * context.random.normal()));
  return rival;
}

// Of the ways to take the shortest axes as those that matter, the likeliest.
double lengths_penalty(const Hyperparameters& hyperparameters, const FitContext& context) {
  const PriorParameters& p = context.parameters.prior;
  const Point usual = usual_lengths(context);
  double for_options = 0;
  for (const int axis : option_axes(context)) {
    for_options +=
        p.option_length_penalty * square(std::log(hyperparameters.length[axis] / usual[axis]));
  }
  int dimension = 0;
  Point excess{};
  for (const int axis : ordered_axes(context)) {
    excess[dimension++] = std::log(hyperparameters.length[axis] / usual[axis]);
  }
  if (dimension == 0) return for_options;
  std::sort(excess.begin(), excess.begin() + dimension);
  const double shortening = hyperparameters.flip > 0 ? p.shortening_under_flips : 0;
  double least = std::numeric_limits<double>::infinity();
  double sum = 0;
  double squares = 0;
  for (int heeded = 1; heeded <= dimension; ++heeded) {
    sum += excess[heeded - 1];
    squares += square(excess[heeded - 1]);
    const double mean = sum / heeded;
    // The usual length is the diagonal's, which is shorter over fewer axes.
    const double fewer = 0.5 * std::log(static_cast<double>(dimension) / heeded);
    const int ignored = dimension - heeded;
    least = std::min(least, (p.length_penalty * square(mean + fewer + shortening)) +
                                (p.unevenness_penalty * (squares - (sum * mean))) +
                                (ignored > 0 ? p.ignoring_penalty : 0) +
                                (p.ignored_axis_penalty * ignored));
  }
  return least + for_options;
}

// Ignores the axes that are longer than a random one, and makes the rest alike.
void ignore_longest(Point& lengths, const FitContext& context) {
  const Axes axes = ordered_axes(context);
  const double limit = lengths[axes.draw(context.random)];
  double logs = 0;
  double heeded = 0;
  for (const int axis : axes) {
    logs += lengths[axis] <= limit ? std::log(lengths[axis]) : 0;
    heeded += lengths[axis] <= limit ? 1 : 0;
  }
  const double step = context.parameters.proposal.ignoring_step;
  for (const int axis : axes) {
    lengths[axis] = std::exp((logs / heeded) + (lengths[axis] <= limit ? 0 : step));
  }
}

void toggle_axis(Point& lengths, const FitContext& context) {
  const double step = context.parameters.proposal.ignoring_step;
  const Axes axes = ordered_axes(context);
  const auto length_of = [&](int axis) { return lengths[axis]; };
  const double shortest = lengths[*std::ranges::min_element(axes, {}, length_of)];
  double& length = lengths[axes.draw(context.random)];
  length = length > shortest * std::exp(step / 2) ? shortest : shortest * std::exp(step);
}

// A supple field with ordinary noise: a way back from one that no longer fits, or that has put a
// whole region down to flips.
Hyperparameters restart(double flip, const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  Hyperparameters rival = initial_hyperparameters(context);
  rival.flip = std::min(flip, context.parameters.noise.usual_flip);
  rival.smoothness = flip > 0 ? Hyperparameters::kSmoothest : 1;
  stretch(rival, -p.restart_step - (p.restart_step_deviation * std::abs(context.random.normal())));
  return rival;
}

}  // namespace

Hyperparameters initial_hyperparameters(const FitContext& context) {
  return {.length = usual_lengths(context), .flip = context.noise.initial_flip()};
}

Hyperparameters constrained(Hyperparameters hyperparameters, const FitContext& context) {
  const PriorParameters& p = context.parameters.prior;
  auto& [smoothness, length, flip, blur, guess, offset, measured] = hyperparameters;
  const Point usual = usual_lengths(context);
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    length[axis] =
        std::clamp(length[axis], usual[axis] / p.max_shortening, usual[axis] * p.max_lengthening);
  }
  if (const auto& level = context.noise.level()) return level->constrained(hyperparameters);
  flip = flip < p.min_flip ? 0 : std::min(flip, p.max_flip);
  blur = blur < p.min_blur ? 0 : std::min(blur, p.max_blur);
  return context.noise.constrained(hyperparameters);
}

double log_prior(const Hyperparameters& hyperparameters, const FitContext& context) {
  const double roughness =
      hyperparameters.smoothness == 0 ? context.parameters.prior.roughest_penalty : 0;
  const auto& level = context.noise.level();
  const double noise =
      level ? level->penalty(hyperparameters) : context.noise.penalty(hyperparameters);
  return -lengths_penalty(hyperparameters, context) - noise - roughness;
}

Hyperparameters propose(const LatentField& field, std::span<const Example> examples,
                        const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  Random& random = context.random;
  const Axes options = option_axes(context);
  const int dimension = context.cell.dimension - options.size();
  const double draw = random.normal();
  const double step = std::copysign(p.min_step, draw) + (p.step_deviation * draw);
  const auto& level = context.noise.level();
  if (context.noise.possible() && random.uniform() < p.noise_chance) {
    return level ? level->varied(field.hyperparameters(), step, random)
                 : vary_noise(field, examples, step, context);
  }

  Hyperparameters rival = field.hyperparameters();
  if (dimension == 0 || (options.size() > 0 && random.uniform() < p.option_chance)) {
    rival.length[options.draw(random)] *= std::exp(step);
    return rival;
  }
  const double move = random.uniform();
  if (move < p.stretch_below || (move >= p.restart_below && dimension == 1)) {
    stretch(rival, step);
  } else if (move < (rival.flip > 0 ? p.smoothness_below_under_flips : p.smoothness_below)) {
    rival = vary_smoothness(rival, context);
  } else if (move < p.restart_below) {
    rival = restart(rival.flip, context);
    if (level) rival = level->restarted(rival, field.hyperparameters(), random);
  } else if (move < (dimension > 2 ? p.slopes_below_in_many_dimensions : p.slopes_below)) {
    rival.length = slope_lengths(field, examples, context);
    if (dimension > 2 && random.uniform() < p.sparse_share) ignore_longest(rival.length, context);
  } else if (dimension > 2 && random.uniform() < p.toggle_share) {
    toggle_axis(rival.length, context);
  } else {
    stretch(rival, -p.axis_step_offset * step / dimension);
    rival.length[ordered_axes(context).draw(random)] *= std::exp(step);
  }
  return rival;
}

}  // namespace s2learn
