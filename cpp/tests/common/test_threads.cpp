#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

#include "s2learn/common/threads.h"
#include "s2learn/common/types.h"

using namespace s2learn;

TEST_CASE("every task runs once, even in nested jobs and with two callers") {
  const auto count_visits = [](std::vector<int>& visits) {
    for (int round = 0; round < 200; ++round) {
      in_parallel(10, [&](auto outer) {
        in_parallel(10, [&](auto inner) { ++visits[(10 * outer) + inner]; });
      });
    }
  };
  std::vector<int> own(100);
  std::vector<int> others(100);
  std::thread other([&] { count_visits(others); });
  count_visits(own);
  other.join();
  CHECK(own == std::vector(100, 200));
  CHECK(others == own);
}

TEST_CASE("a task's exception reaches the caller, and the threads go on serving") {
  CHECK_THROWS_AS(in_parallel(99, [](auto task) { require(task != 50, "no"); }),
                  std::invalid_argument);
  std::vector<int> visits(5000);
  for_each_row(5000, [&](auto row) { ++visits[row]; });
  CHECK(visits == std::vector(5000, 1));
}

TEST_CASE("a thread that has run out of tasks helps with a nested job") {
  const int usual = thread_count();
  use_threads(2);
  for (const int starter : {0, 1}) {
    std::atomic<int> begun = 0;
    std::atomic<int> met = 0;
    const auto meet = [&](auto) {
      ++begun;
      const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
      while (begun < 2 && std::chrono::steady_clock::now() < end) std::this_thread::yield();
      met += begun == 2 ? 1 : 0;
    };
    in_parallel(2, [&](auto task) { in_parallel(task == starter ? 2 : 0, meet); });
    CHECK(met == 2);
  }
  use_threads(usual);
}
