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

TEST_CASE("diffusion is a product of matrices, whatever the degrees and the number of classes") {
  constexpr Node kSize = 90;
  Scores pulls = Scores::Zero(kSize, kSize);
  std::vector<std::int64_t> offsets{0};
  Nodes neighbours;
  std::vector<float> shares;
  for (Node node = 0; node < kSize; ++node, offsets.push_back(std::ssize(shares))) {
    for (Node other = 0; other < kSize; ++other) {
      if (other == node || (node * other) % 7 != 1 + ((node + other) % 3)) continue;
      neighbours.push_back(other);
      shares.push_back(1.0F / static_cast<float>(kSize + other));
      pulls(node, other) = 0.6F * shares.back();
    }
  }
  const Diffusion diffusion(Adjacency(offsets, neighbours), shares);
  const Eigen::VectorXf stays = 1 - pulls.rowwise().sum().array();
  Nodes told(kSize, kNoAnswer);
  told[8] = 2;
  for (const Index classes : {3, 70, 600}) {
    const Scores field = Scores::Random(kSize, classes);
    const Scores first = diffusion.smooth(field, told, 0);
    CHECK(first.row(9).cwiseSign() == field.row(9).cwiseSign());
    Scores expected = first;
    for (int step = 0; step < 2; ++step) {
      expected = (pulls * expected) + (stays.asDiagonal() * first);
      expected.row(8) = Eigen::RowVectorXf::Unit(classes, 2);
    }
    CHECK(diffusion.smooth(field, told, 2).isApprox(expected));
  }
}

TEST_CASE("leaves outvote their hub, and one neighbour does not") {
  const Scores outvoted = path_of_three().smooth(Scores::Zero(3, 2), Nodes{1, 0, 1}, 1);
  CHECK(outvoted(1, 1) == doctest::Approx(2.0 / 3));
  CHECK(outvoted(0, 1) == doctest::Approx(1 / 1.75));
}

TEST_CASE("components share columns and nothing else") {
  const std::vector<float> table(std::size_t{3} * 16, 0.25);
  const Nodes components{0, 1, 2};
  const NodeRows rows{Embedding(table.data(), 3, 16), components};
  ComponentRidge ridge(Nodes{16, 8, 8}, 1);
  ridge.learn(rows, Nodes{1, 0, kNoAnswer});
  Scores expected(3, 2);
  expected << 0, 0.5, 1.0F / 3, 0, 0, 0;
  CHECK(ridge.scores(rows).isApprox(expected));
  CHECK(ridge.variances(rows)[2] == 0.5);

  ridge.unlearn(rows, Nodes{1, kNoAnswer, kNoAnswer});
  CHECK(ridge.scores(rows).row(0).norm() < 1e-6);
  CHECK(ridge.variances(rows)[0] == doctest::Approx(1));

  CHECK_THROWS_AS(ridge.unlearn(rows, Nodes{0, 0, 0}), std::invalid_argument);
  CHECK_THROWS_AS(ridge.learn(rows, Nodes{0}), std::invalid_argument);
  CHECK_THROWS_AS((void)ridge.scores({rows.features, Nodes{0, 1, 3}}), std::invalid_argument);
  CHECK_THROWS_AS((void)ridge.scores({Embedding(table.data(), 3, 8), components}),
                  std::invalid_argument);
  CHECK_THROWS_AS(ComponentRidge(Nodes{7}, 1), std::invalid_argument);
}

TEST_CASE("the chooser offers each free node once") {
  const std::vector<float> table(std::size_t{3} * 8, 0.5);
  const Embedding pool(table.data(), 3, 8);
  const NodeRows none{Embedding(table.data(), 0, 8), {}};
  const Diffusion path = path_of_three();
  Field field(Nodes{8});
  FieldChooser chooser(std::vector<double>{1, 2, 1}, Nodes(3), std::vector<double>(3, 1), 0);
  field.tell({Embedding(table.data(), 2, 8), Nodes(2)}, Nodes{2, kNoAnswer});
  chooser.tell(Nodes{1, -1}, Nodes{2, kNoAnswer});
  const Nodes asked = chooser.ask(field, pool, path, none, 5);
  CHECK(std::multiset(asked.begin(), asked.end()) == std::multiset{0, 2});
  chooser.set_pending(Nodes{1, 2}, false);
  CHECK(chooser.ask(field, pool, path, none, 5) == Nodes{2});
  CHECK_THROWS_AS(chooser.ask(field, none.features, path, none, 1), std::invalid_argument);
  CHECK_THROWS_AS(chooser.ask(Field(Nodes{16}), pool, path, none, 1), std::invalid_argument);
}

TEST_CASE("a failure lowers the doubt near it, and teaches no class") {
  std::vector<float> table(std::size_t{3} * 8);
  table[0] = table[9] = table[18] = 1;
  const Nodes components(3);
  const NodeRows pool{Embedding(table.data(), 3, 8), components};
  const Nodes untold(3, kNoAnswer);
  Field field(Nodes{8});
  field.tell({Embedding(table.data(), 1, 8), Nodes(1)}, Nodes{kNoAnswer});
  const std::vector<double> doubts =
      field.doubts(pool, path_of_three().smooth(field.classes().scores(pool), untold, 3));
  CHECK(doubts[0] < 0.01 * doubts[2]);
  CHECK(field.classes().variances(pool) == std::vector<double>{1, 1, 1});
}

TEST_CASE("a balanced goal moves doubt to the nodes that no class claims") {
  constexpr Node kSize = 8;  // four of a large class, one of a small, one remote, two unreached
  const Nodes columns{0, 0, 0, 0, 1, 2, 0, 0};
  const Nodes components{0, 0, 0, 0, 0, 0, 1, 1};
  std::vector<float> table(std::size_t{kSize} * 8);
  for (Node node = 0; node < kSize; ++node) table[(node * 8) + columns[node]] = 1;
  const NodeRows pool{Embedding(table.data(), kSize, 8), components};
  const Diffusion no_edges(Adjacency(std::vector<std::int64_t>(kSize + 1), Nodes{}), {});
  const Nodes untold(kSize, kNoAnswer);
  Field field(Nodes{8, 8});
  CHECK(field.doubts(pool, no_edges.smooth(field.classes().scores(pool), untold, 3),
                     Goal::kBalanced) == std::vector<double>(kSize, 1));

  field.tell({Embedding(&table[24], 2, 8), Nodes(2)}, Nodes{0, 1});
  const std::vector<double> doubts =
      field.doubts(pool, no_edges.smooth(field.classes().scores(pool), untold, 3), Goal::kBalanced);
  const std::vector<double> plain =
      field.doubts(pool, no_edges.smooth(field.classes().scores(pool), untold, 3));
  CHECK(doubts[5] > 4 * doubts[0]);
  CHECK(plain[5] < 2 * plain[0]);
  CHECK(doubts[6] == 4 * plain[6]);
}

TEST_CASE("a stretch is enclosed only if all the walls that it reaches agree") {
  const Diffusion path = path_of_three();
  CHECK(path.enclosures(Nodes{1, kNoAnswer, 1}) == Nodes{kNoAnswer, 1, kNoAnswer});
  CHECK(path.enclosures(Nodes{kNoAnswer, kNoAnswer, 0}) == Nodes{0, 0, kNoAnswer});
  CHECK(path.enclosures(Nodes{1, kNoAnswer, 0}) == Nodes(3, kNoAnswer));
  CHECK_THROWS_AS((void)path.enclosures(Nodes{1}), std::invalid_argument);
}
