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
    : parameters_(parameters), stated_(stated), likely_(stated > 0) {}

bool NoiseInference::observe_answer(double distance, bool agrees) {
  if (distance >= check_radius() || errors_vary_) return false;
  if (agrees) {
    ++checks_passed_;
  } else {
    // Against several checks passed, one failure may be a pair that straddles the boundary.
    errors_vary_ = checks_passed_ < parameters_.telling_checks || distance == 0 || likely_;
    checks_passed_ = 0;
  }
  return errors_vary_ && !stated() && conclude(true);
}

bool NoiseInference::observe_evidence(double specks, double rival) {
  const double enough = parameters_.convincing_evidence;
  return in_doubt() && conclude(rival > enough || specks + rival > (likely_ ? enough / 2 : enough));
}

bool NoiseInference::conclude(bool likely) {
  if (likely == likely_) return false;
  likely_ = likely;
  typical_flip_ = 0;
  return true;
}

bool NoiseInference::repeats_are_useful() const {
  if (level_) return true;
  const double agreement = 1 - (2 * stated_ * (1 - stated_));
  return stated_ > 0 && (errors_vary_ ||
                         std::pow(agreement, checks_passed_) > parameters_.min_chance_of_agreement);
}

void NoiseInference::observe_fit(const Hyperparameters& fitted) {
  const double flip = fitted.flip + parameters_.flip_offset;
  const double weight = parameters_.typical_flip_weight;
  typical_flip_ = typical_flip_ == 0 ? flip : ((1 - weight) * typical_flip_) + (weight * flip);
}

double NoiseInference::initial_flip() const {
  if (level_) return 0;
  if (typical_flip_ > 0) return typical_flip_;
  return likely_ ? parameters_.usual_flip : 0;
}

Hyperparameters NoiseInference::constrained(Hyperparameters hyperparameters) const {
  if (stated()) hyperparameters.flip = stated_;
  if (!possible()) hyperparameters.flip = hyperparameters.blur = 0;
  return hyperparameters;
}

double NoiseInference::penalty(const Hyperparameters& hyperparameters) const {
  const NoiseParameters& p = parameters_;
  const double flip = hyperparameters.flip;
  double sum = hyperparameters.blur > 0 ? p.blur_penalty : 0;
  if (stated()) return sum;
  if (likely_ && !hyperparameters.noisy()) sum += p.exact_fit_penalty;
  if (!likely_ && hyperparameters.noisy()) {
    const int checks = std::min(checks_passed_, p.telling_checks);
    sum += p.unproven_noise_penalty * (1 + (p.penalty_growth_per_check * checks));
    sum += p.penalty_per_log_pairs * std::log(pairs_);
  }
  if (typical_flip_ > 0) {
    return sum + (p.flip_drift_penalty * squared_log((flip + p.flip_offset) / typical_flip_));
  }
  sum += p.high_flip_penalty * std::max(flip - p.high_flip, 0.0);
  return sum + (flip > 0 ? p.unusual_flip_penalty * squared_log(flip / p.usual_flip) : 0);
}

double NoiseInference::min_effort(double usual) const {
  return in_doubt() && !likely_ && checks_passed_ == 0 ? parameters_.min_effort_unchecked : usual;
}

bool NoiseInference::wants_checks(double gain) const {
  return in_doubt() && gain >= parameters_.min_gain_for_checks;
}

bool NoiseInference::check_is_due(const Hyperparameters& fitted, std::size_t answers) const {
  if (fitted.noisy() && checks_passed_ < parameters_.telling_checks) return true;
  const double doublings = std::log2(answers / parameters_.answers_before_checks);
  return checks_passed_ < parameters_.checks_per_doubling * doublings;
}

}  // namespace s2learn
