#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/common/ridge.h"
#include "s2learn/graph/diffusion.h"

namespace s2learn {

// Chooses nodes by a Gaussian field on the graph, held as the stream samplers' ridge model.
//
// It asks the node whose label would most reduce the variance at the nodes in doubt. Doubt is
// exp(−margin / temperature), and the temperature falls as labels come: at first every node is in
// doubt, so it covers the graph, and later only those near a boundary are.
//
// It chooses within a pool of bounded size, whose features are passed to each call, so the cost of
// an ask does not grow with the graph. The rank must be a multiple of eight.
class FieldChooser {
 public:
  FieldChooser() = default;
  FieldChooser(Diffusion pool, std::span<const double> degrees, Index rank, std::uint64_t seed);

  // Up to `count` nodes of the pool, each chosen as if the rows of `pending` and the earlier
  // choices had been answered. They are not offered again until released.
  std::vector<Node> ask(const Features& pool, const Features& pending, std::size_t count);

  // Learns from nodes anywhere in the graph, given their features and their places in the pool,
  // or −1.
  void tell(const Features& features, std::span<const Node> places, std::span<const Label> labels);

  void set_pending(std::span<const Node> places, bool pending);

  void serialize(Archive& archive) {
    archive(model_, diffusion_, degrees_, told_, states_, answers_, random_);
  }

 private:
  enum class State : std::uint8_t { kFree, kPending, kAnswered };

  [[nodiscard]] std::vector<double> doubts(const Features& pool) const;
  std::vector<Node> draw(std::span<const double> doubts, bool favour_hubs, int count);
  std::optional<Node> choose(const Features& pool, std::span<const double> doubts,
                             const Ridge& model);
  void check(std::span<const Node> places) const;

  Ridge model_;  // output 0 is for nodes with no answer, and output k + 1 for class k
  Diffusion diffusion_;
  std::vector<double> degrees_;
  std::vector<Label> told_;
  std::vector<State> states_;
  std::int64_t answers_ = 0;
  Random random_;
};

}  // namespace s2learn
