#include "s2learn/box/level.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "s2learn/common/normal.h"
#include "s2learn/common/types.h"

namespace s2learn {

namespace {

constexpr std::array kFloors{0.0, 1.0 / 2, 1.0 / 3, 1.0 / 4};  // of forced choices
constexpr double kClearance = 0.85;                            // the highest floor, over the level

double normal_quantile(double chance) {
  double low = -10;
  double high = 10;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (normal_cdf(middle) < chance ? low : high) = middle;
  }
  return low;
}

}  // namespace

Level::Level(double level, const LevelParameters& parameters)
    : level_(level), parameters_(parameters) {
  require(level > 0 && level < 1, "the level must be between 0 and 1");
}

Hyperparameters Level::constrained(Hyperparameters hyperparameters) const {
  const LevelParameters& p = parameters_;
  auto& [smoothness, length, flip, blur, guess, offset, measured] = hyperparameters;
  blur = blur > 0 ? std::clamp(blur, p.min_level_blur, p.max_level_blur) : p.usual_blur;
  flip = std::min(flip, std::min(level_, 1 - level_) / 2);
  if (guess > kClearance * level_) guess = 0;
  const double floor = hyperparameters.likelihood().floor();
  offset = blur * normal_quantile((level_ - floor) / (1 - flip - floor));
  return hyperparameters;
}

double Level::penalty(const Hyperparameters& hyperparameters) const {
  const LevelParameters& p = parameters_;
  const double blur = std::log(hyperparameters.blur / p.usual_blur);
  const bool two_choices = hyperparameters.guess == kFloors[1] && level_ <= p.max_two_choice_level;
  return (p.level_blur_penalty * blur * blur) + (hyperparameters.flip > 0 ? p.lapse_penalty : 0) +
         (p.rough_penalty * (Hyperparameters::kSmoothest - hyperparameters.smoothness)) -
         (two_choices ? p.two_choice_bonus : 0);
}

Hyperparameters Level::varied(Hyperparameters hyperparameters, double step, Random& random) const {
  const LevelParameters& p = parameters_;
  const double move = random.uniform();
  if (move < p.floor_move && kFloors.back() <= kClearance * level_) {
    // None and a half are by far the commonest.
    const bool common = random.uniform() < 0.7;
    hyperparameters.guess =
        common ? kFloors[hyperparameters.guess == 0 ? 1 : 0] : kFloors[2 + random.below(2)];
  } else if (move > 1 - p.lapse_move) {
    const double lapse = hyperparameters.flip;
    hyperparameters.flip = lapse == 0             ? p.usual_lapse * std::exp(step)
                           : random.below(3) == 0 ? 0
                                                  : lapse * std::exp(step);
  } else {
    hyperparameters.blur *= std::exp(step);
  }
  return hyperparameters;
}

Hyperparameters Level::restarted(Hyperparameters fresh, const Hyperparameters& present,
                                 Random& random) const {
  fresh.smoothness = Hyperparameters::kSmoothest;
  if (random.uniform() < parameters_.keep_floor_chance) fresh.guess = present.guess;
  return fresh;
}

BoxParameters Level::adapted(BoxParameters parameters) const {
  parameters.tree.roomy_factor = parameters_.level_roomy_factor;
  parameters.exploring.gain_share = parameters_.level_gain_share;
  parameters.exploring.min_share = parameters_.level_min_share;
  parameters.exploring.max_empty_volume = parameters_.level_max_empty_volume;
  parameters.doubt.tail_thinning = parameters_.level_tail_thinning;
  parameters.proposal.smoothness_below = parameters_.level_smoothness_below;
  parameters.proposal.smoothness_below_under_flips = parameters_.level_smoothness_below;
  parameters.search.leave_one_out_weight_in_cube = parameters_.level_leave_one_out_weight_in_cube;
  parameters.search.trials_per_e_fold = parameters_.level_trials_per_e_fold;
  parameters.prior.unevenness_penalty = parameters_.level_unevenness_penalty;
  // Dissent is no surprise, and no probe is needed to show that there is a blur.
  parameters.exploring.latest_answers = parameters.exploring.other_answers = 0;
  parameters.acquisition.probe_share = 0;
  return parameters;
}

}  // namespace s2learn
