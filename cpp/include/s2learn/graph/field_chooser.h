#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/graph/field.h"

namespace s2learn {

// Asks the node whose label would most reduce a Field's variance at the nodes in doubt.
//
// It chooses within a pool of bounded size, so the cost of an ask does not grow with the graph.
// Nodes are numbered by their places in the pool, and −1 stands for any node outside it.
class FieldChooser {
 public:
  FieldChooser() = default;
  // For each node of the pool: its degree, its component, and how many nodes it stands for.
  FieldChooser(std::span<const double> degrees, std::span<const Node> components,
               std::span<const double> masses, std::uint64_t seed);

  // Up to `count` nodes, each chosen as if the rows of `pending` and the earlier choices had been
  // answered. They are not offered again until released. `scores` say which are in doubt.
  std::vector<Node> ask(const Field& field, const Embedding& pool, const ScoresView& scores,
                        const NodeRows& pending, std::size_t count, Goal goal = Goal::kAccuracy);

  // Likewise, by the field's own scores, smoothed round the nodes that have been told.
  std::vector<Node> ask(const Field& field, const Embedding& pool, const Diffusion& diffusion,
                        const NodeRows& pending, std::size_t count, Goal goal = Goal::kAccuracy);

  void tell(std::span<const Node> places, std::span<const Label> labels);
  void set_pending(std::span<const Node> places, bool pending);

  void serialize(Archive& archive) {
    archive(degrees_, masses_, components_, by_component_, told_, states_, random_);
  }

 private:
  enum class State : std::uint8_t { kFree, kPending, kAnswered };
  class Outlook;

  // A sample of one component's nodes, a row each, and the doubt that each stands for.
  struct Targets {
    Matrix features;
    double doubt = 0;
    double size = 0;  // of the component
  };

  std::vector<Node> draw(std::span<const Node> nodes, std::span<const double> doubts,
                         bool favour_hubs, Index count);
  Targets targets(Node component, Index width, const Embedding& pool,
                  std::span<const double> doubts);
  std::optional<Node> choose(const Embedding& pool, std::span<const double> doubts,
                             Outlook& outlook);
  void check(std::span<const Node> places) const;

  std::vector<double> degrees_;
  std::vector<double> masses_;
  std::vector<Node> components_;
  std::vector<Node> by_component_;  // the pool, with each component's nodes together
  std::vector<Label> told_;
  std::vector<State> states_;
  Random random_;
  Scores scores_;  // kept for their memory alone, since fresh pages are slow
};

}  // namespace s2learn
