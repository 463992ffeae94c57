#pragma once

#include <cstddef>

#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/parameters.h"

namespace s2learn {

// What is known about wrong answers, and what follows for the fits and the asks.
//
// One surprising answer may be a flip or an island, and no fit can tell which. A check can: it is a
// second answer at all but the same place. One that differs proves noise, and several that agree
// rule it out, until later ones differ.
class NoiseInference {
 public:
  NoiseInference() = default;
  // `stated` is the flip rate that the user gave, or negative if it is unknown.
  NoiseInference(double stated, const NoiseParameters& parameters);

  // Learns from a new answer that is `distance` from the nearest earlier one, and `agrees` with it
  // or not. Returns whether that made a check, after which the fits must be looked over.
  bool observe_answer(double distance, bool agrees);

  // Learns from the main fit of a noisy cell that is being halved.
  void observe_fit(const Hyperparameters& fitted);

  [[nodiscard]] bool stated() const { return stated_ >= 0; }
  [[nodiscard]] bool possible() const { return possible_; }
  [[nodiscard]] bool proven() const { return proven_; }

  // The flip rate that a new fit starts from.
  [[nodiscard]] double initial_flip() const;

  // The nearest hyperparameters that do not contradict what is certain.
  [[nodiscard]] Hyperparameters constrained(Hyperparameters hyperparameters) const;

  // Minus the log of the prior of the flip rate and the blur.
  [[nodiscard]] double penalty(const Hyperparameters& hyperparameters) const;

  // Whether a fit should start afresh after a check: it is noisy without proof, or exact despite
  // it.
  [[nodiscard]] bool calls_for_refit(const Hyperparameters& fitted) const {
    return fitted.noisy() != proven_;
  }

  // The least effort to spend on the search for hyperparameters, given the usual least.
  [[nodiscard]] double min_effort(double usual) const;

  // Only a stated flip rate makes a second answer at one point worth having.
  [[nodiscard]] bool repeats_are_useful() const { return stated_ > 0; }

  // Whether to check any answer, when the latest ask on the boundary was expected to gain this
  // much.
  [[nodiscard]] bool wants_checks(double gain) const;

  // Whether to check an answer of this fit: always if it blames noise, and otherwise ever more
  // rarely as the answers grow.
  [[nodiscard]] bool check_is_due(const Hyperparameters& fitted, std::size_t answers) const;

  // An answer is suspect if the others agree with it less than this.
  [[nodiscard]] double suspect_agreement() const { return parameters_.suspect_agreement; }

  // How far from an answer its check is asked, and within what distance an answer counts as one.
  [[nodiscard]] double check_distance() const { return parameters_.check_distance; }
  [[nodiscard]] double check_radius() const { return 2 * parameters_.check_distance; }

 private:
  [[nodiscard]] bool undecided() const { return !stated() && !proven_; }

  NoiseParameters parameters_;
  double stated_ = -1;
  bool possible_ = true;
  bool proven_ = false;
  int checks_passed_ = 0;
  double typical_flip_ = 0;  // in the cells that were halved since the last check, or 0
};

}  // namespace s2learn
