#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "s2learn/s2/clusteredness.h"
#include "s2learn/s2/s2.h"

using namespace s2learn;
using Nodes = std::vector<Node>;

namespace {

constexpr Node kSide = 24;

Label quadrant(Node cell) { return (cell / kSide < 9 ? 0 : 1) + (cell % kSide < 15 ? 0 : 2); }

S2<Lattice> square(VotingRule rule = {}) { return {Lattice(Nodes{kSide, kSide}), rule, true, 1}; }

void answer(S2<Lattice>& s2, const Nodes& cells) {
  std::vector<Label> labels(cells.size());
  std::ranges::transform(cells, labels.begin(), quadrant);
  s2.tell(cells, labels);
  s2.release(cells);
}

}  // namespace

TEST_CASE("S2 bisects a line") {
  S2<Lattice> s2(Lattice(Nodes{1025}), {}, true, 0);
  s2.tell(Nodes{0, 1024}, Nodes{0, 1});
  for (int step = 0; step < 10; ++step) {
    const Nodes asked = s2.ask(1, true);
    s2.tell(asked, Nodes{asked.at(0) >= 700 ? 1 : 0});
    s2.release(asked);
  }
  CHECK(s2.traced());
  CHECK(s2.cut_edges() == std::vector<std::array<Node, 2>>{{699, 700}});
}

TEST_CASE("S2 finds the whole cut through batches, votes and releases, and then runs dry") {
  S2<Lattice> s2 = square({3, 2, 3});
  Random random(5);
  std::size_t answers = 0;
  for (Nodes asked; !(asked = s2.ask(1 + random.below(9), false)).empty();) {
    if (random.below(4) == 0) {
      s2.release(asked);
    } else {
      answer(s2, asked);
      answers += asked.size();
    }
  }
  CHECK(answers == std::size_t{2} * kSide * kSide);
  CHECK(s2.cut_edges().size() == std::size_t{2} * kSide);
}

TEST_CASE("a saved S2 carries on exactly as the original does") {
  S2<Lattice> original = square();
  for (int step = 0; step < 10; ++step) answer(original, original.ask(2, false));
  std::string bytes = Archive::save(original);
  auto copy = Archive::load<S2<Lattice>>(bytes);
  for (int step = 0; step < 100; ++step) {
    const Nodes asked = original.ask(2, false);
    REQUIRE(copy.ask(2, false) == asked);
    answer(original, asked);
    answer(copy, asked);
  }
  bytes[3] ^= 1;
  CHECK_THROWS_AS(Archive::load<S2<Lattice>>(bytes), std::invalid_argument);
}

TEST_CASE("bad input is refused before it changes anything") {
  S2<Lattice> s2 = square();
  CHECK_THROWS_AS(s2.tell(Nodes{0, kSide * kSide}, Nodes{0, 0}), std::invalid_argument);
  CHECK_THROWS_AS(s2.tell(Nodes{0, 1}, Nodes{0}), std::invalid_argument);
  CHECK_THROWS_AS(s2.tell(Nodes{0}, Nodes{-2}), std::invalid_argument);
  CHECK_THROWS_AS(s2.hold(Nodes{-1}), std::invalid_argument);
  CHECK(s2.standings().empty());
  CHECK_THROWS_AS(Lattice(Nodes{1 << 20, 1 << 20}), std::invalid_argument);
  CHECK_THROWS_AS(Adjacency(std::vector<std::int64_t>{0, 1}, Nodes{1}), std::invalid_argument);
  CHECK_THROWS_AS(Adjacency(std::vector<std::int64_t>{0, 2}, Nodes{0}), std::invalid_argument);
}

TEST_CASE("clusteredness adds the distances along both sides of the cut") {
  // Two paths, 0–1–2 and 3–4, with cut edges 0–3 and 2–4.
  const Adjacency uncut(std::vector<std::int64_t>{0, 1, 3, 4, 5, 6}, Nodes{1, 0, 2, 1, 4, 3});
  CHECK(clusteredness(uncut, Nodes{0, 2}, Nodes{3, 4}, Nodes{0, 0}) == 4);
  CHECK_THROWS_AS(clusteredness(uncut, Nodes{0, 3}, Nodes{4, 2}, Nodes{0, 0}),
                  std::invalid_argument);
}
