#include "s2learn/box/shape_search.h"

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

void stretch(Shape& shape, double log_factor) {
  for (double& length : shape.length) length *= std::exp(log_factor);
}

double noise_penalty(const Shape& shape, const FitContext& context) {
  double penalty = shape.blur > 0 ? kBlurPenalty : 0;
  if (context.noise.stated >= 0) return penalty;
  if (context.noise.proven && !shape.noisy()) penalty += kNoNoisePenalty;
  if (!context.noise.proven && shape.noisy()) {
    penalty += kUnprovenNoisePenalty * (1 + (2 * context.noise.checks_passed));
  }
  if (context.typical_flip > 0) {
    return penalty +
           (kFlipDriftPenalty * square(std::log((shape.flip + 0.01) / context.typical_flip)));
  }
  // With few answers, "one class and many flips" would explain anything.
  penalty += kHighFlipPenalty * std::max(shape.flip - 0.2, 0.0);
  return penalty + (shape.flip > 0 ? square(std::log(shape.flip / kUsualFlip)) : 0);
}

// Lengths moved towards those along which the fitted f changes equally, keeping their product.
// This finds the axes that matter far sooner than trying them one by one.
Point slope_lengths(const LatentField& field, std::span<const Example> examples,
                    const FitContext& context) {
  const int dimension = context.cell.dimension;
  Point lengths = field.shape().length;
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

Shape vary_noise(const LatentField& field, std::span<const Example> examples, double step,
                 const FitContext& context) {
  Random& random = context.random;
  Shape shape = field.shape();
  const auto scaled_or_dropped = [&](double value) {
    return random.uniform() < 0.2 ? 0 : value * std::exp(0.8 * step);
  };
  if (context.noise.stated >= 0 || random.uniform() < 0.5) {
    // Blur starts to matter at the deviation that f has among the examples. It can be far larger,
    // if the fit has narrowed onto chance runs of answers.
    const Point& x = examples[random.below(examples.size())].x;
    const double least = std::sqrt(field.belief(x).variance);
    const double fresh = least * std::pow(std::max(0.1 / least, 2.0), std::sqrt(random.uniform()));
    shape.blur = shape.blur == 0 || random.uniform() < 0.3 ? fresh : scaled_or_dropped(shape.blur);
    if (random.uniform() < 0.7) shape.flip *= random.uniform() < 0.6 ? 0 : 0.5;
  } else if (shape.flip > 0) {
    shape.flip = scaled_or_dropped(shape.flip);
  } else {
    // A fit without flips has bent itself round them, so its shape is a poor guide.
    if (random.uniform() < 0.7) shape = first_shape(context);
    shape.flip = 0.1 * std::exp(0.5 * random.normal());
  }
  return shape;
}

}  // namespace

Shape first_shape(const FitContext& context) {
  Shape shape;
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    shape.length[axis] = usual_length(context.cell, axis);
  }
  shape.flip = context.typical_flip > 0 ? context.typical_flip
               : context.noise.proven   ? kUsualFlip
                                        : 0;
  return shape;
}

Shape constrained(Shape shape, const FitContext& context) {
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    const double usual = usual_length(context.cell, axis);
    shape.length[axis] = std::clamp(shape.length[axis], usual / 150, usual * 35);
  }
  shape.flip = shape.flip < 0.005 ? 0 : std::min(shape.flip, 0.42);
  shape.blur = shape.blur < 1e-5 ? 0 : std::min(shape.blur, 1.0);
  if (context.noise.stated >= 0) shape.flip = context.noise.stated;
  if (!context.noise.possible) shape.flip = shape.blur = 0;
  return shape;
}

double log_prior(const Shape& shape, const FitContext& context) {
  double sum = 0;
  double squares = 0;
  for (int axis = 0; axis < context.cell.dimension; ++axis) {
    const double excess = std::log(shape.length[axis] / usual_length(context.cell, axis));
    sum += excess;
    squares += square(excess);
  }
  const double mean = sum / context.cell.dimension;
  // Under noise, lengths that are too long hide a region for good, so the prior leans shorter.
  return -(kLengthPenalty * square(mean + (shape.flip > 0 ? 0.5 : 0))) -
         (kUnevennessPenalty * (squares - (sum * mean))) - noise_penalty(shape, context) -
         (shape.smoothness == 0 ? kRoughestPenalty : 0);
}

Shape propose(const LatentField& field, std::span<const Example> examples,
              const FitContext& context) {
  Random& random = context.random;
  const int dimension = context.cell.dimension;
  const double draw = random.normal();
  const double step = std::copysign(0.15, draw) + (0.6 * draw);
  if (context.noise.possible && random.uniform() < 0.27) {
    return vary_noise(field, examples, step, context);
  }

  Shape shape = field.shape();
  const double move = random.uniform();
  if (move < 0.25 || (move >= 0.65 && dimension == 1)) {
    stretch(shape, step);
  } else if (move < (shape.flip > 0 ? 0.48 : 0.58)) {
    const int before = shape.smoothness;
    shape.smoothness = (before + 1 + static_cast<int>(random.below(3))) % (Shape::kSmoothest + 1);
    if (shape.smoothness == 0 && before > 1) shape.smoothness = 1;
    // A rougher field needs longer lengths to draw the same boundary.
    stretch(shape, (0.25 * (before - shape.smoothness)) + (0.35 * random.normal()));
  } else if (move < 0.65) {
    // A supple shape with ordinary noise: a way back from one that no longer fits, or that has put
    // a whole region down to flips.
    const double flip = shape.flip;
    shape = first_shape(context);
    shape.flip = std::min(flip, kUsualFlip);
    shape.smoothness = flip > 0 ? Shape::kSmoothest : 1;
    stretch(shape, -0.6 - (0.8 * std::abs(random.normal())));
  } else if (move < (dimension > 2 ? 0.85 : 0.7)) {
    shape.length = slope_lengths(field, examples, context);
  } else {
    stretch(shape, -step / (2 * dimension));
    shape.length[random.below(dimension)] *= std::exp(step);
  }
  return shape;
}

}  // namespace s2learn
