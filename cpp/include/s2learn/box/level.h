#pragma once

#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/parameters.h"
#include "s2learn/common/random.h"

namespace s2learn {

// Answers that are yes or no by chance, where the boundary is a level of that chance.
//
// The fits then always have a blur, which sets how fast the chance rises. They may have a floor of
// guesses, as a forced choice does, and a few lapses.
class Level {
 public:
  Level() = default;
  Level(double level, const LevelParameters& parameters);

  // The nearest hyperparameters under which the chance is at the level where f = 0.
  [[nodiscard]] Hyperparameters constrained(Hyperparameters hyperparameters) const;

  // Minus the log of the prior of the blur, the floor and the lapses.
  [[nodiscard]] double penalty(const Hyperparameters& hyperparameters) const;

  // The same with one of those changed. `step` is the log of a random factor.
  [[nodiscard]] Hyperparameters varied(Hyperparameters hyperparameters, double step,
                                       Random& random) const;

  // A fresh start from `present`, which may keep its floor.
  [[nodiscard]] Hyperparameters restarted(Hyperparameters fresh, const Hyperparameters& present,
                                          Random& random) const;

  // The parameters of a model or a chooser, as they suit trials.
  [[nodiscard]] BoxParameters adapted(BoxParameters parameters) const;

  // The chance of a yes in an island that is above the level, or below it.
  [[nodiscard]] double chance_in_island(bool above) const {
    return above ? (1 + level_) / 2 : level_ * 2 / 3;
  }

 private:
  double level_ = 0.5;
  LevelParameters parameters_;
};

}  // namespace s2learn
