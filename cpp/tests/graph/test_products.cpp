#include <doctest/doctest.h>

#include "s2learn/common/kernels.h"
#include "s2learn/common/random.h"
#include "s2learn/graph/products.h"
#include "s2learn/graph/symmetric.h"
#include "s2learn/graph/tall.h"

using namespace s2learn;

namespace {

// A Laplacian with 1 added to its diagonal, in both forms.
struct Sample {
  Matrix dense;
  Adjacency pattern;
  std::vector<double> values;

  Sample(Node size, int edges) : dense(Matrix::Identity(size, size)) {
    Random random(1);
    for (int edge = 0; edge < edges; ++edge) {
      const auto a = static_cast<Index>(random.below(size));
      const auto b = static_cast<Index>(random.below(size));
      dense(a, a) += 1, dense(b, b) += 1, dense(a, b) -= 1, dense(b, a) -= 1;
    }
    std::vector<std::int64_t> offsets{0};
    std::vector<Node> columns;
    for (Node row = 0; row < size; ++row, offsets.push_back(std::ssize(values))) {
      for (Node column = 0; column < size; ++column) {
        if (dense(column, row) == 0) continue;
        columns.push_back(column);
        values.push_back(dense(column, row));
      }
    }
    pattern = {offsets, columns};
  }
};

}  // namespace

TEST_CASE("the products are Eigen's, at any width and with every instruction set") {
  const Sample sample(1100, 2000);
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    for (const Index width : {1, 19}) {
      const Block<double> x = Block<double>::Random(1100, width);
      Block<double> out(1100, width);
      chebyshev<double>(sample.pattern, sample.values, 2, {x.data(), 1100, width},
                        {out.data(), 1100, width});
      const Matrix once = sample.dense.lazyProduct(x);
      CHECK(out.isApprox((sample.dense.lazyProduct(once) / 2) - x));
    }
    const Block<float> a = Block<float>::Random(21, 13);
    const Block<float> b = Block<float>::Random(13, 48);
    Block<float> c(21, 48);
    kernels().single_product({a.data(), 13}, {b.data(), 48}, {c.data(), 48}, 21, 13, 48);
    CHECK(c.isApprox(a.lazyProduct(b)));
  }
  use_instruction_set(instruction_sets().front());
}

TEST_CASE("a symmetric matrix drops loops and keeps the largest of repeated edges") {
  using Nodes = std::vector<Node>;
  Nodes columns(10);
  std::vector<double> values(10);
  const std::vector<double> weights{1, 3, 5, 0, 2};
  const auto offsets =
      symmetric_matrix(4, Nodes{2, 0, 1, 1, 0}, Nodes{0, 2, 1, 2, 1}, weights, columns, values);
  CHECK(offsets == std::vector<std::int64_t>{0, 2, 3, 4, 4});
  CHECK(Nodes(columns.begin(), columns.begin() + 4) == Nodes{1, 2, 0, 0});
  CHECK(std::vector(values.begin(), values.begin() + 4) == std::vector<double>{2, 3, 2, 3});
  CHECK_THROWS_AS(symmetric_matrix(2, Nodes{2}, Nodes{0}, {weights.data(), 1}, columns, values),
                  std::invalid_argument);
}

TEST_CASE_TEMPLATE("products with some columns of a tall block are Eigen's", T, float, double) {
  for (const Index rows : {0, 1, 1001}) {
    Block<T> block = Block<T>::Random(rows, 40);
    const Block<double> before = block.template cast<double>();
    const Block<double> amounts = Block<double>::Random(21, 3);
    const Block<double> sums = overlaps<T>(block.middleCols(1, 21), block.rightCols(3));
    CHECK(sums.isApprox(before.middleCols(1, 21).transpose() * before.rightCols(3)));

    const Block<double> product = before.middleCols(1, 21) * amounts;
    combine<T>(block.rightCols(3), block.middleCols(1, 21), amounts, true);
    combine<T>(block.middleCols(1, 3), block.middleCols(1, 21), amounts, false);
    CHECK(block.rightCols(3).isApprox((before.rightCols(3) + product).cast<T>()));
    CHECK(block.middleCols(1, 3).isApprox(product.cast<T>()));
  }
}
