#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "problems.h"
#include "s2learn/box/chooser.h"
#include "s2learn/box/volume_draws.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

// The part of the square below x + y = 0.5, which is an eighth of it.
class Wedge final : public Region {
 public:
  Wedge() : Region(kSquare) {}

  [[nodiscard]] bool is_whole() const override { return false; }

  [[nodiscard]] std::vector<Place> settle(std::span<const Point> points) const override {
    std::vector<Place> places = Region::settle(points);
    for (Place& place : places)
      place.density = place.draw_density = place.x[0] + place.x[1] < 0.5 ? 8 : 0;
    return places;
  }

  [[nodiscard]] std::vector<Place> draw(std::size_t count, Random& random) const override {
    std::vector<Place> places;
    while (places.size() < count) {
      const Point x = kSquare.cube().draw(random);
      if (x[0] + x[1] < 0.5) places.push_back({x, 8, 8});
    }
    return places;
  }
};

std::vector<Place> probes() {
  Random random(6);
  return Wedge().draw(2000, random);
}

Label near_corner(const Point& x) { return x[0] < 0.1 + (x[1] * x[1]) ? 1 : 0; }

}  // namespace

TEST_CASE("asks stay in a region, and trace the boundary there") {
  for (const Goal goal : {Goal::kAccuracy, Goal::kBalanced}) {
    BoxModel model(kSquare, 0, {}, probes());
    BoxChooser chooser(model, 0, goal);
    for (int round = 0; round < 50; ++round) {
      const Point x = chooser.ask(model, Wedge(), 1).at(0);
      REQUIRE(x[0] + x[1] < 0.5);
      model.tell(std::vector<Answer>{{x, near_corner(x)}});
      chooser.release(x);
    }
    const auto wrong = [&](const Place& p) { return model.predict(p.x) != near_corner(p.x); };
    CHECK(std::ranges::count_if(probes(), wrong) < 20);
  }
}

TEST_CASE("doubt in a region is the whole cube's doubt there, as a share of the region") {
  BoxModel model(kSquare, 0);
  model.tell(random_answers(60, near_corner));
  Random random(7);
  const auto doubt_inside = [&](const Region& region) {
    double sum = 0;
    for (const Doubt& doubt : sample_doubt(model.tree(), 0, region, 4000, {}, random)) {
      sum += doubt.x[0] + doubt.x[1] < 0.5 ? doubt.weight : 0;
    }
    return sum;
  };
  CHECK(doubt_inside(Wedge()) / doubt_inside(Region(kSquare)) == doctest::Approx(8).epsilon(0.1));
}

TEST_CASE("probes measure large balls by counting, and small ones by formula") {
  const Probes sample(kSquare, probes(), 0);
  const Probes::Balls balls(sample, {0.15, 0.15});
  CHECK(balls.volume(2) == doctest::Approx(1));
  CHECK(balls.volume(0.1) / (8 * std::numbers::pi * 0.01) == doctest::Approx(1).epsilon(0.1));
  CHECK(balls.volume(1e-4) / (8 * std::numbers::pi * 1e-8) == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE("every two options are equally far apart") {
  const Metric metric{2, AxisSet(0b10)};
  PointSet set(metric);
  for (int i = 0; i < 100; ++i) set.insert({i / 100.0, ((i % 4) + 0.5) / 5});
  CHECK(set.nearest({0.4, 0.9}).distance == doctest::Approx(Metric::kOptionGap));
  CHECK(set.nearest({0.4, 0.3}).distance == doctest::Approx(0.01));
}

TEST_CASE("draws from the posterior move volume between classes, and more when widened") {
  BoxModel model(kSquare, 0);
  model.tell(random_answers(40, disc));
  std::vector<Point> points;
  for (const Answer& answer : random_answers(1000, disc)) points.push_back(answer.x);
  const std::vector<double> weights(points.size(), 1e-3);
  const auto gains = [&](double widening) {
    return draw_volumes(model, points, weights, std::vector<double>(50, widening));
  };
  CHECK(gains(1).rowwise().sum().cwiseAbs().maxCoeff() < 1e-12);
  CHECK(gains(0).norm() == 0);
  CHECK(gains(1).norm() > 0);
  CHECK(gains(3).norm() > 1.5 * gains(1).norm());
}

TEST_CASE("an answer far outside the cube is kept, and predicted") {
  BoxModel model(kSquare, 0);
  model.tell(std::vector<Answer>{{{5, 5}, 0}});
  CHECK(model.predict({0.5, 0.5}) == 0);
  model.tell(std::vector<Answer>{{{0.5, 0.5}, 1}});
  CHECK(model.predict({0.9, 0.9}) == 1);
  CHECK(model.predict({4, 4}) == 0);
}
