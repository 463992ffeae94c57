#pragma once

#include <span>

#include "s2learn/box/latent_field.h"
#include "s2learn/box/point.h"
#include "s2learn/common/random.h"

namespace s2learn {

// What may be assumed about wrong answers.
struct NoiseRule {
  double stated = -1;     // the flip rate, if the user gave one
  bool possible = true;   // false once the answers are known to be exact
  bool proven = false;    // two answers at one place have differed
  int checks_passed = 0;  // pairs of answers at one place that agreed
};

struct FitContext {
  Cell cell;
  NoiseRule noise;
  double typical_flip;  // in the larger cells that came before, or 0
  Index max_rank;
  double effort;  // from 0 to 1: how much time to spend on trying other hyperparameters
  Random& random;
};

Hyperparameters initial_hyperparameters(const FitContext& context);

// The nearest hyperparameters that the context allows.
Hyperparameters constrained(Hyperparameters hyperparameters, const FitContext& context);

// Lengths near the cell's size, alike on every axis, and no more noise than is proven, are
// likelier.
double log_prior(const Hyperparameters& hyperparameters, const FitContext& context);

// A random hyperparameters near the field's own.
Hyperparameters propose(const LatentField& field, std::span<const Example> examples,
                        const FitContext& context);

}  // namespace s2learn
