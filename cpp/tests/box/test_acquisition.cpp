#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "problems.h"
#include "s2learn/box/acquisition.h"
#include "s2learn/box/model.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

// One patch that has roughly learnt a disc.
struct RoughDisc {
  RoughDisc() { model.tell(random_answers(60, disc)); }

  [[nodiscard]] const Patch& patch() const { return model.tree().nodes()[0].patch; }

  [[nodiscard]] std::vector<Doubt> doubts(const Domain& domain = kSquare) const {
    Random random(3);
    return sample_doubt(patch(), domain.cube(), Region(domain), 100, {}, random);
  }

  [[nodiscard]] std::vector<Candidate> candidates(int count,
                                                  const std::vector<Point>& pending = {}) const {
    Random random(4);
    return best_candidates(patch(), doubts(), pending, count, parameters, random);
  }

  // How far x is from the fitted boundary, in deviations of the field.
  [[nodiscard]] double lead(const Point& x) const {
    const Belief belief = patch().classifiers()[0].field().belief(x);
    return std::abs(belief.mean) / std::sqrt(belief.variance);
  }

  BoxModel model{kSquare, 0};
  AcquisitionParameters parameters{.straddle_share = 0, .min_straddle_variance = 0};
};

}  // namespace

TEST_CASE_FIXTURE(RoughDisc, "doubt adds up to about the volume that is misclassified") {
  double sum = 0;
  for (const Doubt& doubt : doubts()) sum += doubt.weight;
  const double error = disagreement([&](const Point& x) { return model.predict(x); }, disc);
  CHECK(sum > error / 2);
  CHECK(sum < error * 2);
}

TEST_CASE_FIXTURE(RoughDisc, "on integer axes doubt lies only where it can be asked") {
  const Domain grid{2, {15, 20}};
  const std::vector<Doubt> found = doubts(grid);
  REQUIRE(found.size() > 20);
  for (const Doubt& doubt : found) CHECK(doubt.x == grid.snap(doubt.x));
}

TEST_CASE_FIXTURE(RoughDisc, "candidates lie on the boundary, unless they are to straddle it") {
  const auto farthest = [&] {
    double most = 0;
    for (const Candidate& candidate : candidates(6)) most = std::max(most, lead(candidate.x));
    return most;
  };
  CHECK(farthest() < 1e-3);
  parameters = {};
  CHECK(farthest() > 0.01);
  CHECK(farthest() < 2);
}

TEST_CASE_FIXTURE(RoughDisc, "pending points lower the gain, and move the best candidate") {
  const Candidate first = candidates(1).at(0);
  const Candidate second = candidates(1, {first.x}).at(0);
  CHECK(second.gain < first.gain);
  CHECK(squared_distance(first.x, second.x, 2) > 0.1 * 0.1);

  std::vector<Point> pending;
  for (const Candidate& candidate : candidates(12)) pending.push_back(candidate.x);
  CHECK(candidates(1, pending).at(0).gain < first.gain / 2);
}

TEST_CASE_FIXTURE(RoughDisc, "a batch comes best first, and spreads round the boundary") {
  const std::vector<Candidate> batch = candidates(8);
  REQUIRE(batch.size() == 8);
  CHECK(std::ranges::is_sorted(batch, std::greater{}, &Candidate::gain));
  for (int axis = 0; axis < 2; ++axis) {
    CHECK(std::ranges::any_of(batch, [&](const Candidate& c) { return c.x[axis] < 0.35; }));
    CHECK(std::ranges::any_of(batch, [&](const Candidate& c) { return c.x[axis] > 0.65; }));
  }
}
