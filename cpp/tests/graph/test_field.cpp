#include <doctest/doctest.h>

#include <set>
#include <vector>

#include "s2learn/graph/field_chooser.h"

using namespace s2learn;
using Nodes = std::vector<Node>;

namespace {

Diffusion path_of_three() {
  return {Adjacency(std::vector<std::int64_t>{0, 1, 3, 4}, Nodes{1, 0, 2, 1}),
          std::vector<float>{1, 0.75, 0.25, 1}};
}

}  // namespace

TEST_CASE("diffusion holds told nodes and draws the others towards them") {
  const Scores scores = path_of_three().smooth(Scores::Zero(3, 5), Nodes{0, kNoAnswer, 4}, 3);
  CHECK(scores(0, 0) == 1);
  CHECK(scores(1, 0) == doctest::Approx(0.6 * 0.75));
  CHECK(scores(1, 4) == doctest::Approx(0.6 * 0.25));
  CHECK_THROWS_AS((void)path_of_three().smooth(scores, Nodes{0, 0, 5}, 1), std::invalid_argument);
}

TEST_CASE("the chooser offers each free node once") {
  const std::vector<double> table(std::size_t{3} * 8, 0.5);
  const Features pool(table.data(), 3, 8);
  const Features none(table.data(), 0, 8);
  FieldChooser chooser(path_of_three(), std::vector<double>{1, 2, 1}, 8, 0);
  chooser.tell(Features(table.data(), 2, 8), Nodes{1, -1}, Nodes{2, kNoAnswer});
  const Nodes asked = chooser.ask(pool, none, 5);
  CHECK(std::multiset(asked.begin(), asked.end()) == std::multiset{0, 2});
  chooser.set_pending(Nodes{1, 2}, false);
  CHECK(chooser.ask(pool, none, 5) == Nodes{2});
  CHECK_THROWS_AS(chooser.ask(none, none, 1), std::invalid_argument);
}
