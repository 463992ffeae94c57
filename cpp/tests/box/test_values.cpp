#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "problems.h"
#include "s2learn/box/level.h"
#include "s2learn/box/model.h"
#include "s2learn/box/warp.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

double depth(const Point& x) { return 0.09 - squared_distance(x, {0.5, 0.5}, 2); }

template <class Margin>
BoxModel fitted(int count, const Margin& margin) {
  std::vector<Answer> answers = random_answers(count, disc);
  for (Answer& answer : answers) answer.margins = {margin(answer.x)};
  BoxModel model(kSquare, -1);
  model.tell(answers);
  return model;
}

}  // namespace

TEST_CASE("a censored example holds the field beyond its bound") {
  const Hyperparameters smooth{.length = {0.3, 0.3}, .blur = 1e-4, .measured = 0.5};
  std::vector<Example> examples{{{0.2, 0.5}, 1, 0.1}, {{0.3, 0.5}, 1}};
  CHECK(LatentField(smooth, kSquare.metric(), examples, {}).mean(examples[1].x) < 0.5);
  examples[1].bound = 1;
  const LatentField field(smooth, kSquare.metric(), examples, {});
  CHECK(field.mean(examples[1].x) > 1);
  CHECK(field.mean(examples[0].x) == doctest::Approx(0.1));
}

TEST_CASE("a warp keeps zero, and agrees with its slope and its inverse") {
  for (const Warp::Kind kind : {Warp::Kind::kOneSided, Warp::Kind::kCentred}) {
    for (const double power : {0.0, 0.5, 2.0}) {
      const Warp warp{kind, 1.5, power};
      CHECK(warp(0) == 0);
      for (const double margin : {-1.2, 0.3, 40.0}) {
        CHECK(warp.inverse(warp(margin)) == doctest::Approx(margin));
        CHECK(std::exp(warp.log_slope(margin)) ==
              doctest::Approx((warp(margin + 1e-6) - warp(margin - 1e-6)) / 2e-6));
      }
    }
  }
}

TEST_CASE("a field with targets is ordinary regression") {
  const std::vector<Example> examples{{{0.2}, 1, 0.5}, {{0.7}, -1, -1.0}};
  const LatentField field({.length = {0.5}, .blur = 0.1, .measured = 1}, Metric{1}, examples, {});
  // Midway, by symmetry, only the sum of the targets counts.
  const double near = 1 + std::exp(-0.125);
  const double sum = 2.01 + 1 + std::exp(-0.5);
  CHECK(field.mean({0.45}) == doctest::Approx(-0.5 * near / sum));
  CHECK(field.belief({0.45}).variance == doctest::Approx(2 - (2 * near * near / sum)));
}

TEST_CASE("smooth margins are trusted, and a saved copy predicts alike") {
  BoxModel model = fitted(25, depth);
  CHECK(model.tree().nodes()[0].patch.trusts_values());
  const auto copy = Archive::load<BoxModel>(Archive::save(model));
  CHECK(disagreement([&](const Point& x) { return copy.predict(x); }, disc) < 0.001);
  std::array<double, 1> margin{};
  copy.write_margins({0.5, 0.6}, margin);
  CHECK(margin[0] == doctest::Approx(0.08).epsilon(1e-3));
}

TEST_CASE("margins that jump give only their signs") {
  const BoxModel model =
      fitted(60, [](const Point& x) { return depth(x) > 0 ? 5 + x[0] : -2 - x[1]; });
  CHECK_FALSE(model.tree().nodes()[0].patch.trusts_values());
}

TEST_CASE("bad margins are refused before anything is learnt") {
  BoxModel model = fitted(3, depth);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const Answer& bad :
       {Answer{{}, 1}, Answer{{}, 1, {1, 1}}, Answer{{}, 0, {1}}, Answer{{}, 0, {nan}}}) {
    CHECK_THROWS_AS(model.tell(std::vector{Answer{{}, 1, {1}}, bad}), std::invalid_argument);
  }
  CHECK(model.answers().size() == 3);
}

TEST_CASE("the chance of a yes is at the level where the field is zero") {
  for (const double level : {0.1, 0.5, 0.75, 0.95}) {
    const auto likelihood =
        Level(level, {}).constrained({.flip = 0.2, .blur = 0.4, .guess = 0.5}).likelihood();
    CHECK(likelihood.chance(1, {0, 0}) == doctest::Approx(level));
    CHECK(likelihood.chance(1, {0.3, 0.1}) + likelihood.chance(-1, {0.3, 0.1}) ==
          doctest::Approx(1));
  }
}
