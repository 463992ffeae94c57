#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <stdexcept>
#include <vector>

#include "problems.h"
#include "s2learn/box/chooser.h"
#include "s2learn/box/model.h"
#include "s2learn/box/noisy_rival.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

constexpr double kUnknownNoise = -1;
constexpr ExploringParameters kNoExploring{.min_share = 0, .max_share = 0};

struct Learner {
  explicit Learner(const Domain& domain, double noise, const BoxParameters& parameters = {})
      : model(domain, noise, parameters), chooser(model, 0, Goal::kAccuracy, parameters) {}

  template <class Oracle>
  void run(int rounds, std::size_t batch, Oracle oracle) {
    for (; rounds > 0; --rounds) {
      std::vector<Answer> answers;
      for (const Point& x : chooser.ask(model, Region(model.domain()), batch)) {
        answers.push_back({x, oracle(x)});
        chooser.release(x);
      }
      model.tell(answers);
      chooser.update(model);
    }
  }

  Label operator()(const Point& x) const { return model.predict(x); }

  BoxModel model;
  BoxChooser chooser;
};

// An oracle for the disc that gets a tenth of its answers wrong.
auto noisy_disc() {
  return [random = Random(5)](const Point& x) mutable {
    return random.uniform() < 0.1 ? 1 - disc(x) : disc(x);
  };
}

}  // namespace

TEST_CASE("three classes are learnt despite failures, and saved copies carry on exactly") {
  const auto oracle = [](const Point& x) { return x[0] > 0.95 ? kNoAnswer : three_sectors(x); };
  Learner learner(kSquare, kUnknownNoise);
  learner.run(60, 4, oracle);
  CHECK(disagreement(learner, three_sectors) < 0.005);
  CHECK(learner.model.expected_error(Region(kSquare)) < 0.005);
  CHECK(learner.model.noise_rate() == 0);
  CHECK_FALSE(learner.model.noise().likely());

  std::array<double, 3> chances{};
  learner.model.write_chances({0.8, 0.8}, chances);
  CHECK(chances[2] > 0.99);
  CHECK(chances[0] + chances[1] + chances[2] == doctest::Approx(1));

  Learner copy(kSquare, 0);
  copy.model = Archive::load<BoxModel>(Archive::save(learner.model));
  copy.chooser = Archive::load<BoxChooser>(Archive::save(learner.chooser));
  learner.run(2, 9, oracle);
  copy.run(2, 9, oracle);
  CHECK(std::ranges::equal(copy.model.answers(), learner.model.answers()));
}

TEST_CASE("noisy answers are averaged out") {
  double noise = 0;
  SUBCASE("when the noise is stated") { noise = 0.1; }
  SUBCASE("when checks must find it") { noise = kUnknownNoise; }
  Learner learner(kSquare, noise);
  learner.run(60, 4, noisy_disc());
  CHECK(learner.model.noise().likely());
  CHECK(learner.model.noise_rate() > 0.05);
  CHECK(disagreement(learner, disc) < 0.02);
}

TEST_CASE("a model depends on its answers alone, however they were asked and told") {
  Learner learner(kSquare, kUnknownNoise);
  learner.run(20, 3, noisy_disc());
  BoxModel refitted(kSquare, kUnknownNoise);
  refitted.tell(learner.model.answers());
  CHECK(refitted.expected_error(Region(kSquare)) == learner.model.expected_error(Region(kSquare)));
}

TEST_CASE("a box of integers is asked once at each point, and then runs out") {
  const Domain grid{2, {9, 7}};
  Learner learner(grid, kUnknownNoise,
                  {.exploring = {.draws = 1, .thorough_draws = 1, .max_draws = 1}});
  learner.run(20, 4, disc);
  std::set<Point> asked;
  for (const auto& [x, label, margins] : learner.model.answers()) {
    CHECK(x == grid.snap(x));
    CHECK(learner.model.predict(x) == label);
    CHECK(asked.insert(x).second);
  }
  CHECK(asked.size() == 63);
}

TEST_CASE("an integer axis beside a continuous one is learnt at each of its values") {
  const Domain domain{2, {6, 0}};
  Learner learner(domain, kUnknownNoise);
  learner.run(40, 3, disc);
  CHECK(disagreement([&](const Point& x) { return learner(domain.snap(x)); },
                     [&](const Point& x) { return disc(domain.snap(x)); }) < 0.005);
}

