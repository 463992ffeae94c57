#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "s2learn/box/weights.h"
#include "s2learn/common/kernels.h"
#include "s2learn/common/random.h"

using namespace s2learn;

TEST_CASE("a batch of observations gives what the dense update does, on every instruction set") {
  constexpr Index kWeights = 24;
  constexpr Index kPoints = 11;
  Random random(0);
  const Matrix features = Matrix::NullaryExpr(kWeights, kPoints, [&] { return random.normal(); });
  std::vector<Index> columns(kPoints);
  std::iota(columns.begin(), columns.end(), 0);

  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    Matrix covariance = Matrix::Identity(kWeights, kWeights);
    Vector mean = Vector::Zero(kWeights);
    Weights weights;
    weights.grow(kWeights);
    Weights::Batch batch(weights);
    for (const double precision : {3.0, -2.0}) {  // the second takes back most of the first
      batch.open(features, columns);
      for (const Index i : columns) {
        const Vector direction = covariance.lazyProduct(features.col(i));
        const Belief belief = batch.turn_to(i);
        CHECK(belief.mean == doctest::Approx(mean.dot(features.col(i))));
        CHECK(belief.variance == doctest::Approx(direction.dot(features.col(i))));
        batch.absorb(precision, 0.1);
        mean += 0.1 * direction;
        covariance -= precision / (1 + (precision * belief.variance)) *
                      direction.lazyProduct(direction.transpose());
      }
      batch.close();
    }
    const Vector other = Vector::LinSpaced(kWeights, -1, 1);
    CHECK(weights.mean().isApprox(mean, 1e-9));
    CHECK(weights.covariance_with(other.data()).isApprox(covariance.lazyProduct(other), 1e-9));
  }
  use_instruction_set(instruction_sets().front());
}
