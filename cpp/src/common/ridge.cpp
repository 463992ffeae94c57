#include "s2learn/common/ridge.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "s2learn/common/kernels.h"

namespace s2learn {

namespace {

double* scratch(Index size) {
  thread_local Vector room;
  if (room.size() < size) room.resize(size);
  return room.data();
}

}  // namespace

Ridge::Ridge(const VectorView& prior, double gain, Eigen::Index outputs)
    : prior_variance_(prior.cwiseInverse()), gain_(gain) {
  require(prior.size() > 0 && (prior.array() > 0).all(), "the prior must be positive");
  require(gain >= 0 && outputs >= 0, "the gain and the number of outputs must not be negative");
  inverse_ = prior_variance_.asDiagonal();
  weights_.setZero(size(), outputs);
}

double Ridge::score(const double* x, Eigen::Index output) const {
  return kernels().dot(weights_.col(output).data(), x, size());
}

double Ridge::variance(const double* x) const {
  return std::max(kernels().quadratic_form(inverse_.data(), x, scratch(size()), size()), 0.0);
}

double Ridge::variance_bound(const double* x) const {
  return kernels().weighted_squares(prior_variance_.data(), x, size());
}

// With u = A⁻¹x and s = 1 ± gain·r:   w ±= u (y − gain·xᵀw) / s      A⁻¹ ∓= u uᵀ gain / s
void Ridge::update(const double* x, Eigen::Index output, double target, double sign) {
  Eigen::Map<Vector> u(scratch(size()), size());
  kernels().multiply(inverse_.data(), x, u.data(), size(), size());
  const double s = 1 + (sign * gain_ * std::max(kernels().dot(u.data(), x, size()), 0.0));
  for (Eigen::Index k = 0; k < weights_.cols(); ++k) {
    const double y = k == output ? target : 0;
    weights_.col(k) += u * (sign * (y - (gain_ * score(x, k))) / s);
  }
  // Both factors carry the same digits, so A⁻¹ stays exactly symmetric.
  u *= std::sqrt(gain_ / s);
  const Vector opposite = -sign * u;
  kernels().add_outer(inverse_.data(), u.data(), opposite.data(), size(), size());
}

void Ridge::learn_classes(const Features& rows, std::span<const Label> outputs) {
  if (rows.rows() <= size()) {
    for (Index row = 0; row < rows.rows(); ++row) {
      if (outputs[row] >= 0) learn(rows.row(row).data(), outputs[row], 1);
    }
    return;
  }
  // For many rows it is quicker to add them to A, and invert it once.
  const Matrix identity = Matrix::Identity(size(), size());
  Matrix a = inverse_.llt().solve(identity);
  Matrix b = a * weights_;
  Matrix block(size(), 256);
  Index filled = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (outputs[row] >= 0) {
      b.col(outputs[row]) += block.col(filled++) = rows.row(row).transpose();
    }
    if (filled == block.cols() || (filled > 0 && row + 1 == rows.rows())) {
      a.selfadjointView<Eigen::Lower>().rankUpdate(block.leftCols(filled), gain_);
      filled = 0;
    }
  }
  const Matrix inverse = a.llt().solve(identity);
  inverse_ = (inverse + inverse.transpose()) / 2;
  weights_ = inverse_ * b;
}

void Ridge::add_output() {
  weights_.conservativeResize(Eigen::NoChange, weights_.cols() + 1);
  weights_.rightCols(1).setZero();
}

}  // namespace s2learn
