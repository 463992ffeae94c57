#include <doctest/doctest.h>

#include <vector>

#include "s2learn/stream/paper_sampler.h"
#include "s2learn/stream/selective_sampler.h"

using namespace s2learn;

TEST_CASE("samplers learn a stream and refuse features of the wrong shape") {
  Matrix table = Matrix::Zero(8, 4);
  table.topRows(2) << 1, 0, 0.9, 0.1, 0, 1, 0.1, 0.9;
  const std::vector<Node> nodes{0, 1, 2, 3};
  const std::vector<Label> labels{1, 0, 1, 0};
  const auto exercise = [&]<class T>(auto sampler, const T* numbers) {
    const Rows<T> features(numbers, 4, 8);
    std::vector<Label> predictions(4);
    std::array<bool, 4> asked{};
    run_stream(sampler, features, nodes, labels, predictions, asked);
    CHECK(predictions[2] == 1);
    CHECK(predictions[3] == 0);
    CHECK_THROWS_AS(sampler.observe(features, 4), std::invalid_argument);
    CHECK_THROWS_AS(sampler.observe(Rows<T>(numbers, 2, 16), 0), std::invalid_argument);
  };
  exercise(PaperSampler(Vector::Ones(8), 2, Asking::kAggressive, 0.1, 2, 0), table.data());
  const Eigen::MatrixXf single = table.cast<float>();
  exercise(SelectiveSampler(std::vector<Node>{8}, std::vector<Node>(4), std::vector<Node>(4), 4, 0),
           single.data());
}

TEST_CASE("the pacer spends exactly its allowance, whatever the confidences do") {
  for (const double drift : {-1.0, 0.0, 1.0}) {
    Pacer pacer(std::vector<Node>(1000), 70, 0);
    int spent = 0;
    for (int step = 0; step < 1000; ++step) spent += pacer.asks(step, drift * step) ? 1 : 0;
    CHECK(spent == 70);
  }
}

TEST_CASE("the pacer keeps labels for the regions to come, and knows a sorted stream") {
  std::vector<Node> regions(1000);
  for (Node node = 0; node < 1000; ++node) regions[node] = node / 250;
  Pacer sorted(regions, 100, 0);
  Pacer mixed = sorted;
  std::array<int, 4> spent{};
  for (Node step = 0; step < 999; ++step) {
    spent.at(regions[step]) += sorted.asks(step, 0) ? 1 : 0;
    mixed.skip((step % 4 * 250) + (step / 4));
    CHECK_FALSE(mixed.sorted());
    if (step == 20) CHECK(sorted.sorted());
  }
  for (const int count : spent) CHECK(std::abs(count - 25) <= 10);
  CHECK_THROWS_AS(Pacer(std::vector<Node>{-1}, 1, 0), std::invalid_argument);
}

TEST_CASE("runs are judged by the label that was known when each node arrived") {
  const auto foretell = [](Node lateness) {
    Runs runs;
    for (Node node = 0; node < 400; ++node) {
      runs.ask(node, kNoAnswer);
      if (node >= lateness) runs.tell(node - lateness, (node - lateness) / 20);
    }
    return runs.foretell();
  };
  CHECK(foretell(0));
  CHECK_FALSE(foretell(15));
}
