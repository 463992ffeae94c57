#include "s2learn/box/hyperparameters.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

namespace {

constexpr double kUsualFlip = 0.13;

// Penalties, in nats.
constexpr double kLengthPenalty = 1.5;       // × (log of length over the usual)²
constexpr double kUnevennessPenalty = 14;    // × the squared spread of those logs over the axes
constexpr double kFlipDriftPenalty = 6;      // × (log of flip rate over that of larger cells)²
constexpr double kUnprovenNoisePenalty = 4;  // and twice that again for each check passed
constexpr double kNoNoisePenalty = 3;        // once noise is proven
constexpr double kHighFlipPenalty = 50;      // × the flip rate beyond 0.2
constexpr double kBlurPenalty = 1.5;
constexpr double kRoughestPenalty = 1;

double square(double x) { return x * x; }

// About the cell's diagonal, and a little longer along its longer sides.
double usual_length(const Cell& cell, int axis) {
  const double mean_side = std::pow(cell.volume(), 1.0 / cell.dimension);
  return 0.9 * std::sqrt(cell.dimension * cell.side(axis) * mean_side);
}

void stretch(Hyperparameters& hyperparameters, double log_factor) {
  for (double& length : hyperparameters.length) length *= std::exp(log_factor);
}

double noise_penalty(const Hyperparameters& hyperparameters, const FitContext& context) {
  double penalty = hyperparameters.blur > 0 ? kBlurPenalty : 0;
  if (context.noise.stated >= 0) return penalty;
  if (context.noise.proven && !hyperparameters.noisy()) penalty += kNoNoisePenalty;
  if (!context.noise.proven && hyperparameters.noisy()) {
    penalty += kUnprovenNoisePenalty * (1 + (2 * context.noise.checks_passed));
  }
  if (context.typical_flip > 0) {
    return penalty + (kFlipDriftPenalty *
                      square(std::log((hyperparameters.flip + 0.01) / context.typical_flip)));
  }
  // With few answers, "one class and many flips" would explain anything.
  penalty += kHighFlipPenalty * std::max(hyperparameters.flip - 0.2, 0.0);
  return penalty +
         (hyperparameters.flip > 0 ? square(std::log(hyperparameters.flip / kUsualFlip)) : 0);
}

// Lengths moved towards those along which the fitted f changes equally, keeping their product.
// This finds the axes that matter far sooner than trying them one by one.
Point slope_lengths(const LatentField& field, std::span<const Example> examples,
                    const FitContext& context) {
  const int dimension = context.cell.dimension;
  Point lengths = field.hyperparameters().length;
  Point slopes{};
  const std::size_t stride = (examples.size() / 48) + 1;
  for (std::size_t i = context.random.below(stride); i < examples.size(); i += stride) {
    const double here = field.mean(examples[i].x);
    for (int axis = 0; axis < dimension; ++axis) {
      Point x = examples[i].x;
      x[axis] += 1e-3 * lengths[axis];
      slopes[axis] += square(field.mean(x) - here);
    }
  }
  double mean = 0;
  for (int axis = 0; axis < dimension; ++axis) {
    slopes[axis] = 0.5 * std::log(slopes[axis] + 1e-100);
    mean += slopes[axis] / dimension;
  }
  const double share = 0.15 + (0.6 * context.random.uniform());
  for (int axis = 0; axis < dimension; ++axis) {
    lengths[axis] *= std::exp(share * std::clamp(mean - slopes[axis], -2.0, 2.0));
  }
  return lengths;
}

Hyperparameters vary_noise(const LatentField& field, std::span<const Example> examples, double step,
                           const FitContext& context) {
  Random& random = context.random;
  Hyperparameters hyperparameters = field.hyperparameters();
  const auto scaled_or_dropped = [&](double value) {
    return random.uniform() < 0.2 ? 0 : value * std::exp(0.8 * step);
  };
  if (context.noise.stated >= 0 || random.uniform() < 0.5) {
    // Blur starts to matter at the deviation that f has among the examples. It can be far larger,
    // if the fit has narrowed onto chance runs of answers.
    const Point& x = examples[random.below(examples.size())].x;
    const double least = std::sqrt(field.belief(x).variance);
    const double fresh = least * std::pow(std::max(0.1 / least, 2.0), std::sqrt(random.uniform()));
    hyperparameters.blur = hyperparameters.blur == 0 || random.uniform() < 0.3
                               ? fresh
                               : scaled_or_dropped(hyperparameters.blur);
    if (random.uniform() < 0.7) hyperparameters.flip *= random.uniform() < 0.6 ? 0 : 0.5;
  } else if (hyperparameters.flip > 0) {
    hyperparameters.flip = scaled_or_dropped(hyperparameters.flip);
  } else {
    // A fit without flips has bent itself round them, so its hyperparameters is a poor guide.
    if (random.uniform() < 0.7) hyperparameters = initial_hyperparameters(context);
    hyperparameters.flip = 0.1 * std::exp(0.5 * random.normal());
  }
  return hyperparameters;
}

}  // namespace

