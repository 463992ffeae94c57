#pragma once

#include <span>

#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"
#include "s2learn/common/types.h"

namespace s2learn {

// Online ridge regression, the model behind the default on a graph and every stream sampler (Yang,
// Zhao, Zheng and Li, 2015, equations 5 to 8). With d features and k outputs:
//
//   A = diag(prior) + gain·Σ x xᵀ   (d × d)        W = A⁻¹ Σ x yᵀ   (d × k)
//
// Only A⁻¹ and W are kept. A gain of zero leaves A alone, which makes it the perceptron.
class Ridge {
 public:
  Ridge() = default;
  Ridge(const VectorView& prior, double gain, Eigen::Index outputs);

  [[nodiscard]] Eigen::Index size() const { return inverse_.rows(); }
  [[nodiscard]] double gain() const { return gain_; }
  [[nodiscard]] const Matrix& inverse() const { return inverse_; }
  [[nodiscard]] const Matrix& weights() const { return weights_; }

  // One output's prediction, xᵀw. O(d).
  [[nodiscard]] double score(const double* x, Eigen::Index output = 0) const;

  // r = xᵀA⁻¹x. O(d²).
  [[nodiscard]] double variance(const double* x) const;

  // At least r, since A only grows. O(d).
  [[nodiscard]] double variance_bound(const double* x) const;

  // Adds the example (x, y), where y is `target` for one output and 0 for the others. O(d² + dk).
  void learn(const double* x, Eigen::Index output, double target) { update(x, output, target, 1); }

  // Takes back an example that was learned.
  void unlearn(const double* x, Eigen::Index output, double target) {
    update(x, output, target, -1);
  }

  // Adds each row with a target of 1 for its output. Rows whose output is negative are left out.
  void learn_classes(const Features& rows, std::span<const Label> outputs);

  // Adds an output whose targets have all been 0.
  void add_output();

  void serialize(Archive& archive) { archive(inverse_, weights_, prior_variance_, gain_); }

 private:
  void update(const double* x, Eigen::Index output, double target, double sign);

  Matrix inverse_;
  Matrix weights_;
  Vector prior_variance_;
  double gain_ = 1;
};

}  // namespace s2learn
