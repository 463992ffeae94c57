#include <doctest/doctest.h>

#include <vector>

#include "s2learn/stream/paper_sampler.h"
#include "s2learn/stream/selective_sampler.h"

using namespace s2learn;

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
