#pragma once

#include <algorithm>

namespace s2learn {

// Variances of the latent field f below this are rounding.
inline constexpr double kVarianceFloor = 1e-13;

// A Gaussian belief about f at one point.
struct Belief {
  double mean;
  double variance;
};

// What expectation propagation needs of a likelihood: the moments of the tilted distribution, which
// is the cavity times the likelihood, and whose integral is Z.
struct TiltedMoments {
  double log_normaliser;  // log Z
  double slope;           // d log Z / d mean: the mean moves by this times the cavity's variance
  double narrowing;       // the share of the cavity's variance that goes; negative for an outlier
  double agreement;       // the cavity's chance that f is on the answer's side
};

// An answer y = ±1 that tells of the sign of f:
//
//   P(+1 | f) = floor + (1 − flip − floor)·Φ((f + offset) / blur).
//
// The floor is the flip rate, unless guessing makes it higher. The offset is 0, unless f = 0 is to
// be where that chance has a level other than ½.
struct SignLikelihood {
  double flip = 0;
  double blur = 0;
  double guess = 0;
  double offset = 0;
  double measured = 0;  // the share of answers that give f itself, with the blur as its noise

  [[nodiscard]] double floor() const { return std::max(flip, guess); }
  [[nodiscard]] double noise_variance() const { return blur * blur; }

  // The chance of the answer y.
  [[nodiscard]] double chance(double y, const Belief& belief) const;

  // `residual` is variance of f that the cavity leaves out, and is treated as noise.
  [[nodiscard]] TiltedMoments tilted_moments(double y, const Belief& cavity, double residual) const;

  // The share of f's variance at a point that an answer there would remove, on average.
  [[nodiscard]] double informativeness(const Belief& belief) const;
};

}  // namespace s2learn
