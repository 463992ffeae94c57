#include <doctest/doctest.h>

#include <vector>

#include "s2learn/graph/ordering.h"

using namespace s2learn;

TEST_CASE("a star is eliminated without fill") {
  const Adjacency star(std::vector<std::int64_t>{0, 3, 4, 5, 6},
                       std::vector<Node>{1, 2, 3, 0, 0, 0});
  CHECK(sparse_elimination(star, 10).order.size() == 4);
  CHECK(sparse_elimination(star, 10).entries == 3);
  CHECK(sparse_elimination(star, 0).entries > 0);
}
