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
class Atlas {
 public:
  struct Page {
    Cell cell;
    int axis = 0;
    int halves = 0;  // the lower half's page, followed by the upper's; 0 for a leaf
    Patch patch;     // leaves only

    void serialize(Archive& archive) { archive(cell, axis, halves, patch); }
  };

  Atlas() = default;
  Atlas(const Domain& domain, NoiseRule noise, std::uint64_t seed);

  void add(const Answer& answer);

  // Refits each patch once, which is far faster than adding many answers one by one.
  void add_many(std::span<const Answer> answers);

  [[nodiscard]] const NoiseRule& noise() const { return noise_; }
  void set_noise(NoiseRule noise);

  [[nodiscard]] std::span<const Page> pages() const { return pages_; }
  [[nodiscard]] int leaf_at(const Point& x) const;

  // The pages that were surprised, refitted, made or split since the last call.
  std::vector<int> take_changes();

  void serialize(Archive& archive) {
    archive(pages_, changes_, noise_, random_, answers_, typical_flip_);
  }

 private:
  [[nodiscard]] FitContext context(int page);
  [[nodiscard]] bool overfull(const Cell& cell, std::size_t answers, const Patch& patch) const;
  void collect_leaves(int page, const Point& x, std::vector<int>& leaves) const;
  void note_flips(const Patch& patch);
  void split(int page, std::span<const Answer> answers, const Patch& relative);
  void fill(int page, std::vector<Answer> answers, const Patch& relative);

  std::vector<Page> pages_;
  std::vector<int> changes_;
  NoiseRule noise_;
  Random random_;
  std::size_t answers_ = 0;
  double typical_flip_ = 0;
};

}  // namespace s2learn
