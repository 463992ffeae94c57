#include "s2learn/box/likelihood.h"

#include <algorithm>
#include <cmath>

#include "s2learn/common/normal.h"

namespace s2learn {

namespace {

// log Z as a function of z = y·mean / deviation.
struct LogNormaliser {
  double value;
  double slope;      // d log Z / dz
  double curvature;  // −d² log Z / dz²
};

LogNormaliser log_normaliser(double z, double flip) {
  if (flip == 0 && z < -20) {  // Φ would underflow, so use its asymptote; 0.92 is log √(2π)
    return {(-0.5 * z * z) - std::log(-z) - 0.92, -z - (1 / z), 1 - (1 / (z * z))};
  }
  const double normaliser = flip + ((1 - (2 * flip)) * normal_cdf(z));
  const double slope = (1 - (2 * flip)) * normal_density(z) / normaliser;
  return {std::log(normaliser), slope, slope * (slope + z)};
}

}  // namespace

double SignLikelihood::chance(double y, const Belief& belief) const {
  const double z = y * belief.mean / std::sqrt(belief.variance + noise_variance());
  return std::exp(log_normaliser(z, flip).value);
}

TiltedMoments SignLikelihood::tilted_moments(double y, const Belief& cavity,
                                             double residual) const {
  const double spread = cavity.variance + residual + kVarianceFloor + noise_variance();
  const double z = y * cavity.mean / std::sqrt(spread);
  const auto [value, slope, curvature] = log_normaliser(z, flip);
  return {value, y * slope / std::sqrt(spread), curvature * cavity.variance / spread,
          normal_cdf(z)};
}

double SignLikelihood::informativeness(const Belief& belief) const {
  constexpr double kCertain = 8;  // deviations, beyond which Φ rounds to 1
  const double spread = belief.variance + (10 * kVarianceFloor) + noise_variance();
  const double z = std::min(std::abs(belief.mean) / std::sqrt(spread), kCertain);
  const double contrast = 1 - (2 * flip);
  const double surprise = flip + (contrast * normal_cdf(-z));
  const double slope = contrast * normal_density(z);
  return slope * slope / (surprise * (1 - surprise)) * belief.variance / spread;
}

}  // namespace s2learn
