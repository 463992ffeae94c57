#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/common/types.h"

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
  // `regions` has a number below the count of nodes for each node.
  Pacer(std::span<const Node> regions, std::int64_t allowance, std::uint64_t seed);

  // Each node of the stream gets one of these two calls.
  bool asks(Node node, double confidence);
  void skip(Node node);

  void refund() { spent_ = std::max<std::int64_t>(spent_ - 1, 0); }

  void serialize(Archive& archive) {
    archive(regions_, places_, arrived_, recent_, remembered_, allowance_, step_, spent_, to_come_,
            claims_left_, random_);
  }

 private:
  struct Region {
    Node size = 0;
    Node to_come = 0;

    [[nodiscard]] double next_claim() const;
  };

  [[nodiscard]] double rate(Node node) const;
  void renew();

  std::vector<Region> regions_;
  std::vector<Node> places_;  // each node's region
  std::vector<std::uint8_t> arrived_;
  std::array<double, 256> recent_{};
  std::int64_t remembered_ = 0;
  std::int64_t allowance_ = 0;
  std::int64_t step_ = 0;
  std::int64_t spent_ = 0;
  std::int64_t to_come_ = 0;
  double claims_left_ = 0;  // of all the nodes to come; a node's is 1 on average
  Random random_;
};

}  // namespace s2learn
