#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "s2learn/common/adjacency.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/ballot.h"
#include "s2learn/common/types.h"
#include "s2learn/s2/lattice.h"
#include "s2learn/s2/path_search.h"
#include "s2learn/s2/urn.h"

namespace s2learn {

// S² (Dasarathy, Nowak and Zhu, 2015): ask the midpoint of the shortest path between differently
// labelled nodes, or a random node when there is no such path. With `bisect` off it is the passive
// baseline. A node is labelled once its vote is decided; until then paths run through it.
template <class Topology>
class S2 {
 public:
  struct Standing {
    Node node;
    Label label;
    bool decided;
  };

  S2() = default;
  S2(Topology topology, VotingRule rule, bool bisect, std::uint64_t seed);

  // Up to `limit` votes to fetch, as their nodes, which become pending. Open ballots come first,
  // then one midpoint for each pair of path ends, then random nodes.
  std::vector<Node> ask(std::size_t limit, bool one_node);

  // Counts votes. It does not end their pending state: release() does.
  void tell(std::span<const Node> nodes, std::span<const Label> labels);

  void hold(std::span<const Node> nodes);
  void release(std::span<const Node> nodes);

  // Labels expected from a coarser look. Where no path is open, a node whose territory contradicts
  // its hint is asked ahead of a random one, so that a region once found is not lost.
  void hint(std::span<const Node> nodes, std::span<const Label> labels);

  // How many random nodes were asked while two labels were known and no path joined them.
  [[nodiscard]] std::int64_t explored() const { return explored_; }

  // Whether every path between different labels has been followed to its cut.
  bool traced();

  // The leading label of every node that has one, by node.
  [[nodiscard]] std::vector<Standing> standings() const;

  // The edges between nodes with different decided labels, in order.
  [[nodiscard]] std::vector<std::array<Node, 2>> cut_edges() const;

  void serialize(Archive& archive) {
    archive(search_, urn_, rule_, records_, recounts_, bisecting_, hints_, explored_, bisect_);
  }

 private:
  struct Record {
    Ballot ballot;
    Label label = kNoAnswer;  // as the search knows it
    int in_flight = 0;
    bool open = false;       // asked, and not yet decided
    std::uint64_t ends = 0;  // of the path that it bisects, while open

    void serialize(Archive& archive) { archive(ballot, label, in_flight, open, ends); }
  };

  struct Hint {
    Node node;
    Label label;
  };

  void check(std::span<const Node> nodes) const;
  void check(std::span<const Node> nodes, std::span<const Label> labels) const;
  std::optional<Node> target(const typename PathSearch<Topology>::Path& path) const;
  std::optional<Node> choose();
  std::optional<Node> follow_hint();
  Record& open(Node node);
  void request_votes(Node node, std::size_t limit, std::vector<Node>& asked);
  void restart_search();
  void close(Record& record);

  PathSearch<Topology> search_;
  Urn urn_;
  VotingRule rule_;
  std::unordered_map<Node, Record> records_;
  std::vector<Node> recounts_;                         // open ballots that may want more votes
  std::unordered_map<std::uint64_t, Node> bisecting_;  // path ends → the open node that bisects it
  std::vector<Hint> hints_;
  std::int64_t explored_ = 0;
  bool bisect_ = true;
};

extern template class S2<Adjacency>;
extern template class S2<Lattice>;

}  // namespace s2learn
