#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/common/types.h"

namespace s2learn {

// The nodes that may still be asked, with uniform draws, in about one bit a node.
class Urn {
 public:
  Urn() = default;
  Urn(Node size, std::uint64_t seed);

  [[nodiscard]] bool contains(Node node) const {
    return ((taken_[node / 64] >> (node % 64)) & 1U) == 0;
  }
  void take(Node node);
  void put_back(Node node);

  // A uniformly random member, which stays in the urn.
  std::optional<Node> draw();

  void serialize(Archive& archive) { archive(taken_, shortlist_, size_, left_, random_); }

 private:
  std::vector<std::uint64_t> taken_;
  std::vector<Node> shortlist_;  // once few are left: every member, and some taken since
  Node size_ = 0;
  Node left_ = 0;
  Random random_;
};

}  // namespace s2learn
