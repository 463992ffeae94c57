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
  const Diffusion path = path_of_three();
  Field field(8);
  FieldChooser chooser(std::vector<double>{1, 2, 1}, 0);
  field.tell(Features(table.data(), 2, 8), Nodes{2, kNoAnswer});
  chooser.tell(Nodes{1, -1}, Nodes{2, kNoAnswer});
  const Nodes asked = chooser.ask(field, pool, path, none, 5);
  CHECK(std::multiset(asked.begin(), asked.end()) == std::multiset{0, 2});
  chooser.set_pending(Nodes{1, 2}, false);
  CHECK(chooser.ask(field, pool, path, none, 5) == Nodes{2});
  CHECK_THROWS_AS(chooser.ask(field, none, path, none, 1), std::invalid_argument);
  CHECK_THROWS_AS(chooser.ask(Field(16), pool, path, none, 1), std::invalid_argument);
}

TEST_CASE("a failure lowers the doubt near it, and teaches no class") {
  std::vector<double> table(std::size_t{3} * 8);
  table[0] = table[9] = table[18] = 1;
  const Features pool(table.data(), 3, 8);
  const Nodes untold(3, kNoAnswer);
  Field field(8);
  field.tell(Features(table.data(), 1, 8), Nodes{kNoAnswer});
  const std::vector<double> doubts = field.doubts(pool, path_of_three(), untold);
  CHECK(doubts[0] < 0.01 * doubts[2]);
  CHECK(field.leverages(pool) == std::vector<double>{1, 1, 1});
}
