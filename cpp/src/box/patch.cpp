#include "s2learn/box/patch.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "s2learn/common/normal.h"
#include "s2learn/common/threads.h"

namespace s2learn {

Patch::Patch(std::vector<Answer> answers, const Patch& predecessor, const FitContext& context)
    : answers_(std::move(answers)) {
  const SearchParameters& p = context.parameters.search;
  const int trials =
      static_cast<int>(std::max(p.min_new_patch_trials, p.new_patch_trials * context.effort));
  if (has_limits()) start_limits(predecessor, trials, context);
  for (const Answer& answer : answers_) {
    if (std::ranges::find(classes_, answer.label) == classes_.end()) {
      add_class(answer.label, &predecessor, trials, context);
    }
  }
}

void Patch::start_limits(const Patch& predecessor, int trials, const FitContext& context) {
  classes_ = {0, 1};
  const ValueFit none;
  for (std::size_t limit = 0; limit < answers_[0].margins.size(); ++limit) {
    std::vector<Example> examples;
    std::vector<Measurement> measurements;
    for (const auto& [x, label, margins] : answers_) {
      examples.push_back({x, margins[limit] > 0 ? 1.0 : -1.0});
      measurements.push_back({x, margins[limit]});
    }
    const PairClassifier* before =
        predecessor.has_limits() ? &predecessor.classifiers_[limit] : nullptr;
    classifiers_.emplace_back(
        std::move(examples),
        before != nullptr ? before->hyperparameters() : initial_hyperparameters(context), trials,
        context);
    classifiers_.back().start_values(std::move(measurements),
                                     before != nullptr ? before->values() : none, context);
  }
}

// Calls visit(classifier, example, rival class) for each classifier that an answer bears on.
template <class Visit>
void Patch::for_each_example(const Answer& answer, const Visit& visit) const {
  const int own = class_of(answer.label);
  for (int limit = 0; has_limits() && limit < std::ssize(answer.margins); ++limit) {
    visit(limit, Example{answer.x, answer.margins[limit] > 0 ? 1.0 : -1.0}, 1 - own);
  }
  for (int other = 0; !has_limits() && other < std::ssize(classes_); ++other) {
    if (other != own)
      visit(pair_index(own, other), Example{answer.x, own > other ? 1.0 : -1.0}, other);
  }
}

void Patch::add_class(Label label, const Patch* predecessor, int trials,
                      const FitContext& context) {
  const int cold_trials = context.parameters.search.cold_start_factor * trials;
  for (const Label other : classes_) {
    std::vector<Example> examples;
    for (const auto& [x, told, margins] : answers_) {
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

bool Patch::learn(const Answer& answer, const FitContext& context) {
  if (answers_.empty()) classes_.clear();
  answers_.push_back(answer);
  if (class_of(answer.label) == std::ssize(classes_)) return true;
  std::vector<std::pair<int, Example>> lessons;
  for_each_example(answer, [&](int index, const Example& example, int) {
    lessons.emplace_back(index, example);
  });
  std::atomic<bool> unexpected = false;
  in_parallel(std::ssize(lessons), [&](Index i) {
    if (classifiers_[lessons[i].first].learn(lessons[i].second, context)) unexpected = true;
  });
  return unexpected;
}

bool Patch::tune(const FitContext& context) {
  const Answer& answer = answers_.back();
  const int trials = context.parameters.search.new_class_trials;
  if (has_limits() && classes_.empty()) {
    start_limits({}, trials, context);
    return true;
  }
  if (class_of(answer.label) == std::ssize(classes_)) {
    add_class(answer.label, nullptr, trials, context);
    return true;
  }
  bool unexpected = false;
  for_each_example(answer, [&](int index, const Example&, int) {
    PairClassifier& classifier = classifiers_[index];
    classifier.tune(context);
    if (has_limits() && classifier.measure({answer.x, answer.margins[index]}, context)) {
      unexpected = true;
    }
  });
  return unexpected;
}

void Patch::refit_for_noise(const FitContext& context) {
  for (PairClassifier& classifier : classifiers_) classifier.refit_for_noise(context);
}

void Patch::try_island(const Answer& dissent, double radius, const FitContext& context) {
  const int own = class_of(dissent.label);
  const int best = winner(dissent.x);
  if (own != best && own < std::ssize(classes_))
    classifiers_[deciding(own, best, dissent.x)].try_island(radius, context);
}

int Patch::class_of(Label label) const {
  return static_cast<int>(std::ranges::find(classes_, label) - classes_.begin());
}

double Patch::chance_of(const Answer& answer) const {
  const int own = class_of(answer.label);
  if (own == std::ssize(classes_)) return 0;
  double least = 1;
  for_each_example(answer, [&](int index, const Example& example, int) {
    const LatentField& field = classifiers_[index].field();
    const Belief sure{field.mean(answer.x), kVarianceFloor};
    least = std::min(least, field.likelihood().chance(example.y, sure));
  });
  return least;
}

Opinion Patch::second_opinion(const Answer& answer) const {
  constexpr double kLeastErrorRate = 1e-3;  // so that an exact fit still ranks its answers
  const int own = class_of(answer.label);
  if (own == std::ssize(classes_)) return {predict(answer.x), 1};
  Opinion opinion{answer.label, 0, 1};
  for_each_example(answer, [&](int index, const Example& example, int other) {
    const PairClassifier& classifier = classifiers_[index];
    const double right = classifier.agreement(example);
    const double rate = std::max(classifier.error_rate(answer.x), kLeastErrorRate);
    const double wrong = rate * (1 - right);
    opinion.chance = std::max(opinion.chance, wrong / (wrong + ((1 - rate) * right)));
    if (right < std::min(opinion.agreement, 0.5)) opinion.label = classes_[other];
    opinion.agreement = std::min(opinion.agreement, right);
  });
  // Several classes may beat a wrong answer, and the knockout knows which of them is best.
  if (const Label best = predict(answer.x); best != answer.label) opinion.label = best;
  return opinion;
}

bool Patch::noisy() const { return std::ranges::any_of(classifiers_, &PairClassifier::noisy); }

bool Patch::trusts_values() const {
  return has_limits() && std::ranges::all_of(classifiers_, [](const PairClassifier& classifier) {
           return classifier.values().trusted();
         });
}

int Patch::deciding(int a, int b, const Point& x) const {
  if (!has_limits() || classifiers_.size() == 1) return pair_index(a, b);
  const auto safety = [&](const PairClassifier& classifier) {
    const auto [mean, variance] = classifier.field().belief(x);
    return mean / std::sqrt(variance);
  };
  return static_cast<int>(std::ranges::min_element(classifiers_, {}, safety) -
                          classifiers_.begin());
}

std::pair<int, int> Patch::classes_of(int classifier) const {
  if (has_limits()) return {1, 0};
  int later = 1;
  while (pair_index(later + 1, 0) <= classifier) ++later;
  return {later, classifier - pair_index(later, 0)};
}

bool Patch::is_certain_of(const Point& x, const Domain& domain) const {
  const auto is_there = [&](const Answer& answer) { return domain.stands_for(answer.x, x); };
  return domain.continuous_axis() < 0 && !noisy() && std::ranges::any_of(answers_, is_there);
}

int Patch::winner(const Point& x) const {
  if (has_limits()) {
    const auto is_met = [&](const PairClassifier& limit) { return limit.field().mean(x) > 0; };
    return std::ranges::all_of(classifiers_, is_met) ? 1 : 0;
  }
  int best = 0;
  for (int rival = 1; rival < std::ssize(classes_); ++rival) {
    if (classifiers_[pair_index(rival, best)].field().mean(x) > 0) best = rival;
  }
  return best;
}

double Patch::lead(int a, int b, int classifier, const Belief& belief, double tail_thinning) const {
  const double z = (a > b ? belief.mean : -belief.mean) / std::sqrt(belief.variance);
  // Only bare signs bound f, and so thin its tails.
  const bool measured = classifiers_[classifier].field().hyperparameters().measured > 0;
  return measured ? z : z * (1 + (tail_thinning * z * z));
}

double Patch::lead(int a, int b, const Point& x, double tail_thinning) const {
  const int classifier = deciding(a, b, x);
  return lead(a, b, classifier, classifiers_[classifier].field().belief(x), tail_thinning);
}

std::vector<Belief> Patch::beliefs(std::span<const Query> queries) const {
  std::map<int, std::vector<std::size_t>> by_classifier;
  for (std::size_t i = 0; i < queries.size(); ++i)
    by_classifier[queries[i].classifier].push_back(i);
  std::vector<Belief> found(queries.size());
  for (const auto& [classifier, places] : by_classifier) {
    std::vector<Point> points(places.size());
    std::ranges::transform(places, points.begin(), [&](std::size_t i) { return queries[i].x; });
    const std::vector<Belief> own = classifiers_[classifier].field().beliefs(points);
    for (std::size_t k = 0; k < places.size(); ++k) found[places[k]] = own[k];
  }
  return found;
}

std::vector<Contest> Patch::contests(std::span<const Point> points, double tail_thinning) const {
  std::vector<Contest> contests;
  std::vector<Query> queries;
  for (const Point& x : points) {
    const int best = winner(x);
    contests.push_back({best, best, std::numeric_limits<double>::infinity()});
    for (int other = 0; other < std::ssize(classes_); ++other) {
      if (other != best) queries.push_back({x, deciding(best, other, x)});
    }
  }
  const std::vector<Belief> found = beliefs(queries);
  std::size_t next = 0;
  for (Contest& contest : contests) {
    for (int other = 0; other < std::ssize(classes_); ++other) {
      if (other == contest.best) continue;
      const double ahead =
          lead(contest.best, other, queries[next].classifier, found[next], tail_thinning);
      ++next;
      if (ahead < contest.lead) contest = {contest.best, other, std::max(ahead, 0.0)};
    }
  }
  return contests;
}

void Patch::write_chances(const Point& x, std::span<double> chances,
                          const DoubtParameters& parameters) const {
  const int best = winner(x);
  double total = 0;
  for (int other = 0; other < std::ssize(classes_); ++other) {
    // The winner stays the likeliest, even where three classifiers disagree in a circle.
    const double doubt =
        other == best ? 0.5
                      : normal_cdf(-std::max(lead(best, other, x, parameters.tail_thinning), 1e-9));
    total += chances[classes_[other]] = doubt / (1 - doubt);
  }
  for (const Label label : classes_) chances[label] /= total;
}

}  // namespace s2learn