TEST_CASE("a large table is fitted in stages, and a chooser made for it works at once") {
  const std::vector<Answer> table = random_answers(500, disc);
  BoxModel model(kSquare, 0, {.tree = {.capacity = 40, .bulk_threshold = 100, .bulk_warm_up = 30}});
  model.tell(table);
  CHECK(disagreement([&](const Point& x) { return model.predict(x); }, disc) < 0.03);
  BoxModel one_by_one(kSquare, 0, {.tree = {.capacity = 40}});
  one_by_one.tell(table);
  CHECK(model.expected_error(Region(kSquare)) != one_by_one.expected_error(Region(kSquare)));

  BoxChooser chooser(model, 0, Goal::kAccuracy, {.exploring = kNoExploring});
  for (const Point& x : chooser.ask(model, Region(model.domain()), 5)) {
    CHECK(std::abs(std::sqrt(squared_distance(x, {0.5, 0.5}, 2)) - 0.3) < 0.05);
  }
}

TEST_CASE("a region where the oracle fails is soon left alone") {
  Learner learner(kSquare, 0);
  learner.run(100, 1, [](const Point& x) { return x[1] > 0.6 ? kNoAnswer : left_or_right(x); });
  CHECK(learner.model.failures().size() < 35);
}

TEST_CASE("a surprise replaces the candidates that were waiting") {
  BoxModel model(kSquare, 0);
  model.tell(random_answers(40, left_or_right));
  BoxChooser chooser(model, 0, Goal::kAccuracy,
                     {.acquisition = {.candidates_per_maturity = 100, .resample_chance = 0},
                      .exploring = kNoExploring});
  const auto off_the_middle = [](const Point& x) { return x[0] > 0.7; };
  CHECK(std::ranges::none_of(chooser.ask(model, Region(model.domain()), 1), off_the_middle));
  model.tell(std::vector<Answer>{{{0.9, 0.5}, 2}});
  CHECK(std::ranges::any_of(chooser.ask(model, Region(model.domain()), 3), off_the_middle));
}

TEST_CASE("a point is not asked while it is held") {
  const BoxModel model(Domain{1, {2}}, kUnknownNoise);
  BoxChooser chooser(model, 0);
  chooser.hold({0.25});
  CHECK(chooser.ask(model, Region(model.domain()), 2) == std::vector<Point>{{0.75}});
  chooser.release({0.25});
  CHECK(chooser.ask(model, Region(model.domain()), 2) == std::vector<Point>{{0.25}});
}

TEST_CASE("a chooser refuses a model that is not its own") {
  Learner learner(kSquare, 0);
  learner.run(5, 2, disc);
  BoxModel other(kSquare, 0);
  SUBCASE("a smaller one") { other.tell(learner.model.answers().first(9)); }
  SUBCASE("one with other answers") { other.tell(random_answers(40, disc)); }
  SUBCASE("one of another box") {
    other = BoxModel(Domain{3, {}}, 0);
    other.tell(learner.model.answers());
  }
  CHECK_THROWS_AS(learner.chooser.update(other), std::invalid_argument);
  CHECK_THROWS_AS(learner.chooser.ask(other, Region(other.domain()), 1), std::invalid_argument);
}

TEST_CASE("a model refuses a flip rate that means nothing") {
  for (const double noise : {0.5, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK_THROWS_AS(BoxModel(kSquare, noise), std::invalid_argument);
  }
}

TEST_CASE("an exact rival refutes noise in answers that have none, and in no others") {
  BoxModel traced(kSquare, 0, {});
  BoxChooser chooser(traced, 0);
  for (int i = 0; i < 80; ++i) {
    const Point x = chooser.ask(traced, Region(kSquare), 1).at(0);
    traced.tell(std::array{Answer{x, disc(x)}});
    chooser.release(std::array{x});
  }
  const auto lead_on = [](std::span<const Answer> answers) {
    BoxModel noisy(kSquare, 0.1, {});
    noisy.tell(answers);
    return noisy_rival_lead(noisy.tree(), {}).value_or(NoisyLead{}).leave_one_out;
  };
  std::vector<Answer> flipped = random_answers(80, disc);
  for (std::size_t i = 0; i < flipped.size(); i += 8) flipped[i].label = 1 - flipped[i].label;
  CHECK(lead_on(traced.answers()) < -8);
  CHECK(lead_on(flipped) > 0);
}
