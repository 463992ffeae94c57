#pragma once

#include <span>

#include "s2learn/box/likelihood.h"
#include "s2learn/box/point.h"

namespace s2learn {

class LatentField;
struct Example;
struct FitContext;

// The kernel and the noise of a LatentField.
struct Hyperparameters {
  static constexpr int kSmoothest = 3;

  int smoothness = kSmoothest;  // Matérn 1/2, 3/2, 5/2, then Gaussian
  Point length{};               // along each axis
  double flip = 0;              // the chance that an answer is wrong, wherever it is
  double blur = 0;   // the deviation of noise added to f: wrong answers near the boundary
  double guess = 0;  // these three are as in SignLikelihood
  double offset = 0;
  double measured = 0;

  // Whether signs can be wrong, in a field that has nothing else.
  [[nodiscard]] bool noisy() const { return measured == 0 && (flip > 0 || blur > 0); }
  [[nodiscard]] SignLikelihood likelihood() const { return {flip, blur, guess, offset, measured}; }
};

// Where a search starts when it has nothing to inherit.
Hyperparameters initial_hyperparameters(const FitContext& context);

// The nearest hyperparameters that the context allows.
Hyperparameters constrained(Hyperparameters hyperparameters, const FitContext& context);

// Lengths near the cell's size, alike on the axes that matter, and no unlikely noise, are
// likelier.
double log_prior(const Hyperparameters& hyperparameters, const FitContext& context);

// Random hyperparameters near the field's own.
Hyperparameters propose(const LatentField& field, std::span<const Example> examples,
                        const FitContext& context);

}  // namespace s2learn
