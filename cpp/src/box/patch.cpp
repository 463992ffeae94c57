#include "s2learn/box/patch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "s2learn/common/normal.h"

namespace s2learn {

Patch::Patch(std::vector<Answer> answers, const Patch& predecessor, const FitContext& context)
    : answers_(std::move(answers)) {
  const SearchParameters& p = context.parameters.search;
  const int trials =
      static_cast<int>(std::max(p.min_new_patch_trials, p.new_patch_trials * context.effort));
  for (const Answer& answer : answers_) {
    if (std::ranges::find(classes_, answer.label) == classes_.end()) {
      add_class(answer.label, &predecessor, trials, context);
    }
  }
}

void Patch::add_class(Label label, const Patch* predecessor, int trials,
                      const FitContext& context) {
  const int cold_trials = context.parameters.search.cold_start_factor * trials;
  for (const Label other : classes_) {
    std::vector<Example> examples;
    for (const auto& [x, told] : answers_) {
      if (told == label || told == other) examples.push_back({x, told == label ? 1.0 : -1.0});
    }
    const Hyperparameters* inherited =
        predecessor != nullptr ? predecessor->hyperparameters_for(label, other) : nullptr;
    classifiers_.emplace_back(std::move(examples),
                              inherited != nullptr ? *inherited : initial_hyperparameters(context),
                              inherited != nullptr ? trials : cold_trials, context);
  }
  classes_.push_back(label);
}

const Hyperparameters* Patch::hyperparameters_for(Label a, Label b) const {
  const auto first = std::ranges::find(classes_, a);
  const auto second = std::ranges::find(classes_, b);
  if (first == classes_.end() || second == classes_.end()) return nullptr;
  return &classifiers_[pair_index(first - classes_.begin(), second - classes_.begin())]
              .hyperparameters();
}

bool Patch::add(const Answer& answer, const FitContext& context) {
  answers_.push_back(answer);
  const int own = std::ranges::find(classes_, answer.label) - classes_.begin();
  if (own == std::ssize(classes_)) {
    add_class(answer.label, nullptr, context.parameters.search.new_class_trials, context);
    return true;
  }
  bool unexpected = false;
  for (int other = 0; other < std::ssize(classes_); ++other) {
    if (other == own) continue;
    const Example example{answer.x, own > other ? 1.0 : -1.0};
    unexpected = classifiers_[pair_index(own, other)].add(example, context) || unexpected;
  }
  return unexpected;
}

void Patch::refit_for_noise(const FitContext& context) {
  for (PairClassifier& classifier : classifiers_) classifier.refit_for_noise(context);
}

bool Patch::noisy() const {
  return std::ranges::any_of(classifiers_, [](const PairClassifier& classifier) {
    return classifier.hyperparameters().noisy();
  });
}

int Patch::winner(const Point& x) const {
  int best = 0;
  for (int rival = 1; rival < std::ssize(classes_); ++rival) {
    if (classifiers_[pair_index(rival, best)].field().mean(x) > 0) best = rival;
  }
  return best;
}

double Patch::lead(int a, int b, const Point& x, const DoubtParameters& parameters) const {
  const Belief belief = classifiers_[pair_index(a, b)].field().belief(x);
  const double z = (a > b ? belief.mean : -belief.mean) / std::sqrt(belief.variance);
  return z * (1 + (parameters.tail_thinning * z * z));
}

void Patch::write_chances(const Point& x, std::span<double> chances,
                          const DoubtParameters& parameters) const {
  const int best = winner(x);
  double total = 0;
  for (int other = 0; other < std::ssize(classes_); ++other) {
    // The winner stays the likeliest, even where three classifiers disagree in a circle.
    const double doubt =
        other == best ? 0.5 : normal_cdf(-std::max(lead(best, other, x, parameters), 1e-9));
    total += chances[classes_[other]] = doubt / (1 - doubt);
  }
  for (const Label label : classes_) chances[label] /= total;
}

}  // namespace s2learn
