#include "s2learn/box/likelihood.h"

#include <algorithm>
#include <cmath>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

// Z as a function of z = y·mean / deviation.
struct Normaliser {
  double log;
  double slope;      // d log Z / dz
  double curvature;  // −d² log Z / dz²
  double agreement;  // Φ(z)
};

// Z = least + contrast·Φ(z)
Normaliser normaliser(double z, double least, double contrast) {
  if (least == 0 && z < -20) {  // Φ would underflow, so use its asymptote; 0.92 is log √(2π)
    return {(-0.5 * z * z) - std::log(-z) - 0.92, -z - (1 / z), 1 - (1 / (z * z)), 0};
  }
  const double agreement = normal_cdf(z);
  const double value = least + (contrast * agreement);
  const double slope = contrast * normal_density(z) / value;
  return {std::log(value), slope, slope * (slope + z), agreement};
}

}  // namespace

double SignLikelihood::chance(double y, const Belief& belief) const {
  const double z = y * (belief.mean + offset) / std::sqrt(belief.variance + noise_variance());
  return std::exp(normaliser(z, y > 0 ? floor() : flip, 1 - flip - floor()).log);
}

TiltedMoments SignLikelihood::tilted_moments(double y, const Belief& cavity,
                                             double residual) const {
  const double spread = cavity.variance + residual + kVarianceFloor + noise_variance();
  const double scale = y / std::sqrt(spread);
  const auto [log, slope, curvature, agreement] =
      normaliser(scale * (cavity.mean + offset), y > 0 ? floor() : flip, 1 - flip - floor());
  return {log, scale * slope, curvature * cavity.variance * scale * scale, agreement};
}

double SignLikelihood::informativeness(const Belief& belief) const {
  constexpr double kCertain = 8;  // deviations, beyond which Φ rounds to 1
  const double spread = belief.variance + (10 * kVarianceFloor) + noise_variance();
  const double z = std::clamp((belief.mean + offset) / std::sqrt(spread), -kCertain, kCertain);
  const double contrast = 1 - flip - floor();
  const double surprise = (z > 0 ? flip : floor()) + (contrast * normal_cdf(-std::abs(z)));
  const double slope = contrast * normal_density(z);
  const double of_sign = slope * slope / (surprise * (1 - surprise));
  return (of_sign + (measured * (1 - of_sign))) * belief.variance / spread;
}

}  // namespace s2learn
