#include "s2learn/box/weights.h"

#include <array>
#include <cmath>

#include "s2learn/common/kernels.h"

namespace s2learn {

void Weights::grow(Index size) {
  factor_.grow(size);
  diagonal_.conservativeResizeLike(Vector::Ones(factor_.size()));
  mean_.conservativeResizeLike(Vector::Zero(factor_.size()));
}

Belief Weights::belief(const double* features) const {
  Vector image(size());
  factor_.multiply_transposed(features, image.data());
  return {kernels().dot(features, mean_.data(), size()),
          kernels().weighted_squares(diagonal_.data(), image.data(), size())};
}

Vector Weights::covariance_with(const double* features) const {
  Vector image(size());
  Vector result(size());
  factor_.multiply_transposed(features, image.data());
  image.array() *= diagonal_.array();
  factor_.multiply(image.data(), result.data());
  return result;
}

Vector Weights::loadings(const double* features) const {
  Vector image(size());
  factor_.multiply_transposed(features, image.data());
  return image.cwiseProduct(diagonal_.cwiseSqrt());
}

void Weights::write_loadings(const double* features, double* loadings, Index rows) const {
  factor_.multiply_block(features, loadings, rows);
  Eigen::Map<Matrix> block(loadings, rows, size());
  for (Index j = 0; j < size(); ++j) block.col(j) *= std::sqrt(diagonal_[j]);
}

Weights::Batch::Batch(Weights& weights)
    : weights_(weights),
      images_(kSize, weights.size()),
      image_(weights.size()),
      shears_(weights.size(), kSize),
      shares_(weights.size(), kSize),
      gains_(weights.size(), kSize) {}

void Weights::Batch::open(const Matrix& features, std::span<const Index> columns) {
  const Index size = weights_.size();
  rows_ = padded(std::ssize(columns));
  steps_ = 0;
  double* block = gains_.data();  // which is free until the end
  for (Index row = 0; row < rows_; ++row) {
    const double* own = features.col(columns[row < std::ssize(columns) ? row : 0]).data();
    for (Index j = 0; j < size; ++j) block[(j * rows_) + row] = own[j];
  }
  kernels().multiply(block, weights_.mean_.data(), means_.data(), rows_, size);
  weights_.factor_.multiply_block(block, images_.data(), rows_);
}

Belief Weights::Batch::turn_to(Index place) {
  const double* row = images_.data() + place;
  for (Index j = 0; j < image_.size(); ++j) image_[j] = row[j * rows_];
  return {means_[place],
          kernels().weighted_squares(weights_.diagonal_.data(), image_.data(), image_.size())};
}

void Weights::Batch::absorb(double precision, double pull) {
  double* shears = shears_.col(steps_).data();
  double* shares = shares_.col(steps_).data();
  kernels().condition(image_.data(), precision, weights_.diagonal_.data(), shears, shares,
                      image_.size());
  // Each row of U and each image change alike. An image's gain is its covariance with this point.
  alignas(64) std::array<double, kSize> covariances;
  kernels().shear_block(images_.data(), shears, shares, covariances.data(), rows_, image_.size());
  for (Index row = 0; row < rows_; ++row) means_[row] += pull * covariances[row];
  pulls_[steps_++] = pull;
}

void Weights::Batch::close() {
  const Index size = weights_.size();
  gains_.leftCols(steps_).setZero();
  for (Index first = 0; first < size; first += kPanel) {
    for (Index step = 0; step < steps_; ++step) {
      kernels().shear(weights_.factor_.panel(first), &shears_(first, step), &shares_(first, step),
                      gains_.col(step).data(), first + kPanel);
    }
  }
  kernels().add_product(gains_.data(), pulls_.data(), weights_.mean_.data(), size, steps_);
}

}  // namespace s2learn
