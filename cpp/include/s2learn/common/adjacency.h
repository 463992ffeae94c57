#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

// A graph whose edges are stored, as the pattern of a symmetric CSR matrix.
class Adjacency {
 public:
  Adjacency() = default;
  Adjacency(std::span<const std::int64_t> offsets, std::span<const Node> neighbours);

  [[nodiscard]] Node size() const { return static_cast<Node>(offsets_.size()) - 1; }

  [[nodiscard]] std::size_t entries() const { return neighbours_.size(); }

  [[nodiscard]] std::int64_t first_entry(Node node) const { return offsets_[node]; }

  [[nodiscard]] std::span<const std::int64_t> offsets() const { return offsets_; }
  [[nodiscard]] std::span<const Node> neighbours() const { return neighbours_; }

  template <class Visit>
  void for_each_neighbour(Node node, const Visit& visit) const {
    const std::int64_t end = offsets_[node + 1];
    for (std::int64_t i = offsets_[node]; i < end; ++i) visit(neighbours_[i]);
  }

  // Fetches the two levels of the table ahead of a search: one for `later`, the next for `soon`.
  void prepare(Node later, Node soon) const {
    prefetch(&offsets_[later]);
    prefetch(neighbours_.data() + offsets_[soon]);
  }

  void serialize(Archive& archive) { archive(offsets_, neighbours_); }

 private:
  std::vector<std::int64_t> offsets_{0};
  std::vector<Node> neighbours_;
};

}  // namespace s2learn
