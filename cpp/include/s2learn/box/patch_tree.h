#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/noise.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/patch.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"

namespace s2learn {

// Covers the cube with patches. A cell is halved when its patch holds too many answers, so the work
// for an answer stays bounded, and each stretch of boundary gets a smoothness of its own.
//
// Halving down to a cluster of answers would cut the empty space round it into many cells, each of
// which must then learn alone. So a cluster gets an inset: a small tree of its own, laid over the
// rest. The patches beneath keep only a few of its answers.
class PatchTree {
 public:
  // Nodes keep their numbers for good, and the cube is 0.
  struct Node {
    Cell cell;
    int root = 0;  // of its own tree
    int parent = -1;
    int children = 0;           // the lower half's node, followed by the upper's; 0 for a leaf
    int axis = 0;               // along which it was halved
    std::int64_t revision = 0;  // of the latest change in it or below it
    std::size_t answers = 0;    // in its tree, if it is a root
    Patch patch{};              // empty unless it is a leaf

    [[nodiscard]] bool is_leaf() const { return children == 0; }
    void serialize(Archive& archive) {
      archive(cell, root, parent, children, axis, revision, answers, patch);
    }
  };

  PatchTree() = default;
  PatchTree(const Domain& domain, const BoxParameters& parameters);

  // Both tell `noise` of the noisy fits in the cells that they halve. The second refits each patch
  // once, which is far faster than adding many answers one by one.
  void add(const Answer& answer, NoiseInference& noise);
  void add_many(std::span<const Answer> answers, NoiseInference& noise);

  // Refits whatever is at odds with what is now known of the noise.
  void refit_for_noise(const NoiseInference& noise);

  // Offers the fits an island of this radius, around an answer that they contradict.
  void try_island(const Answer& dissent, double radius, const NoiseInference& noise);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] int leaf_at(const Point& x) const;
  [[nodiscard]] const Patch& patch_at(const Point& x) const { return nodes_[leaf_at(x)].patch; }

  // The root of the topmost inset that covers x and lies over this node, or −1.
  [[nodiscard]] int inset_over(int node, const Point& x) const;

  // A change is a leaf being made, refitted, split, or given an unexpected answer. Each raises the
  // revision, so any number of readers can catch up without the tree knowing of them.
  [[nodiscard]] std::int64_t revision() const { return revision_; }

  // The nodes that have changed since then, with their ancestors.
  [[nodiscard]] std::vector<int> changed_since(std::int64_t revision) const;

  void serialize(Archive& archive) {
    archive(parameters_, domain_, nodes_, roots_, revision_, random_, capacity_);
  }

 private:
  // A leaf that is still to be fitted. A predecessor is freed once its last such leaf has been.
  struct Vacancy {
    int node;
    std::vector<Answer> answers;
    std::shared_ptr<const Patch> predecessor;
  };

  [[nodiscard]] FitContext context(int node, const NoiseInference& noise, Random& random) const;
  [[nodiscard]] bool overfull(const Cell& cell, std::size_t answers, const Patch& patch,
                              const NoiseInference& noise) const;
  [[nodiscard]] AxisSet halvable(const Cell& cell) const;
  [[nodiscard]] int axis_to_halve(const Cell& cell, const Patch& patch) const;
  [[nodiscard]] int root_at(const Point& x) const { return std::max(inset_over(0, x), 0); }
  [[nodiscard]] std::optional<Cell> cluster_in(int leaf) const;
  [[nodiscard]] bool wants(int leaf, const Point& x, std::span<const Answer> held) const;
  [[nodiscard]] std::vector<int> leaves_near(const Point& x) const;
  [[nodiscard]] std::vector<Answer> near(const Cell& cell, std::span<const Answer> answers) const;
  void add_inset(int leaf, const Cell& cell, NoiseInference& noise);
  void collect_leaves(int node, const Point& x, std::vector<int>& leaves) const;
  void mark_changed(int node);
  std::shared_ptr<const Patch> vacate(int leaf);
  std::vector<Vacancy> split(int node, std::span<const Answer> answers,
                             const std::shared_ptr<const Patch>& predecessor,
                             NoiseInference& noise);
  void fill(std::vector<Vacancy> leaves, NoiseInference& noise);

  BoxParameters parameters_;
  Domain domain_;
  std::vector<Node> nodes_;
  std::vector<int> roots_{0};  // topmost first, which is smallest first
  std::int64_t revision_ = 0;
  Random random_;        // always seeded alike, so that the fits depend on the answers alone
  double capacity_ = 0;  // the answers that an ordinary patch holds, in this dimension
};

}  // namespace s2learn
