#pragma once

#include <optional>
#include <span>
#include <vector>

#include "s2learn/box/hyperparameters.h"
#include "s2learn/box/likelihood.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/point.h"
#include "s2learn/box/weights.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"

namespace s2learn {

struct Example {
  Point x;
  double y;                        // ±1
  std::optional<double> target{};  // f itself, if it was measured
  double bound = 0;                // otherwise y is the side of this that f is on

  bool operator==(const Example&) const = default;
};

// A Gaussian process f whose sign separates two classes, fitted by expectation propagation
// (Rasmussen and Williams, 2006, section 3.6).
//
// It works with weights: f(x) = φ(x)ᵀw, with φ = L⁻¹k(centres, x) from a pivoted Cholesky factor,
// so a smooth boundary needs few centres however many examples it has.
class LatentField {
 public:
  LatentField() = default;
  LatentField(const Hyperparameters& hyperparameters, const Metric& metric,
              std::span<const Example> examples, const FitParameters& parameters);

  // Learns the last of `examples`, which must otherwise be those seen so far. Returns the chance
  // that it gave the answer beforehand or, for a target, one at least as far off.
  double add(std::span<const Example> examples, const FitParameters& parameters);

  // Revisits every example once.
  void refine(std::span<const Example> examples, const FitParameters& parameters);

  // Whether the fit has swung against examples that it agreed with when it last looked at them.
  // Those exert no pull, so a single large step can carry it past them.
  [[nodiscard]] bool has_diverged(std::span<const Example> examples,
                                  const FitParameters& parameters) const;

  // The log of the marginal likelihood of the bare signs, given any targets.
  [[nodiscard]] double evidence() const;

  // The log of the chance that each example is given by the others.
  [[nodiscard]] double leave_one_out() const;

  [[nodiscard]] const Hyperparameters& hyperparameters() const { return hyperparameters_; }
  [[nodiscard]] SignLikelihood likelihood() const { return hyperparameters_.likelihood(); }
  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] double mean(const Point& x) const;
  [[nodiscard]] Belief belief(const Point& x) const;
  [[nodiscard]] std::vector<Belief> beliefs(std::span<const Point> points) const;

  // The gradient of the mean. It says nothing along an axis of options.
  [[nodiscard]] Point slope(const Point& x) const;

  // The posterior covariance of f at some points.
  [[nodiscard]] Matrix covariance(std::span<const Point> points) const;

  // f(x) − mean(x) is the product of these with independent standard normals, which are the same
  // for every x. What the centres miss goes with the nearest centre, and so varies between them.
  [[nodiscard]] Vector loadings(const Point& x) const;

  // The chance that an example's label is on the right side, judging by the others.
  [[nodiscard]] double agreement(Index example) const { return sites_[example].agreement; }

  void serialize(Archive& archive) {
    archive(hyperparameters_, dimension_, scales_, caps_, rank_, max_rank_, centres_, factor_,
            reciprocals_, features_, weights_, coefficients_, sites_, log_mass_, cursor_);
  }

 private:
  // An example's Gaussian stand-in for its likelihood: exp(shift·f − precision·f²/2).
  struct Site {
    double precision = 0;
    double shift = 0;
    double residual = 0;  // the variance of f that the centres miss, treated as noise
    double variance = 1;  // of f, at the last visit
    Belief cavity{0, 1};  // likewise
    double log_chance = 0;
    double agreement = 0.5;
    bool exact = false;  // a target's likelihood is Gaussian already, and is never revisited
  };

  void choose_centres(std::span<const Example> examples, const FitParameters& parameters);
  void add_centre(const Point& x, const VectorView& features);
  [[nodiscard]] std::vector<Index> due_for_revisit(const FitParameters& parameters);
  void reserve_rank(Index rank);
  [[nodiscard]] Point scaled(const Point& x) const;
  void prior_covariances(const Point& x, double* out) const;
  double project(const Point& x, double* features) const;
  [[nodiscard]] Matrix project_block(std::span<const Point> points) const;
  double visit(std::span<const Index> order, std::span<const Example> examples,
               const FitParameters& parameters);
  void measure(Site& site, double target, const Belief& belief, Weights::Batch& batch) const;
  double propagate(Site& site, const Example& example, const Belief& belief, Weights::Batch& batch,
                   const FitParameters& parameters);
  double sweep(std::span<const Example> examples, const FitParameters& parameters);
  void update_coefficients();

  Hyperparameters hyperparameters_;
  int dimension_ = 0;
  Point scales_{};  // 1 / length, but so large for options that any two of them reach the cap
  Point caps_{};    // on each axis's part of the squared distance
  Index rank_ = 0;
  Index max_rank_ = 0;
  // Each has room for a multiple of eight centres, so that the kernels have no ragged ends.
  Matrix centres_;      // scaled, one row a centre
  Triangle factor_;     // Lᵀ, with each row divided by its diagonal entry
  Vector reciprocals_;  // of those entries, and zero where there is no centre yet
  Matrix features_;     // φ, one column an example
  Weights weights_;
  Vector coefficients_;  // L⁻ᵀ times their mean, which gives the mean straight from k(centres, x)
  std::vector<Site> sites_;
  double log_mass_ = 0;  // log ∫ prior × sites
  Index cursor_ = 0;     // the next example to revisit in rotation
};

}  // namespace s2learn
