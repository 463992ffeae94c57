#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "problems.h"
#include "s2learn/box/islands.h"
#include "s2learn/box/model.h"
#include "s2learn/box/specks.h"
#include "s2learn/box/surroundings.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

template <class Oracle>
double speck_evidence(const Oracle& oracle) {
  const std::vector<Answer> answers = random_answers(400, oracle);
  PointSet places(Metric{2});
  Specks specks;
  for (std::size_t count = 1; count <= answers.size(); ++count) {
    places.insert(answers[count - 1].x, static_cast<int>(count) - 1);
    specks.observe(std::span(answers).first(count), places, kSquare, {});
  }
  return specks.evidence();
}

}  // namespace

TEST_CASE("a ball's volume is exact away from the walls, and a quarter of that in a corner") {
  CHECK(ball_volume({0.5, 0.5}, 0.1, Domain{2}) == doctest::Approx(std::numbers::pi / 100));
  CHECK(ball_volume({0, 0}, 0.1, Domain{2}) == doctest::Approx(std::numbers::pi / 400));
  CHECK(ball_volume({0.5, 0.5, 0.5}, 0.1, Domain{3}) == doctest::Approx(std::numbers::pi / 750));
  CHECK(ball_volume({0.5, 0.5}, 9, Domain{2}) == 1);
}

TEST_CASE("random exact answers miss an island as often as a binomial says") {
  BoxModel model(kSquare, 0);
  model.tell(random_answers(300, left_or_right));
  for (const double volume : {0.001, 0.003, 0.01}) {
    CHECK(std::abs(model.chance_of_missing(volume) - std::pow(1 - volume, 300)) < 0.04);
  }
}

TEST_CASE("an exact answer rules out the islands that hold it, and a noisy one counts against") {
  for (const double flip : {0.0, 0.2}) {
    BoxModel model(kSquare, flip);
    model.tell(std::vector<Answer>{{{0.5, 0.5}, 0}});
    const Surroundings around(model, {0.5, 0.6});
    CHECK(around.empty_volume() == doctest::Approx(std::numbers::pi / 100));
    CHECK(around.likelihood_ratio(0.03) == 1);
    CHECK(around.likelihood_ratio(0.04) == doctest::Approx(flip / (1 - flip)));
    CHECK(Surroundings(model, {0.1, 0.1}).chance() > around.chance());
  }
}

TEST_CASE("a cluster of dissent grows likelier with each answer, until the fit takes it in") {
  BoxModel model(kSquare, 0.1);
  model.tell(random_answers(80, left_or_right));
  const Point centre{0.2, 0.5};
  const double before = Surroundings(model, centre).chance();
  model.tell(std::vector<Answer>{{centre, 1}});
  CHECK(model.predict(centre) == 0);
  CHECK(Surroundings(model, centre).chance() == doctest::Approx(9 * before).epsilon(0.1).scale(0));
  for (int i = 0; i < 14; ++i) {
    model.tell(std::vector<Answer>{{{0.2 + (0.03 * std::cos(i)), 0.5 + (0.03 * std::sin(i))}, 1}});
  }
  CHECK(model.predict(centre) == 1);
  CHECK(model.predict({0.1, 0.1}) == 0);
}

TEST_CASE("specks speak for noise where there are flips, and against it where there are none") {
  Random random(3);
  const auto flipped = [&](const Point& x) {
    return random.uniform() < 0.1 ? 1 - disc(x) : disc(x);
  };
  CHECK(speck_evidence(flipped) > 10);
  CHECK(speck_evidence(disc) < -10);
  CHECK(speck_evidence(three_sectors) < -10);
}
