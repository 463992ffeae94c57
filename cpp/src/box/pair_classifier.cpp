#include "s2learn/box/pair_classifier.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "s2learn/common/threads.h"

namespace s2learn {

PairClassifier::PairClassifier(std::vector<Example> examples, const Hyperparameters& start,
                               int trials, const FitContext& context)
    : examples_(std::move(examples)), field_(fit(start, context)) {
  const SearchParameters& p = context.parameters.search;
  try_rivals(trials, context);
  const auto hopeless = [&] {
    return has_diverged(context) ||
           field_.leave_one_out() < p.hopeless_score * std::ssize(examples_);
  };
  for (int round = 0; round < p.rescue_rounds && hopeless(); ++round) {
    try_rivals(p.trials_per_rescue, context);
  }
}

bool PairClassifier::learn(const Example& example, const FitContext& context) {
  const SearchParameters& p = context.parameters.search;
  examples_.push_back(example);
  const double chance = field_.add(examples_, context.parameters.fit);
  refit_if_diverged(context);
  earn_trials(chance, context);
  if (trials_due_ >= p.min_trials_at_once) {
    field_.refine(examples_, context.parameters.fit);
    refit_if_diverged(context);
  }
  return chance < p.unexpected_chance;
}

void PairClassifier::tune(const FitContext& context) {
  if (trials_due_ < context.parameters.search.min_trials_at_once) return;
  const int trials = static_cast<int>(trials_due_);
  trials_due_ -= trials;
  try_rivals(trials, context);
}

void PairClassifier::start_values(std::vector<Measurement> measurements,
                                  const ValueFit& predecessor, const FitContext& context) {
  values_ = ValueFit(std::move(measurements), predecessor, field_, context);
}

bool PairClassifier::measure(const Measurement& measurement, const FitContext& context) {
  return values_.add(measurement, field_, context);
}

// The best hyperparameters drift as the examples multiply, and can jump after a surprise.
void PairClassifier::earn_trials(double chance, const FitContext& context) {
  const SearchParameters& p = context.parameters.search;
  const double factor = hyperparameters().noisy() ? p.effort_factor_under_noise : 1;
  const double effort = std::min(context.effort * factor, 1.0);
  const double breadth =
      std::pow(std::max(context.cell.dimension / p.easy_dimension, 1.0), p.trials_exponent);
  trials_due_ += effort * breadth * p.trials_per_e_fold / (std::ssize(examples_) + p.trial_offset);
  if (chance < p.surprising_chance) {
    trials_due_ += std::max(context.effort, p.min_surprise_effort) *
                   std::min(-p.trials_per_nat * std::log(chance), p.max_surprise_trials);
  }
}

void PairClassifier::refit_for_noise(const FitContext& context) {
  if (!context.noise.calls_for_refit(hyperparameters())) return;
  Hyperparameters start = hyperparameters();
  start.flip = context.noise.initial_flip();
  if (!context.noise.likely()) start.blur = 0;
  const int trials = context.parameters.search.noise_change_trials;
  PairClassifier fresh(std::move(examples_), start, trials, context);
  fresh.values_ = std::move(values_);
  *this = std::move(fresh);
}

double PairClassifier::agreement(const Example& example) const {
  if (values_.trusted()) return SignLikelihood{}.chance(example.y, field().belief(example.x));
  const auto found = std::ranges::find(examples_, example);
  if (found != examples_.end()) return field_.agreement(found - examples_.begin());
  return SignLikelihood{}.chance(example.y, field_.belief(example.x));
}

double PairClassifier::error_rate(const Point& x) const {
  const auto [mean, variance] = field().belief(x);
  return field().likelihood().chance(-1, {std::sqrt((mean * mean) + variance), kVarianceFloor});
}

LatentField PairClassifier::fit(const Hyperparameters& wanted, const FitContext& context) const {
  return {constrained(wanted, context), context.cell.metric(), examples_, context.parameters.fit};
}

bool PairClassifier::has_diverged(const FitContext& context) const {
  return field_.has_diverged(examples_, context.parameters.fit);
}

void PairClassifier::refit_if_diverged(const FitContext& context) {
  if (has_diverged(context)) field_ = fit(hyperparameters(), context);
}

// Evidence is the right score when the examples were placed by this very model. A smaller cell
// inherits examples that a larger one placed on the boundary. A smooth field must then pay to
// explain how they got there, while a rough one calls them coin flips, so evidence favours the
// rough. Leave-one-out has no such bias, but is overconfident where examples are few.
double PairClassifier::score(const LatentField& field, const FitContext& context) const {
  if (field.has_diverged(examples_, context.parameters.fit)) {
    return -std::numeric_limits<double>::infinity();
  }
  const SearchParameters& p = context.parameters.search;
  double weight =
      context.cell.volume() < 1 ? p.leave_one_out_weight_in_cell : p.leave_one_out_weight_in_cube;
  if (context.noise.likely()) weight -= p.leave_one_out_discount_under_noise;
  return ((1 - weight) * field.evidence()) + (weight * field.leave_one_out()) +
         log_prior(field.hyperparameters(), context);
}

void PairClassifier::consider(LatentField rival, const FitContext& context) {
  const SearchParameters& p = context.parameters.search;
  const bool vetoed =
      context.cell.volume() < 1 && !has_diverged(context) &&
      rival.leave_one_out() < (p.veto_factor * field_.leave_one_out()) - p.veto_slack;
  if (!vetoed && score(rival, context) > score(field_, context)) field_ = std::move(rival);
}

void PairClassifier::try_together(std::span<const Hyperparameters> wanted,
                                  const FitContext& context) {
  std::vector<LatentField> rivals(wanted.size());
  in_parallel(std::ssize(wanted), [&](Index i) { rivals[i] = fit(wanted[i], context); });
  for (LatentField& rival : rivals) consider(std::move(rival), context);
}

void PairClassifier::try_rivals(int trials, const FitContext& context) {
  const int abreast = context.parameters.search.trials_abreast;
  for (; trials > 0; trials -= abreast) {
    std::vector<Hyperparameters> wanted(std::min(trials, abreast));
    for (Hyperparameters& rival : wanted) rival = propose(field_, examples_, context);
    try_together(wanted, context);
  }
}

void PairClassifier::try_island(double radius, const FitContext& context) {
  const IslandParameters& p = context.parameters.island;
  const double flip = std::min(hyperparameters().flip, context.parameters.noise.usual_flip);
  std::vector<Hyperparameters> wanted;
  for (int trial = 0; trial < p.length_trials; ++trial) {
    Hyperparameters rival{
        .length = hyperparameters().length, .flip = flip, .guess = hyperparameters().guess};
    for (int axis = 0; axis < context.cell.dimension; ++axis) {
      if (!context.cell.options[axis])
        rival.length[axis] = std::ldexp(p.length_in_radii * radius, trial);
    }
    wanted.push_back(rival);
  }
  try_together(wanted, context);
}

}  // namespace s2learn
