#pragma once

#include <span>
#include <vector>

#include "s2learn/box/fit_context.h"
#include "s2learn/box/latent_field.h"
#include "s2learn/box/value_fit.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// The boundary between two classes in one cell. It tunes itself: now and then a rival field with
// other hyperparameters is fitted afresh, and takes over if it explains the examples better.
class PairClassifier {
 public:
  PairClassifier() = default;
  // Fits `start`, and then tries `trials` rivals.
  PairClassifier(std::vector<Example> examples, const Hyperparameters& start, int trials,
                 const FitContext& context);

  // Returns whether the example was unexpected. It draws nothing at random, so that several
  // classifiers can learn at once.
  bool learn(const Example& example, const FitContext& context);

  // Tries the rivals that are due after learn().
  void tune(const FitContext& context);

  // With margins: the first follows the constructor, and the second follows tune().
  void start_values(std::vector<Measurement> measurements, const ValueFit& predecessor,
                    const FitContext& context);
  bool measure(const Measurement& measurement, const FitContext& context);

  // Starts afresh if the fit is at odds with what is now known of the noise.
  void refit_for_noise(const FitContext& context);

  // Tries rivals that are supple enough for an island of this radius.
  void try_island(double radius, const FitContext& context);

  // The chance that an example is on the right side, judging by the others. It need not be one of
  // them.
  [[nodiscard]] double agreement(const Example& example) const;

  // The chance that an answer at x would be on the wrong side.
  [[nodiscard]] double error_rate(const Point& x) const;

  // An exact fit that needs most of its examples as centres has not seen all the detail there is.
  [[nodiscard]] bool is_rough(const DoubtParameters& parameters) const {
    return !values_.trusted() && !hyperparameters().noisy() &&
           parameters.rough_examples_per_centre * field_.rank() > std::ssize(examples_);
  }

  // The field that predicts. The rest of this class is about that of the signs alone.
  [[nodiscard]] const LatentField& field() const {
    return values_.trusted() ? values_.field() : field_;
  }
  [[nodiscard]] bool noisy() const {
    return values_.trusted() ? values_.noisy() : hyperparameters().noisy();
  }
  [[nodiscard]] const ValueFit& values() const { return values_; }

  [[nodiscard]] const Hyperparameters& hyperparameters() const { return field_.hyperparameters(); }
  [[nodiscard]] std::span<const Example> examples() const { return examples_; }

  void serialize(Archive& archive) { archive(examples_, field_, values_, trials_due_); }

 private:
  [[nodiscard]] LatentField fit(const Hyperparameters& wanted, const FitContext& context) const;
  [[nodiscard]] double score(const LatentField& field, const FitContext& context) const;
  [[nodiscard]] bool has_diverged(const FitContext& context) const;
  void refit_if_diverged(const FitContext& context);
  void earn_trials(double chance, const FitContext& context);
  void consider(LatentField rival, const FitContext& context);
  void try_together(std::span<const Hyperparameters> wanted, const FitContext& context);
  void try_rivals(int trials, const FitContext& context);

  std::vector<Example> examples_;
  LatentField field_;
  ValueFit values_;
  double trials_due_ = 0;
};

}  // namespace s2learn
