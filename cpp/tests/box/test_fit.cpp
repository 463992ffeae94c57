#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "s2learn/box/latent_field.h"
#include "s2learn/common/kernels.h"
#include "s2learn/common/normal.h"

using namespace s2learn;

namespace {

// Takes every step and every centre, so that only the mathematics is left to compare.
constexpr FitParameters kThorough{.residual_share_of_blur = 0,
                                  .new_centre_share = 0,
                                  .max_sweeps = 100,
                                  .sweep_tolerance = 1e-9,
                                  .step_tolerance = 0};

// Evenly spaced on [0, 1], and positive beyond the middle.
std::vector<Example> step_examples(int count) {
  std::vector<Example> examples(count);
  for (int i = 0; i < count; ++i) examples[i] = {{(i + 0.5) / count}, 2 * i < count ? -1.0 : 1.0};
  return examples;
}

struct Posterior {
  Vector mean;
  Matrix covariance;
};

// Algorithm 3.5 of Rasmussen and Williams, for a Matérn 3/2 kernel plus a constant in one
// dimension.
Posterior dense_expectation_propagation(const std::vector<Example>& examples, double length,
                                        double blur) {
  const Index count = std::ssize(examples);
  Matrix sigma(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j) {
      const double t = std::numbers::sqrt3 * std::abs(examples[i].x[0] - examples[j].x[0]) / length;
      sigma(i, j) = 1 + ((1 + t) * std::exp(-t));
    }
  }
  Vector mu = Vector::Zero(count);
  Vector tau = mu;
  Vector nu = mu;
  for (Index step = 0; step < 50 * count; ++step) {
    const Index i = step % count;
    const double variance = 1 / ((1 / sigma(i, i)) - tau[i]);
    const double mean = variance * ((mu[i] / sigma(i, i)) - nu[i]);
    const double spread = variance + (blur * blur);
    const double z = examples[i].y * mean / std::sqrt(spread);
    const double ratio = normal_density(z) / normal_cdf(z);
    const double new_mean = mean + (examples[i].y * variance * ratio / std::sqrt(spread));
    const double new_variance = variance - (variance * variance * ratio * (z + ratio) / spread);
    const double change = (1 / new_variance) - (1 / variance) - tau[i];
    tau[i] += change;
    nu[i] = (new_mean / new_variance) - (mean / variance);
    const Vector column = sigma.col(i);
    sigma -= change / (1 + (change * column[i])) * column * column.transpose();
    mu = sigma.lazyProduct(nu);
  }
  return {mu, sigma};
}

}  // namespace

TEST_CASE("the vectorised covariances match the formulas") {
  const std::vector<double> points{0, 1e-8, 0.1, 0.7, 2, 5, 11, 1e9};
  const double origin = 0;
  std::vector<double> k(8);
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    for (int smoothness = 0; smoothness <= Hyperparameters::kSmoothest; ++smoothness) {
      const double no_cap = 1e300;
      kernels().covariances(points.data(), &origin, &no_cap, k.data(), 8, 1, smoothness);
      for (std::size_t i = 0; i < k.size(); ++i) {
        const double t = points[i] * std::sqrt((2 * smoothness) + 1);
        const std::array expected{std::exp(-t), (1 + t) * std::exp(-t),
                                  (1 + t + (t * t / 3)) * std::exp(-t),
                                  std::exp(-points[i] * points[i] / 2)};
        CHECK(std::abs(k[i] - 1 - expected.at(smoothness)) < (i < 7 ? 1e-15 : 1e-7));
      }
    }
  }
  use_instruction_set(instruction_sets().front());
}

TEST_CASE("the evidence of two examples is near the exact orthant probability") {
  const std::vector<Example> examples{{{0.0}, 1}, {{1.0}, -1}};
  const LatentField field({.length = {1.0}}, Metric{1}, examples, {});
  const double correlation = (1 + std::exp(-0.5)) / 2;
  const double exact = std::acos(correlation) / (2 * std::numbers::pi);
  CHECK(std::exp(field.evidence()) == doctest::Approx(exact).epsilon(0.01));
  // Given the other example alone, each has a chance of exact / ½.
  CHECK(std::exp(field.leave_one_out() / 2) == doctest::Approx(2 * exact).epsilon(0.1));
  CHECK(std::abs(field.mean({0.5})) < 0.02);
  CHECK(field.mean({0.2}) == doctest::Approx(field.belief({0.2}).mean));
}

