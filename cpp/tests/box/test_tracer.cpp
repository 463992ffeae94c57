#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "s2learn/box/tracer.h"
#include "s2learn/common/kernels.h"

using namespace s2learn;

namespace {

Label sector(const Point& x) { return x[0] + x[1] < 0.8 ? 0 : x[0] < 0.6 ? 1 : 2; }

void answer(Tracer& tracer, std::size_t count) {
  std::vector<Answer> answers;
  for (const Point& x : tracer.ask(count)) {
    answers.push_back({x, x[0] > 0.95 ? kNoAnswer : sector(x)});
    tracer.release(x);
  }
  tracer.tell(answers);
}

}  // namespace

TEST_CASE("the vectorised covariances match the formulas") {
  const std::vector<double> points{0, 1e-8, 0.1, 0.7, 2, 5, 11, 1e9};
  const double origin = 0;
  std::vector<double> k(8);
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    for (int smoothness = 0; smoothness <= Hyperparameters::kSmoothest; ++smoothness) {
      kernels().covariances(points.data(), &origin, k.data(), 8, 1, smoothness);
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
  const LatentField field({.length = {1.0}}, 1, examples, 8);
  const double correlation = (1 + std::exp(-0.5)) / 2;
  const double exact = std::acos(correlation) / (2 * std::numbers::pi);
  CHECK(std::exp(field.evidence()) == doctest::Approx(exact).epsilon(0.01));
  CHECK(std::abs(field.mean({0.5})) < 0.02);
  CHECK(field.mean({0.2}) == doctest::Approx(field.belief({0.2}).mean));
}

TEST_CASE("a point set agrees with a linear search") {
  Random random(1);
  const Cell cube = Domain{3, {}}.cube();
  PointSet set(3);
  std::vector<Point> points;
  for (int i = 0; i < 500; ++i) set.insert(points.emplace_back(cube.draw(random)));
  for (; points.size() > 300; points.pop_back()) set.erase(points.back(), 1e-12);
  for (int i = 0; i < 50; ++i) {
    const Point x = cube.draw(random);
    const auto gap = [&](const Point& p) { return std::sqrt(squared_distance(p, x, 3)); };
    CHECK(set.nearest(x).distance == gap(std::ranges::min(points, {}, gap)));
    CHECK(std::ssize(set.within(x, 0.2, 999)) ==
          std::ranges::count_if(points, [&](const Point& p) { return gap(p) <= 0.2; }));
  }
}

TEST_CASE("a tracer learns three classes, and a saved one carries on exactly") {
  Tracer tracer(Domain{2, {}}, -1, 0);
  for (int round = 0; round < 60; ++round) answer(tracer, 1 + (round % 7));
  auto copy = Archive::load<Tracer>(Archive::save(tracer));
  answer(tracer, 9);
  answer(copy, 9);
  CHECK(copy.ask(5) == tracer.ask(5));
  Random random(2);
  int wrong = 0;
  for (int i = 0; i < 2000; ++i) {
    const Point x{0.9 * random.uniform(), random.uniform()};
    wrong += tracer.predict(x) != sector(x) ? 1 : 0;
  }
  CHECK(wrong < 10);
  CHECK(tracer.expected_error() < 0.005);
}
