#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/box/noise.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/patch.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"

namespace s2learn {

// Covers the cube with patches. A cell is halved when its patch holds too many answers, so the work
// for an answer stays bounded, and each stretch of boundary gets a smoothness of its own.
class PatchTree {
 public:
  // Nodes keep their numbers for good, and the root is 0.
  struct Node {
    Cell cell;
    int parent = -1;
    int children = 0;           // the lower half's node, followed by the upper's; 0 for a leaf
    int axis = 0;               // along which it was halved
    std::int64_t revision = 0;  // of the latest change in it or below it
    Patch patch{};              // empty unless it is a leaf

    [[nodiscard]] bool is_leaf() const { return children == 0; }
    void serialize(Archive& archive) { archive(cell, parent, children, axis, revision, patch); }
  };

  PatchTree() = default;
  PatchTree(const Cell& cube, const BoxParameters& parameters);

  // Both tell `noise` of the noisy fits in the cells that they halve. The second refits each patch
  // once, which is far faster than adding many answers one by one.
  void add(const Answer& answer, NoiseInference& noise);
  void add_many(std::span<const Answer> answers, NoiseInference& noise);

  // Refits whatever is at odds with what is now known of the noise.
  void refit_for_noise(const NoiseInference& noise);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] int leaf_at(const Point& x) const;
  [[nodiscard]] const Patch& patch_at(const Point& x) const { return nodes_[leaf_at(x)].patch; }

  // A change is a leaf being made, refitted, split, or given an unexpected answer. Each raises the
  // revision, so any number of readers can catch up without the tree knowing of them.
  [[nodiscard]] std::int64_t revision() const { return nodes_[0].revision; }

  // The nodes that have changed since then, with their ancestors.
  [[nodiscard]] std::vector<int> changed_since(std::int64_t revision) const;

  void serialize(Archive& archive) { archive(parameters_, nodes_, random_, capacity_, answers_); }

 private:
  [[nodiscard]] FitContext context(int node, const NoiseInference& noise);
  [[nodiscard]] bool overfull(const Cell& cell, std::size_t answers, const Patch& patch,
                              const NoiseInference& noise) const;
  [[nodiscard]] int axis_to_halve(const Cell& cell, const Patch& patch) const;
  void collect_leaves(int node, const Point& x, std::vector<int>& leaves) const;
  void mark_changed(int node);
  void split(int node, std::span<const Answer> answers, const Patch& predecessor,
             NoiseInference& noise);
  void fill(int node, std::vector<Answer> answers, const Patch& predecessor, NoiseInference& noise);

  BoxParameters parameters_;
  std::vector<Node> nodes_;
  Random random_;        // always seeded alike, so that the fits depend on the answers alone
  double capacity_ = 0;  // the answers that an ordinary patch holds, in this dimension
  std::size_t answers_ = 0;
};

}  // namespace s2learn
