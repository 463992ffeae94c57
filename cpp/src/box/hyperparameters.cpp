#include "s2learn/box/hyperparameters.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "s2learn/box/fit_context.h"
#include "s2learn/box/latent_field.h"

namespace s2learn {

namespace {

double square(double x) { return x * x; }

// About the cell's diagonal, and a little longer along its longer sides.
double usual_length(const FitContext& context, int axis) {
  const Cell& cell = context.cell;
  const double mean_side = std::pow(cell.volume(), 1.0 / cell.dimension);
  return context.parameters.prior.usual_length *
         std::sqrt(cell.dimension * cell.side(axis) * mean_side);
}

void stretch(Hyperparameters& hyperparameters, double step) {
  for (double& length : hyperparameters.length) length *= std::exp(step);
}

// Lengths moved towards those along which the fitted f changes equally, keeping their product.
// This finds the axes that matter far sooner than trying them one by one.
Point slope_lengths(const LatentField& field, std::span<const Example> examples,
                    const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  const int dimension = context.cell.dimension;
  Point lengths = field.hyperparameters().length;
  Point slopes{};
  const std::size_t stride = (examples.size() / p.slope_examples) + 1;
  for (std::size_t i = context.random.below(stride); i < examples.size(); i += stride) {
    const double here = field.mean(examples[i].x);
    for (int axis = 0; axis < dimension; ++axis) {
      Point x = examples[i].x;
      x[axis] += kFiniteDifference * lengths[axis];
      slopes[axis] += square(field.mean(x) - here);
    }
  }
  double mean = 0;
  for (int axis = 0; axis < dimension; ++axis) {
    slopes[axis] = 0.5 * std::log(slopes[axis] + 1e-100);
    mean += slopes[axis] / dimension;
  }
  const double share = p.min_slope_share + (p.slope_share_range * context.random.uniform());
  for (int axis = 0; axis < dimension; ++axis) {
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
  const int dimension = context.cell.dimension;
  Point excess{};
  for (int axis = 0; axis < dimension; ++axis) {
    excess[axis] = std::log(hyperparameters.length[axis] / usual_length(context, axis));
  }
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
  return least;
}

// Ignores the axes that are longer than a random one, and makes the rest alike.
void ignore_longest(Point& lengths, const FitContext& context) {
  const std::span<double> used(lengths.data(), context.cell.dimension);
  const double limit = used[context.random.below(used.size())];
  double logs = 0;
  double heeded = 0;
  for (const double length : used) {
    logs += length <= limit ? std::log(length) : 0;
    heeded += length <= limit ? 1 : 0;
  }
  const double step = context.parameters.proposal.ignoring_step;
  for (double& length : used) length = std::exp((logs / heeded) + (length <= limit ? 0 : step));
}

void toggle_axis(Point& lengths, const FitContext& context) {
  const double step = context.parameters.proposal.ignoring_step;
  const int dimension = context.cell.dimension;
  const double shortest = *std::min_element(lengths.begin(), lengths.begin() + dimension);
  double& length = lengths[context.random.below(dimension)];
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
  Hyperparameters initial{.flip = context.noise.initial_flip()};
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    initial.length[axis] = usual_length(context, axis);
  }
  return initial;
}

Hyperparameters constrained(Hyperparameters hyperparameters, const FitContext& context) {
  const PriorParameters& p = context.parameters.prior;
  auto& [smoothness, length, flip, blur] = hyperparameters;
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    const double usual = usual_length(context, axis);
    length[axis] = std::clamp(length[axis], usual / p.max_shortening, usual * p.max_lengthening);
  }
  flip = flip < p.min_flip ? 0 : std::min(flip, p.max_flip);
  blur = blur < p.min_blur ? 0 : std::min(blur, p.max_blur);
  return context.noise.constrained(hyperparameters);
}

double log_prior(const Hyperparameters& hyperparameters, const FitContext& context) {
  const double roughness =
      hyperparameters.smoothness == 0 ? context.parameters.prior.roughest_penalty : 0;
  return -lengths_penalty(hyperparameters, context) - context.noise.penalty(hyperparameters) -
         roughness;
}

Hyperparameters propose(const LatentField& field, std::span<const Example> examples,
                        const FitContext& context) {
  const ProposalParameters& p = context.parameters.proposal;
  Random& random = context.random;
  const int dimension = context.cell.dimension;
  const double draw = random.normal();
  const double step = std::copysign(p.min_step, draw) + (p.step_deviation * draw);
  if (context.noise.possible() && random.uniform() < p.noise_chance) {
    return vary_noise(field, examples, step, context);
  }

  Hyperparameters rival = field.hyperparameters();
  const double move = random.uniform();
  if (move < p.stretch_below || (move >= p.restart_below && dimension == 1)) {
    stretch(rival, step);
  } else if (move < (rival.flip > 0 ? p.smoothness_below_under_flips : p.smoothness_below)) {
    rival = vary_smoothness(rival, context);
  } else if (move < p.restart_below) {
    rival = restart(rival.flip, context);
  } else if (move < (dimension > 2 ? p.slopes_below_in_many_dimensions : p.slopes_below)) {
    rival.length = slope_lengths(field, examples, context);
    if (dimension > 2 && random.uniform() < p.sparse_share) ignore_longest(rival.length, context);
  } else if (dimension > 2 && random.uniform() < p.toggle_share) {
    toggle_axis(rival.length, context);
  } else {
    stretch(rival, -p.axis_step_offset * step / dimension);
    rival.length[random.below(dimension)] *= std::exp(step);
  }
  return rival;
}

}  // namespace s2learn
