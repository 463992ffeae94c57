#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "s2learn/box/latent_field.h"
#include "s2learn/box/regression.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// What the margins in one cell say of the boundary, beyond their signs.
//
// They may all be one smooth field that passes through zero. Or only some may lead to the boundary:
// those on one side, as at an onset, or the small ones, as at a steep switch. Or none may, as at a
// jump. Each of these is a full account of the margins, in which any that are not trusted have
// regressions to themselves, so their marginal likelihoods can be compared. A margin that is
// infinite only gives its side, and one on a plateau only a bound.
class ValueFit {
 public:
  ValueFit() = default;
  // It starts from the hyperparameters of `predecessor`. `signs` has been fitted to the same
  // answers.
  ValueFit(std::vector<Measurement> measurements, const ValueFit& predecessor,
           const LatentField& signs, const FitContext& context);

  // Returns whether the field has changed in more than the usual way.
  bool add(const Measurement& measurement, const LatentField& signs, const FitContext& context);

  // Whether any margins are trusted. Only then is there a field.
  [[nodiscard]] bool trusted() const { return trusted_.has_value(); }
  [[nodiscard]] const LatentField& field() const { return field_; }

  // Whether the field puts some of the margins down to noise.
  [[nodiscard]] bool noisy() const { return trusted() && noisy_; }

  // The margin at x, which is on the side that `positive` gives. It is NaN if that side has none.
  [[nodiscard]] double predict(const Point& x, bool positive, const Metric& metric) const;

  void serialize(Archive& archive) {
    archive(measurements_, regressions_, range_, plateaus_, near_, trusted_, examples_, field_,
            noisy_, tuned_at_);
  }

 private:
  // The sets of margins that have a regression.
  enum Part : std::uint8_t {
    kAll,
    kNegative,
    kPositive,
    kNear,
    kFarNegative,
    kFarPositive,
    kParts
  };

  [[nodiscard]] bool spans_zero() const { return range_.low < 0 && range_.high > 0; }
  [[nodiscard]] bool holds(Part part, double margin) const;
  [[nodiscard]] Example example_for(Part part, const Measurement& measurement) const;
  void find_range(const ValueParameters& parameters);
  double tune_regressions(int rivals, const FitContext& context);
  void retune(int rivals, const LatentField& signs, const FitContext& context);

  std::vector<Measurement> measurements_;
  std::vector<Regression> regressions_;  // by part
  Range range_{};                        // of the finite margins
  std::array<bool, 2> plateaus_{};       // whether several have its low end, and its high end
  Range near_{};
  std::optional<Part> trusted_;
  std::vector<Example> examples_;  // of the field
  LatentField field_;
  bool noisy_ = false;
  std::size_t tuned_at_ = 0;  // in measurements
};

}  // namespace s2learn
