#pragma once

#include <span>
#include <vector>

#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/latent_field.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// The boundary between two classes in one cell. It tunes itself: now and then a field of a slightly
// different hyperparameters is fitted afresh, and replaces the present one if it explains the
// answers better.
class PairClassifier {
 public:
  PairClassifier() = default;
  PairClassifier(std::vector<Example> examples, const Hyperparameters& start, int trials,
                 const FitContext& context);

  // Returns whether the example was a surprise.
  bool add(const Example& example, const FitContext& context);

  // Refits if what is known of the noise has changed.
  void refit_for_noise(const FitContext& context);

  [[nodiscard]] const LatentField& field() const { return field_; }
  [[nodiscard]] std::span<const Example> examples() const { return examples_; }

  void serialize(Archive& archive) { archive(examples_, field_, trials_due_); }

 private:
  [[nodiscard]] LatentField fit(const Hyperparameters& hyperparameters,
                                const FitContext& context) const;
  [[nodiscard]] double score(const LatentField& field, const FitContext& context) const;
  void refit_if_diverged(const FitContext& context);
  void tune(int trials, const FitContext& context);

  std::vector<Example> examples_;
  LatentField field_;
  double trials_due_ = 0;  // trials earned and not yet made
};

}  // namespace s2learn
