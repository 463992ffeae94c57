#pragma once

#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/patch.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"

namespace s2learn {

// Covers the cube with patches. A cell is halved when its patch holds too many answers, so the work
// for an answer stays bounded, and each stretch of boundary gets a smoothness of its own.
class PatchTree {
 public:
  struct Node {
    Cell cell;
    int axis = 0;
    int children = 0;  // the lower half's node, followed by the upper's; 0 for a leaf
    Patch patch;       // leaves only

    void serialize(Archive& archive) { archive(cell, axis, children, patch); }
  };

  PatchTree() = default;
  PatchTree(const Domain& domain, NoiseRule noise, std::uint64_t seed);

  void add(const Answer& answer);

  // Refits each patch once, which is far faster than adding many answers one by one.
  void add_many(std::span<const Answer> answers);

  [[nodiscard]] const NoiseRule& noise() const { return noise_; }
  void set_noise(NoiseRule noise);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] int leaf_at(const Point& x) const;

  // The nodes that were surprised, refitted, made or split since the last call.
  std::vector<int> take_changes();

  void serialize(Archive& archive) {
    archive(nodes_, changes_, noise_, random_, answers_, typical_flip_);
  }

 private:
  [[nodiscard]] FitContext context(int node);
  [[nodiscard]] bool overfull(const Cell& cell, std::size_t answers, const Patch& patch) const;
  void collect_leaves(int node, const Point& x, std::vector<int>& leaves) const;
  void note_flips(const Patch& patch);
  void split(int node, std::span<const Answer> answers, const Patch& predecessor);
  void fill(int node, std::vector<Answer> answers, const Patch& predecessor);

  std::vector<Node> nodes_;
  std::vector<int> changes_;
  NoiseRule noise_;
  Random random_;
  std::size_t answers_ = 0;
  double typical_flip_ = 0;
};

}  // namespace s2learn
