#pragma once

#include <array>
#include <span>
#include <vector>

#include "s2learn/box/fit_context.h"
#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/warp.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"

namespace s2learn {

struct Measurement {
  Point x;
  double margin;
};

// The least and the greatest margin that a warp must cover.
struct Range {
  double low;
  double high;
};

// A Gaussian process through warped margins, with the kernel of a LatentField. Its marginal
// likelihood has a closed form, so its hyperparameters can follow the gradient (Rasmussen and
// Williams, 2006, section 5.4). The amplitude is integrated out, under Jeffreys's prior.
class Regression {
 public:
  // Starts from the hyperparameters that it has, and tries `rivals` others.
  void tune(std::span<const Measurement> measurements, const Range& range, int rivals,
            const FitContext& context);

  [[nodiscard]] bool empty() const { return weights_.size() == 0; }

  // The log of the margins' density and of the hyperparameters' prior. It is 0 without any.
  [[nodiscard]] double evidence() const { return empty() ? 0 : settings_.score; }

  // The log of the chance that each margin's sign is given by the other margins.
  [[nodiscard]] double sign_score() const { return sign_score_; }

  // Those of a field through the targets. Its blur is the noise.
  [[nodiscard]] Hyperparameters hyperparameters() const;

  // A margin in the units of that field, and back.
  [[nodiscard]] bool covers(double margin) const { return settings_.warp.covers(margin); }
  [[nodiscard]] double target(double margin) const { return settings_.warp(margin) / amplitude_; }
  [[nodiscard]] double margin(double f) const { return settings_.warp.inverse(f * amplitude_); }

  [[nodiscard]] double predict(const Point& x, const Metric& metric) const;

  void serialize(Archive& archive) {
    archive(tracks_, settings_, points_, weights_, amplitude_, sign_score_);
  }

  struct Settings {
    int smoothness = Hyperparameters::kSmoothest;
    Point log_lengths{};
    double log_nugget = 0;  // the noise's variance, over the field's
    Warp warp{};
    double score = 0;
    bool tuned = false;
  };

 private:
  // Warps and smoothness make separate optima, so the best is kept for each of four tracks: plain
  // or warped, and Gaussian or Matérn.
  std::array<Settings, 4> tracks_{};
  Settings settings_;  // the best of those
  std::vector<Point> points_;
  Vector weights_;  // K⁻¹ · targets
  double amplitude_ = 1;
  double sign_score_ = 0;
};

}  // namespace s2learn
