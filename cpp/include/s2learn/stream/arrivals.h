#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

// Which nodes have arrived in one pass of a stream, region by region.
class Arrivals {
 public:
  struct Region {
    Node size = 0;
    Node to_come = 0;
  };

  Arrivals() = default;
  // `regions` has a number, below the count of nodes, for each node.
  explicit Arrivals(std::span<const Node> regions);

  [[nodiscard]] std::int64_t size() const { return std::ssize(places_); }
  [[nodiscard]] std::int64_t to_come() const { return to_come_; }
  [[nodiscard]] bool has(Node node) const { return arrived_[node] != 0; }
  [[nodiscard]] const Region& region_of(Node node) const { return regions_[places_[node]]; }

  // Whether nodes have joined others of their region far more often than a shuffle would have it.
  [[nodiscard]] bool sorted() const { return test_.passed; }

  // Takes a node that has not arrived.
  void add(Node node);
  void restart();

  void serialize(Archive& archive) { archive(regions_, places_, arrived_, to_come_, test_); }

 private:
  // A node's company is the number of its region that came before it.
  struct OrderTest {
    double company = 0;          // summed over the nodes to come
    double squared_company = 0;  // likewise
    double excess = 0;           // of the arrivals' company over its mean in a shuffle
    double variance = 0;         // of that excess
    bool passed = false;
  };

  std::vector<Region> regions_;
  std::vector<Node> places_;  // each node's region
  std::vector<std::uint8_t> arrived_;
  std::int64_t to_come_ = 0;
  OrderTest test_;
};

}  // namespace s2learn
