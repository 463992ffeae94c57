#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/stream/arrivals.h"

namespace s2learn {

// Spends an allowance of labels along a stream: early in each region of the graph, and on the least
// confident nodes.
//
// Once a share f of a region has arrived, a label there can still help with the 1 − f that remains,
// and adds less the more are known, so the target rate is proportional to (1 − f) / (f + c). It is
// rescaled at every step, so that what is left of the allowance lasts for all that is to come. A
// node is asked if its confidence falls in that quantile of recent nodes'.
//
// A pass ends, and the allowance renews, once every node has arrived.
class Pacer {
 public:
  Pacer() = default;
  // `regions` is as for Arrivals.
  Pacer(std::span<const Node> regions, std::int64_t allowance, std::uint64_t seed);

  [[nodiscard]] bool sorted() const { return arrivals_.sorted(); }

  // Each node of the stream gets one of these three calls. `asks_evenly` keeps one rate for all
  // that is to come, whatever the region.
  bool asks(Node node, double confidence) {
    return decide(node, early_, confidence, early_rate(node));
  }
  bool asks_evenly(Node node, double confidence) {
    return decide(node, even_, confidence, even_rate());
  }
  void skip(Node node);

  void refund() { spent_ = std::max<std::int64_t>(spent_ - 1, 0); }

  void serialize(Archive& archive) {
    archive(arrivals_, early_, even_, allowance_, step_, spent_, claims_left_, random_);
  }

 private:
  struct Recent {
    std::array<double, 256> confidences{};
    std::size_t count = 0;
  };

  [[nodiscard]] double early_rate(Node node) const;
  [[nodiscard]] double even_rate() const;
  bool decide(Node node, Recent& recent, double confidence, double rate);

  Arrivals arrivals_;
  Recent early_;  // the two ways of asking have confidences on different scales
  Recent even_;
  std::int64_t allowance_ = 0;
  std::int64_t step_ = 0;
  std::int64_t spent_ = 0;
  double claims_left_ = 0;  // of all the nodes to come; a node's is 1 on average
  Random random_;
};

}  // namespace s2learn
