#include "s2learn/box/pair_classifier.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace s2learn {

namespace {
constexpr double kTrialsPerEFold = 60;  // of the number of examples, at full effort
constexpr double kUnexpected = 0.03;    // an answer less likely than this calls for new plans
constexpr double kSurprising = 0.003;   // and this, for new hyperparameters
}  // namespace

PairClassifier::PairClassifier(std::vector<Example> examples, const Hyperparameters& start,
                               int trials, const FitContext& context)
    : examples_(std::move(examples)), field_(fit(start, context)) {
  tune(trials, context);
  // Doing worse than a coin means that the hyperparameters cannot fit these examples at all.
  const auto hopeless = [&] {
    return field_.has_diverged(examples_) || field_.leave_one_out() < -0.75 * std::ssize(examples_);
  };
  for (int round = 0; round < 4 && hopeless(); ++round) tune(3, context);
}

bool PairClassifier::add(const Example& example, const FitContext& context) {
  examples_.push_back(example);
  const double chance = field_.add(examples_);
  refit_if_diverged(context);
  // The best hyperparameters drifts as the examples multiply, and can jump after a surprise.
  // Noise has more to tune, and makes each trial less decisive.
  const double effort = std::min(context.effort * (field_.hyperparameters().noisy() ? 3 : 1), 1.0);
  trials_due_ += effort * kTrialsPerEFold / (std::ssize(examples_) + 10.0);
  if (chance < kSurprising)
    trials_due_ += std::max(context.effort, 0.15) * std::min(-0.5 * std::log(chance), 8.0);
  if (trials_due_ >= 2) {
    const int trials = static_cast<int>(trials_due_);
    trials_due_ -= trials;
    field_.refine(examples_);
    refit_if_diverged(context);
    tune(trials, context);
  }
  return chance < kUnexpected;
}

void PairClassifier::refit_for_noise(const FitContext& context) {
  if (field_.hyperparameters().noisy() == context.noise.proven) return;
  Hyperparameters hyperparameters = field_.hyperparameters();
  hyperparameters.flip = initial_hyperparameters(context).flip;
  *this = PairClassifier(std::move(examples_), hyperparameters, 8, context);
}

LatentField PairClassifier::fit(const Hyperparameters& hyperparameters,
                                const FitContext& context) const {
  return {constrained(hyperparameters, context), context.cell.dimension, examples_,
          context.max_rank};
}

void PairClassifier::refit_if_diverged(const FitContext& context) {
  if (field_.has_diverged(examples_)) field_ = fit(field_.hyperparameters(), context);
}

// Evidence is the right score when the examples were placed by this very model. A smaller cell
// inherits examples that a larger one placed on the boundary. A smooth field must then pay to
// explain how they got there, while a rough one calls them coin flips, so evidence favours the
// rough. Leave-one-out has no such bias, but is overconfident where examples are few.
double PairClassifier::score(const LatentField& field, const FitContext& context) const {
  if (field.has_diverged(examples_)) return -std::numeric_limits<double>::infinity();
  const double weight =
      (context.cell.volume() < 1 ? 0.7 : 0.25) - (context.noise.proven ? 0.25 : 0);
  return ((1 - weight) * field.evidence()) + (weight * field.leave_one_out()) +
         log_prior(field.hyperparameters(), context);
}

void PairClassifier::tune(int trials, const FitContext& context) {
  for (; trials > 0; --trials) {
    LatentField rival = fit(propose(field_, examples_, context), context);
    // The bias grows without limit as the boundary gets finer, so leave-one-out also has a veto.
    const bool vetoed = context.cell.volume() < 1 && !field_.has_diverged(examples_) &&
                        rival.leave_one_out() < (1.3 * field_.leave_one_out()) - 2;
    if (!vetoed && score(rival, context) > score(field_, context)) field_ = std::move(rival);
  }
}

}  // namespace s2learn