TEST_CASE("the tilted moments match quadrature") {
  const SignLikelihood likelihood{.flip = 0.1, .blur = 0.3};
  for (const double y : {-1.0, 1.0}) {
    const Belief cavity{0.9, 0.49};
    std::array<double, 3> moments{};
    for (int i = -800; i <= 800; ++i) {
      const double f = cavity.mean + (0.7 * i / 100);
      const double mass = normal_density(i / 100.0) / 100 * (0.1 + (0.8 * normal_cdf(y * f / 0.3)));
      for (int power = 0; power < 3; ++power) moments.at(power) += mass * std::pow(f, power);
    }
    const double mean = moments[1] / moments[0];
    const double variance = (moments[2] / moments[0]) - (mean * mean);
    const TiltedMoments tilted = likelihood.tilted_moments(y, cavity, 0);
    CHECK(likelihood.chance(y, cavity) == doctest::Approx(moments[0]));
    CHECK(std::exp(tilted.log_normaliser) == doctest::Approx(moments[0]));
    CHECK(cavity.mean + (tilted.slope * cavity.variance) == doctest::Approx(mean));
    CHECK((1 - tilted.narrowing) * cavity.variance == doctest::Approx(variance));
  }
}

TEST_CASE("informativeness is the narrowing, averaged over the two answers") {
  for (const SignLikelihood likelihood : {SignLikelihood{}, SignLikelihood{0.2, 0.5}}) {
    const Belief belief{-0.4, 0.8};
    double average = 0;
    for (const double y : {-1.0, 1.0}) {
      average += likelihood.chance(y, belief) * likelihood.tilted_moments(y, belief, 0).narrowing;
    }
    CHECK(likelihood.informativeness(belief) == doctest::Approx(average));
  }
}

TEST_CASE("a field matches dense expectation propagation") {
  std::vector<Example> examples = step_examples(21);  // more than a batch
  examples[3].y = 1;
  const Hyperparameters hyperparameters{.smoothness = 1, .length = {0.4}, .blur = 0.2};
  const std::span<const Example> all(examples);

  LatentField field;
  SUBCASE("when fitted at once") {
    field = LatentField(hyperparameters, Metric{1}, all, kThorough);
  }
  SUBCASE("when grown one example at a time") {
    field = LatentField(hyperparameters, Metric{1}, all.first(2), kThorough);
    for (std::size_t size = 3; size <= all.size(); ++size) field.add(all.first(size), kThorough);
    for (int sweep = 0; sweep < 20; ++sweep) field.refine(all, kThorough);
  }

  const Posterior expected = dense_expectation_propagation(examples, 0.4, 0.2);
  std::vector<Point> points(examples.size());
  std::ranges::transform(examples, points.begin(), &Example::x);
  const std::vector<Belief> beliefs = field.beliefs(points);
  CHECK((field.covariance(points) - expected.covariance).cwiseAbs().maxCoeff() < 1e-6);
  for (Index i = 0; i < std::ssize(points); ++i) {
    CHECK(field.mean(points[i]) == doctest::Approx(expected.mean[i]));
    CHECK(field.belief(points[i]).variance == doctest::Approx(expected.covariance(i, i)));
    CHECK(beliefs[i].mean == doctest::Approx(expected.mean[i]));
    CHECK(beliefs[i].variance == doctest::Approx(expected.covariance(i, i)));
  }
}

TEST_CASE("a field's slope is that of its mean, whatever its smoothness") {
  constexpr double kStep = 1e-6;
  std::vector<Example> examples = step_examples(12);
  for (Example& example : examples) example.x[1] = std::fmod(7.3 * example.x[0], 1);
  for (int smoothness = 0; smoothness <= Hyperparameters::kSmoothest; ++smoothness) {
    const LatentField field({.smoothness = smoothness, .length = {0.3, 0.8}}, Metric{2}, examples,
                            {});
    const Point x{0.41, 0.23};
    for (const int axis : {0, 1}) {
      Point near = x;
      near[axis] += kStep;
      const double rise = (field.mean(near) - field.mean(x)) / kStep;
      CHECK(field.slope(x)[axis] == doctest::Approx(rise).epsilon(1e-4));
    }
  }
}

TEST_CASE("a smooth exact fit agrees with every example from few centres") {
  const std::vector<Example> examples = step_examples(100);
  const LatentField field({.length = {1.0}}, Metric{1}, examples, {});
  CHECK(field.rank() < 12);
  CHECK(std::ranges::all_of(examples, [&](const Example& e) { return e.y * field.mean(e.x) > 0; }));
  CHECK(LatentField({.length = {0.1}}, Metric{1}, examples, {.max_rank = 5}).rank() == 5);

  std::vector<Example> contrary = examples;
  contrary.front().y = 1;
  CHECK_FALSE(field.has_diverged(examples, {}));
  CHECK(field.has_diverged(contrary, {}));
}

TEST_CASE("a field with flips overrules a wrong answer, and scores better for it") {
  std::vector<Example> examples = step_examples(40);
  examples[8].y = 1;
  const LatentField exact({.smoothness = 1, .length = {0.5}}, Metric{1}, examples, {});
  const LatentField noisy({.smoothness = 1, .length = {0.5}, .flip = 0.05}, Metric{1}, examples,
                          {});
  CHECK(exact.mean(examples[8].x) > 0);
  CHECK(noisy.mean(examples[8].x) < 0);
  CHECK(noisy.agreement(8) < 0.1);
  CHECK(noisy.agreement(9) > 0.9);
  CHECK(noisy.evidence() > exact.evidence());
}
