#include "s2learn/box/noise.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

namespace {

double squared_log(double ratio) {
  const double log = std::log(ratio);
  return log * log;
}

}  // namespace

NoiseInference::NoiseInference(double stated, const NoiseParameters& parameters)
    : parameters_(parameters), stated_(stated), possible_(stated != 0), proven_(stated > 0) {}

bool NoiseInference::observe_answer(double distance, bool agrees) {
  if (!undecided() || distance >= check_radius()) return false;
  if (agrees) {
    ++checks_passed_;
  } else {
    // Against several checks passed, one failure may be a pair that straddles the boundary.
    proven_ = possible_ || distance == 0;
    checks_passed_ = 0;
  }
  possible_ = checks_passed_ < parameters_.checks_to_trust;
  typical_flip_ = 0;
  return true;
}

void NoiseInference::observe_fit(const Hyperparameters& fitted) {
  const double flip = fitted.flip + parameters_.flip_offset;
  const double weight = parameters_.typical_flip_weight;
  typical_flip_ = typical_flip_ == 0 ? flip : ((1 - weight) * typical_flip_) + (weight * flip);
}

double NoiseInference::initial_flip() const {
  if (typical_flip_ > 0) return typical_flip_;
  return proven_ ? parameters_.usual_flip : 0;
}

Hyperparameters NoiseInference::constrained(Hyperparameters hyperparameters) const {
  if (stated()) hyperparameters.flip = stated_;
  if (!possible_) hyperparameters.flip = hyperparameters.blur = 0;
  return hyperparameters;
}

double NoiseInference::penalty(const Hyperparameters& hyperparameters) const {
  const NoiseParameters& p = parameters_;
  const double flip = hyperparameters.flip;
  double sum = hyperparameters.blur > 0 ? p.blur_penalty : 0;
  if (stated()) return sum;
  if (proven_ && !hyperparameters.noisy()) sum += p.exact_fit_penalty;
  if (!proven_ && hyperparameters.noisy()) {
    sum += p.unproven_noise_penalty * (1 + (p.penalty_growth_per_check * checks_passed_));
  }
  if (typical_flip_ > 0) {
    return sum + (p.flip_drift_penalty * squared_log((flip + p.flip_offset) / typical_flip_));
  }
  sum += p.high_flip_penalty * std::max(flip - p.high_flip, 0.0);
  return sum + (flip > 0 ? p.unusual_flip_penalty * squared_log(flip / p.usual_flip) : 0);
}

double NoiseInference::min_effort(double usual) const {
  return undecided() && checks_passed_ == 0 ? parameters_.min_effort_unchecked : usual;
}

bool NoiseInference::wants_checks(double gain) const {
  return undecided() && gain >= parameters_.min_gain_for_checks;
}

bool NoiseInference::check_is_due(const Hyperparameters& fitted, std::size_t answers) const {
  if (fitted.noisy()) return true;
  const double doublings = std::log2(answers / parameters_.answers_before_checks);
  return checks_passed_ < parameters_.checks_per_doubling * doublings;
}

}  // namespace s2learn
