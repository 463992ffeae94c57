#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/pair_classifier.h"
#include "s2learn/box/point.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

struct Answer {
  Point x;
  Label label;
  // With limits: how far within each the answer is. The label is then 1 if all are positive, and
  // otherwise 0. An infinite margin gives its side alone.
  std::vector<double> margins{};

  bool operator==(const Answer&) const = default;
  void serialize(Archive& archive) { archive(x, label, margins); }
};

// What the other answers make of one.
struct Opinion {
  Label label;
  double chance;         // that the answer is wrong
  double agreement = 0;  // the chance that they give to its side, against its closest rival
};

// The class that wins at a point, and the one that it leads by the least.
struct Contest {
  int best;
  int rival;
  double lead;  // in standard deviations, and infinite if there is no other class
};

// A point, and the classifier to consult there.
struct Query {
  Point x;
  int classifier;
};

// The model of one cell, fitted to the answers in and around it. Each pair of its classes has a
// classifier, so that boundaries stay smooth where three classes meet.
//
// Classes are numbered locally, in the order that the patch met them.
//
// Answers with margins are different. Each limit has a classifier, and both classes are there from
// the start, since margins can foretell a class that no answer has met.
class Patch {
 public:
  Patch() = default;
  // One without answers, which predicts this label until it gets its first.
  explicit Patch(Label guess) : classes_{guess} {}
  // It starts from the hyperparameters of `predecessor`, the patch that covered its cell before.
  Patch(std::vector<Answer> answers, const Patch& predecessor, const FitContext& context);

  // It takes an answer in two steps, each of which returns whether that was unexpected. The first
  // draws nothing at random, so that several patches can take it at once.
  bool learn(const Answer& answer, const FitContext& context);
  bool tune(const FitContext& context);

  void refit_for_noise(const FitContext& context);

  // Offers the fits an island of this radius, around an answer that they contradict.
  void try_island(const Answer& dissent, double radius, const FitContext& context);

  [[nodiscard]] std::span<const Answer> answers() const { return answers_; }
  [[nodiscard]] std::span<const Label> classes() const { return classes_; }
  [[nodiscard]] std::span<const PairClassifier> classifiers() const { return classifiers_; }

  [[nodiscard]] bool has_boundary() const { return classes_.size() > 1; }
  [[nodiscard]] bool noisy() const;

  // Whether x is a point of a grid that has an answer, and the answers are taken to be exact. The
  // fit itself is less sure there.
  [[nodiscard]] bool is_certain_of(const Point& x, const Domain& domain) const;

  [[nodiscard]] bool has_limits() const {
    return !answers_.empty() && !answers_[0].margins.empty();
  }
  [[nodiscard]] bool trusts_values() const;

  // Where the classifier of two classes is in classifiers(). It is positive for the later class.
  [[nodiscard]] static int pair_index(int a, int b) {
    return a > b ? (a * (a - 1) / 2) + b : (b * (b - 1) / 2) + a;
  }

  // Likewise, but with limits it is that of the one which is most in danger at x.
  [[nodiscard]] int deciding(int a, int b, const Point& x) const;

  // The two classes of a classifier, the later first.
  [[nodiscard]] std::pair<int, int> classes_of(int classifier) const;

  // The class that wins a knockout of the classifiers at x.
  [[nodiscard]] int winner(const Point& x) const;

  [[nodiscard]] Label predict(const Point& x) const {
    return classes_.empty() ? kNoAnswer : classes_[winner(x)];
  }

  // How sure it is that class a beats class b at x, in standard deviations.
  [[nodiscard]] double lead(int a, int b, const Point& x, double tail_thinning) const;

  // These two are far faster for many points at once than for each in turn.
  [[nodiscard]] std::vector<Belief> beliefs(std::span<const Query> queries) const;
  [[nodiscard]] std::vector<Contest> contests(std::span<const Point> points,
                                              double tail_thinning) const;

  // The chance of an answer, if the fits are right.
  [[nodiscard]] double chance_of(const Answer& answer) const;

  [[nodiscard]] Opinion second_opinion(const Answer& answer) const;

  // Writes the chance of each of its classes to `chances`, which is indexed by label.
  void write_chances(const Point& x, std::span<double> chances,
                     const DoubtParameters& parameters) const;

  void serialize(Archive& archive) { archive(answers_, classes_, classifiers_); }

 private:
  // The number of classes, for a label that it has not met.
  [[nodiscard]] int class_of(Label label) const;
  [[nodiscard]] double lead(int a, int b, int classifier, const Belief& belief,
                            double tail_thinning) const;
  void add_class(Label label, const Patch* predecessor, int trials, const FitContext& context);
  void start_limits(const Patch& predecessor, int trials, const FitContext& context);
  template <class Visit>
  void for_each_example(const Answer& answer, const Visit& visit) const;
  [[nodiscard]] const Hyperparameters* hyperparameters_for(Label a, Label b) const;

  std::vector<Answer> answers_;
  std::vector<Label> classes_;
  std::vector<PairClassifier> classifiers_;
};

}  // namespace s2learn
