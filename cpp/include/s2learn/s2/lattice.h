#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

// A box of cells, each joined to those that share a face with it. Cells are numbered in C order,
// and neighbours come from the number: no edges are stored.
class Lattice {
 public:
  Lattice() = default;
  explicit Lattice(std::span<const Node> shape);

  [[nodiscard]] Node size() const { return size_; }

  template <class Visit>
  void for_each_neighbour(Node cell, const Visit& visit) const {
    auto rest = static_cast<std::uint32_t>(cell);
    Node stride = 1;
    for (const std::uint32_t width : widths_) {
      const std::uint32_t position = rest % width;
      rest /= width;
      if (position > 0) visit(cell - stride);
      if (position + 1 < width) visit(cell + stride);
      stride *= static_cast<Node>(width);
    }
  }

  void prepare(Node /*later*/, Node /*soon*/) const {}

  void serialize(Archive& archive) { archive(widths_, size_); }

 private:
  std::vector<std::uint32_t> widths_;  // last axis first
  Node size_ = 1;
};

}  // namespace s2learn
