#pragma once

#include "s2learn/box/noise.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/point.h"
#include "s2learn/common/random.h"

namespace s2learn {

// What the fits in one cell are lent for the length of a call, so that none keeps its own copy.
struct FitContext {
  Cell cell;
  double effort;  // from 0 to 1: how much time to spend on trying other hyperparameters
  const NoiseInference& noise;
  const BoxParameters& parameters;
  Random& random;
};

}  // namespace s2learn
