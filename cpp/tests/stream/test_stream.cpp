#include <doctest/doctest.h>

#include <Eigen/LU>
#include <vector>

#include "s2learn/common/kernels.h"
#include "s2learn/graph/ordering.h"
#include "s2learn/stream/paper_sampler.h"
#include "s2learn/stream/selective_sampler.h"

using namespace s2learn;

TEST_CASE("ridge matches the direct solution, on every instruction set and awkward size") {
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    for (const int size : {1, 7, 8, 19}) {
      Ridge ridge(Vector::Constant(size, 0.5), 2, 2);
      Matrix a = 0.5 * Matrix::Identity(size, size);
      Matrix b = Matrix::Zero(size, 2);
      for (int step = 0; step < 40; ++step) {
        const Vector x = Vector::Random(size);
        CHECK(ridge.variance(x.data()) == doctest::Approx(x.dot(a.inverse() * x)));
        CHECK(ridge.variance_bound(x.data()) >= ridge.variance(x.data()) - 1e-12);
        ridge.learn(x.data(), step % 2, -3);
        a += 2 * x * x.transpose();
        b.col(step % 2) -= 3 * x;
      }
      CHECK((a * ridge.weights() - b).norm() < 1e-10);
      CHECK(ridge.inverse() == ridge.inverse().transpose());
    }
  }
  use_instruction_set(instruction_sets().front());
}

TEST_CASE("samplers learn a stream and refuse features of the wrong shape") {
  const std::vector<double> table{1, 0, 0, 1, 0.9, 0.1, 0.1, 0.9};
  const Features features(table.data(), 4, 2);
  const std::vector<Node> nodes{0, 1, 2, 3};
  const std::vector<Label> labels{1, 0, 1, 0};
  const auto exercise = [&](auto sampler) {
    std::vector<Label> predictions(4);
    std::array<bool, 4> asked{};
    run_stream(sampler, features, nodes, labels, predictions, asked);
    CHECK(predictions[2] == 1);
    CHECK(predictions[3] == 0);
    CHECK_THROWS_AS(sampler.observe(features, 4), std::invalid_argument);
    CHECK_THROWS_AS(sampler.observe(Features(table.data(), 2, 4), 0), std::invalid_argument);
  };
  exercise(PaperSampler(Vector::Ones(2), 2, Asking::kAggressive, 0.1, 2, 0));
  exercise(SelectiveSampler(2, std::vector<Node>(4, -1), 4, 0));
}

TEST_CASE("the pacer spends exactly its allowance, whatever the confidences do") {
  for (const double drift : {-1.0, 0.0, 1.0}) {
    Pacer pacer(1000, 70, 0);
    int spent = 0;
    for (int step = 0; step < 1000; ++step) spent += pacer.asks(drift * step) ? 1 : 0;
    CHECK(spent == 70);
  }
}

TEST_CASE("a star is eliminated without fill") {
  const Adjacency star(std::vector<std::int64_t>{0, 3, 4, 5, 6},
                       std::vector<Node>{1, 2, 3, 0, 0, 0});
  CHECK(sparse_elimination_order(star, 3).size() == 4);
  CHECK(sparse_elimination_order(star, 2).empty());
}
