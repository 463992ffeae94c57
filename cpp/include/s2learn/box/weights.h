#pragma once

#include <span>

#include "s2learn/box/likelihood.h"
#include "s2learn/box/triangle.h"

namespace s2learn {

// A Gaussian belief N(m, U D Uᵀ) about the weights w of a function f = φᵀw, where U is a Triangle
// and D is diagonal (Bierman, 1977). Keeping the factors, and not the covariance, lets f be pinned
// down to 10⁻⁶ and halves the work.
class Weights {
 public:
  class Batch;

  [[nodiscard]] Index size() const { return factor_.size(); }
  [[nodiscard]] const Vector& mean() const { return mean_; }

  // Adds standard normal weights, up to a whole number of panels.
  void grow(Index size);

  [[nodiscard]] Belief belief(const double* features) const;

  // The covariance of the weights with f.
  [[nodiscard]] Vector covariance_with(const double* features) const;

  // √D Uᵀφ, for one φ or each row of a block. Their products are the covariances of f.
  [[nodiscard]] Vector loadings(const double* features) const;
  void write_loadings(const double* features, double* loadings, Index rows) const;

  void serialize(Archive& archive) { archive(factor_, diagonal_, mean_); }

 private:
  Triangle factor_;
  Vector diagonal_;
  Vector mean_;
};

// Conditions the weights on f at a few points in turn. It follows the belief at those points alone,
// and brings U up to date at the end, in one pass.
class Weights::Batch {
 public:
  static constexpr Index kSize = 16;

  explicit Batch(Weights& weights);

  // The points are these columns of `features`.
  void open(const Matrix& features, std::span<const Index> columns);

  // Turns to one of the points, and gives the belief there.
  Belief turn_to(Index place);

  // Adds to the precision of f at that point, and moves its mean by `pull` times its variance.
  void absorb(double precision, double pull);

  void close();

 private:
  Weights& weights_;
  Index rows_ = 0;   // of the block of points
  Index steps_ = 0;  // absorbed since it was opened
  Matrix images_;    // the block of Uᵀφ
  Vector image_;     // its row for the present point
  Eigen::Matrix<double, kSize, 1> means_;
  // A column for each step, as Kernels::shear takes them.
  Matrix shears_;
  Matrix shares_;
  Matrix gains_;
  Eigen::Matrix<double, kSize, 1> pulls_;
};

}  // namespace s2learn