Hyperparameters initial_hyperparameters(const FitContext& context) {
  Hyperparameters hyperparameters;
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    hyperparameters.length[axis] = usual_length(context.cell, axis);
  }
  hyperparameters.flip = context.typical_flip > 0 ? context.typical_flip
                         : context.noise.proven   ? kUsualFlip
                                                  : 0;
  return hyperparameters;
}

Hyperparameters constrained(Hyperparameters hyperparameters, const FitContext& context) {
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    const double usual = usual_length(context.cell, axis);
    hyperparameters.length[axis] =
        std::clamp(hyperparameters.length[axis], usual / 150, usual * 35);
  }
  hyperparameters.flip = hyperparameters.flip < 0.005 ? 0 : std::min(hyperparameters.flip, 0.42);
  hyperparameters.blur = hyperparameters.blur < 1e-5 ? 0 : std::min(hyperparameters.blur, 1.0);
  if (context.noise.stated >= 0) hyperparameters.flip = context.noise.stated;
  if (!context.noise.possible) hyperparameters.flip = hyperparameters.blur = 0;
  return hyperparameters;
}

double log_prior(const Hyperparameters& hyperparameters, const FitContext& context) {
  double sum = 0;
  double squares = 0;
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    const double excess = std::log(hyperparameters.length[axis] / usual_length(context.cell, axis));
    sum += excess;
    squares += square(excess);
  }
  const double mean = sum / context.cell.dimension;
  // Under noise, lengths that are too long hide a region for good, so the prior leans shorter.
  return -(kLengthPenalty * square(mean + (hyperparameters.flip > 0 ? 0.5 : 0))) -
         (kUnevennessPenalty * (squares - (sum * mean))) - noise_penalty(hyperparameters, context) -
         (hyperparameters.smoothness == 0 ? kRoughestPenalty : 0);
}

Hyperparameters propose(const LatentField& field, std::span<const Example> examples,
                        const FitContext& context) {
  Random& random = context.random;
  const int dimension = context.cell.dimension;
  const double draw = random.normal();
  const double step = std::copysign(0.15, draw) + (0.6 * draw);
  if (context.noise.possible && random.uniform() < 0.27) {
    return vary_noise(field, examples, step, context);
  }

  Hyperparameters hyperparameters = field.hyperparameters();
  const double move = random.uniform();
  if (move < 0.25 || (move >= 0.65 && dimension == 1)) {
    stretch(hyperparameters, step);
  } else if (move < (hyperparameters.flip > 0 ? 0.48 : 0.58)) {
    const int before = hyperparameters.smoothness;
    hyperparameters.smoothness =
        (before + 1 + static_cast<int>(random.below(3))) % (Hyperparameters::kSmoothest + 1);
    if (hyperparameters.smoothness == 0 && before > 1) hyperparameters.smoothness = 1;
    // A rougher field needs longer lengths to draw the same boundary.
    stretch(hyperparameters,
            (0.25 * (before - hyperparameters.smoothness)) + (0.35 * random.normal()));
  } else if (move < 0.65) {
    // A supple hyperparameters with ordinary noise: a way back from one that no longer fits, or
    // that has put a whole region down to flips.
    const double flip = hyperparameters.flip;
    hyperparameters = initial_hyperparameters(context);
    hyperparameters.flip = std::min(flip, kUsualFlip);
    hyperparameters.smoothness = flip > 0 ? Hyperparameters::kSmoothest : 1;
    stretch(hyperparameters, -0.6 - (0.8 * std::abs(random.normal())));
  } else if (move < (dimension > 2 ? 0.85 : 0.7)) {
    hyperparameters.length = slope_lengths(field, examples, context);
  } else {
    stretch(hyperparameters, -step / (2 * dimension));
    hyperparameters.length[random.below(dimension)] *= std::exp(step);
  }
  return hyperparameters;
}

}  // namespace s2learn
