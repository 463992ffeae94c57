#include <doctest/doctest.h>

#include "s2learn/box/noise.h"

using namespace s2learn;

namespace {

constexpr NoiseParameters kDefaults;
constexpr double kBeside = kDefaults.check_distance;
constexpr Hyperparameters kExact;
constexpr Hyperparameters kNoisy{.flip = kDefaults.usual_flip};

NoiseInference after_passing(int checks) {
  NoiseInference noise(-1, kDefaults);
  for (; checks > 0; --checks) noise.observe_answer(kBeside, true);
  return noise;
}

}  // namespace

TEST_CASE("one failed check proves noise, and answers farther apart prove nothing") {
  NoiseInference noise = after_passing(0);
  CHECK_FALSE(noise.observe_answer(10 * kBeside, false));
  CHECK_FALSE(noise.likely());
  CHECK(noise.penalty(kNoisy) > noise.penalty(kExact));
  CHECK(noise.initial_flip() == 0);

  CHECK(noise.observe_answer(kBeside, false));
  CHECK(noise.likely());
  CHECK(noise.penalty(kNoisy) < noise.penalty(kExact));
  CHECK(noise.initial_flip() == kDefaults.usual_flip);
  CHECK(noise.calls_for_refit(kExact));
  CHECK_FALSE(noise.calls_for_refit(kNoisy));
  CHECK_FALSE(noise.wants_checks(1));
}

TEST_CASE("checks that pass count against noise, but never rule it out") {
  CHECK(after_passing(2).penalty(kNoisy) > after_passing(1).penalty(kNoisy));
  CHECK(after_passing(100).penalty(kNoisy) == after_passing(10).penalty(kNoisy));
  CHECK(after_passing(100).constrained(kNoisy).noisy());
}

TEST_CASE("specks make noise likely despite the checks, until their evidence is gone") {
  NoiseInference noise = after_passing(100);
  CHECK_FALSE(noise.observe_evidence(kDefaults.convincing_evidence - 2, 1));
  CHECK(noise.observe_evidence(kDefaults.convincing_evidence, 1));
  CHECK_FALSE(noise.observe_evidence(kDefaults.convincing_evidence - 2, 1));
  CHECK(noise.likely());
  CHECK_FALSE(noise.errors_vary());
  CHECK(noise.observe_evidence(-1, 1));
  CHECK_FALSE(noise.likely());
  CHECK(noise.observe_evidence(-99, kDefaults.convincing_evidence + 1));
}

TEST_CASE("after several checks passed, it takes two that fail or one at the very same point") {
  NoiseInference noise = after_passing(kDefaults.telling_checks);
  SUBCASE("two beside") {
    noise.observe_answer(kBeside, false);
    CHECK_FALSE(noise.likely());
    noise.observe_answer(kBeside, false);
  }
  SUBCASE("one at the same point") { noise.observe_answer(0, false); }
  CHECK(noise.likely());
}

TEST_CASE("a stated flip rate is never questioned") {
  for (const double stated : {0.0, 0.2}) {
    NoiseInference noise(stated, kDefaults);
    CHECK_FALSE(noise.observe_answer(0, false));
    CHECK_FALSE(noise.wants_checks(1));
    CHECK(noise.constrained(kNoisy).flip == stated);
    CHECK(noise.repeats_are_useful() == (stated > 0));
  }
}

TEST_CASE("repeats are asked of a noisy oracle only while its errors may vary") {
  NoiseInference noise(0.2, kDefaults);
  for (int repeat = 0; repeat < 20; ++repeat) noise.observe_answer(0, true);
  CHECK_FALSE(noise.repeats_are_useful());
  noise.observe_answer(0, false);
  CHECK(noise.repeats_are_useful());
}

TEST_CASE("checks grow rarer, unless a fit blames noise, and end when the boundary is fine") {
  const NoiseInference noise = after_passing(3);
  CHECK_FALSE(noise.check_is_due(kExact, 40));
  CHECK(noise.check_is_due(kExact, 60));
  CHECK(noise.check_is_due(kNoisy, 40));
  CHECK(noise.wants_checks(1e-3));
  CHECK_FALSE(noise.wants_checks(1e-9));
}

TEST_CASE("a table with no checks gets more effort") {
  CHECK(after_passing(0).min_effort(0.01) == kDefaults.min_effort_unchecked);
  CHECK(after_passing(1).min_effort(0.01) == 0.01);
}

TEST_CASE("the flip rate of earlier cells guides later ones, until the verdict changes") {
  NoiseInference noise = after_passing(0);
  noise.observe_fit({.flip = 0.3});
  CHECK(noise.initial_flip() == doctest::Approx(0.3 + kDefaults.flip_offset));
  CHECK(noise.penalty({.flip = 0.3}) < noise.penalty(kNoisy));
  noise.observe_answer(kBeside, false);
  CHECK(noise.initial_flip() == kDefaults.usual_flip);
}
