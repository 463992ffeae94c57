#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/level.h"
#include "s2learn/box/parameters.h"

namespace s2learn {

// What is known about wrong answers, and what follows for the fits and the asks.
//
// One surprising answer may be a flip or an island, and no fit can tell which. A check is a second
// answer at all but the same place, and one that differs proves noise. Those that agree only count
// against it, since errors may repeat. Specks can show noise even then, and so can a noisy rival
// to an exact fit.
class NoiseInference {
 public:
  NoiseInference() = default;
  // `stated` is the flip rate that the user gave, or negative if it is unknown.
  NoiseInference(double stated, const NoiseParameters& parameters);
  // Answers that vary by their nature leave nothing to infer.
  explicit NoiseInference(const Level& level) : level_(level), likely_(true), errors_vary_(true) {}

  [[nodiscard]] const std::optional<Level>& level() const { return level_; }

  [[nodiscard]] BoxParameters adapted(const BoxParameters& parameters) const {
    return level_ ? level_->adapted(parameters) : parameters;
  }

  // Learns from a new answer that is `distance` from the nearest earlier one, and `agrees` with it
  // or not. Both this and the next return whether the verdict changed, so that the fits must.
  bool observe_answer(double distance, bool agrees);

  // Takes the evidence of all the specks so far, and the noisy rival's lead. A verdict that needed
  // the specks falls if they lose their evidence, as those of a thin region do once it is traced.
  bool observe_evidence(double specks, double rival);

  void observe_classes(int count) { pairs_ = std::max(count * (count - 1.0) / 2, 1.0); }

  // Learns from the main fit of a noisy cell that is being halved.
  void observe_fit(const Hyperparameters& fitted);

  [[nodiscard]] bool stated() const { return stated_ >= 0; }
  [[nodiscard]] bool possible() const { return stated_ != 0; }
  [[nodiscard]] bool likely() const { return likely_; }

  // Whether two answers at one place have differed. Until then, a repeat may only echo an error.
  [[nodiscard]] bool errors_vary() const { return errors_vary_; }

  // Margins may be noisy while their signs are sound, as at a jump, so their checks count apart.
  void observe_margins(bool same) {
    margins_vary_ = margins_vary_ || !same;
    ++margin_checks_;
  }
  [[nodiscard]] bool margins_vary() const { return margins_vary_; }
  [[nodiscard]] int margin_checks() const { return margin_checks_; }

  // Whether more evidence could still change the verdict.
  [[nodiscard]] bool in_doubt() const { return !stated() && !errors_vary_; }

  // The flip rate that the user gave, or 0.
  [[nodiscard]] double stated_flip() const { return stated() ? stated_ : 0; }

  // The flip rate that a new fit starts from.
  [[nodiscard]] double initial_flip() const;

  // The nearest hyperparameters that do not contradict what is certain.
  [[nodiscard]] Hyperparameters constrained(Hyperparameters hyperparameters) const;

  // Minus the log of the prior of the flip rate and the blur.
  [[nodiscard]] double penalty(const Hyperparameters& hyperparameters) const;

  // Whether a fit is at odds with a new verdict, and should start afresh.
  [[nodiscard]] bool calls_for_refit(const Hyperparameters& fitted) const {
    return fitted.noisy() != likely_;
  }

  // The least effort to spend on the search for hyperparameters, given the usual least.
  [[nodiscard]] double min_effort(double usual) const;

  // Only a stated flip rate makes a second answer at one point worth having, and only until so
  // many have agreed that the errors must repeat.
  [[nodiscard]] bool repeats_are_useful() const;

  // Whether to check any answer, when the latest ask on the boundary was expected to gain this
  // much.
  [[nodiscard]] bool wants_checks(double gain) const;

  // Whether to check an answer of this fit: at once if it is among the first to blame noise, and
  // otherwise ever more rarely as the answers grow.
  [[nodiscard]] bool check_is_due(const Hyperparameters& fitted, std::size_t answers) const;

  // An answer is suspect if the others agree with it less than this.
  [[nodiscard]] double suspect_agreement() const { return parameters_.suspect_agreement; }

  // How far from an answer its check is asked, and within what distance an answer counts as one.
  [[nodiscard]] double check_distance() const { return parameters_.check_distance; }
  [[nodiscard]] double check_radius() const { return 2 * parameters_.check_distance; }

 private:
  bool conclude(bool likely);

  NoiseParameters parameters_;
  std::optional<Level> level_;
  double stated_ = -1;
  bool likely_ = false;
  bool errors_vary_ = false;
  int checks_passed_ = 0;
  bool margins_vary_ = false;
  int margin_checks_ = 0;
  double pairs_ = 1;         // of classes
  double typical_flip_ = 0;  // in the cells that were halved under this verdict, or 0
};

}  // namespace s2learn
