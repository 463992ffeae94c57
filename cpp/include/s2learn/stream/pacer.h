#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "s2learn/common/random.h"

namespace s2learn {

// Spends an allowance of labels along a stream: early, and on the least confident nodes.
//
// A share f of the way through, a label can still help with the 1 − f that remains, and adds less
// the more are known, so the target rate is proportional to (1 − f) / (f + c). It is rescaled at
// every step to what is left of the allowance. A node is asked if its confidence falls in that
// quantile of recent nodes'.
class Pacer {
 public:
  Pacer() = default;
  Pacer(std::int64_t length, std::int64_t allowance, std::uint64_t seed);

  // Each node of the stream gets one of these two calls.
  bool asks(double confidence);
  void skip() { ++step_; }

  void refund() { spent_ = std::max<std::int64_t>(spent_ - 1, 0); }
  void renew() { step_ = spent_ = 0; }

 private:
  [[nodiscard]] double rate() const;

  std::array<double, 256> recent_{};
  std::int64_t remembered_ = 0;
  std::int64_t length_ = 1;
  std::int64_t allowance_ = 0;
  std::int64_t step_ = 0;
  std::int64_t spent_ = 0;
  Random random_;
};

}  // namespace s2learn
