#include "s2learn/s2/s2.h"

#include <algorithm>
#include <utility>

#include "s2learn/common/interrupt.h"

namespace s2learn {

template <class Topology>
S2<Topology>::S2(Topology topology, VotingRule rule, bool bisect, std::uint64_t seed)
    : search_(std::move(topology)),
      urn_(search_.topology().size(), seed),
      rule_(rule),
      bisect_(bisect) {
  require(rule.votes >= 1 && rule.blanks >= 1 && rule.in_flight >= 1, "bad voting rule");
}

template <class Topology>
std::vector<Node> S2<Topology>::ask(std::size_t limit, bool one_node) {
  std::vector<Node> asked;
  const auto wants_more = [&] { return asked.size() < limit && (!one_node || asked.empty()); };
  while (wants_more() && !recounts_.empty()) {
    const Node node = recounts_.back();
    recounts_.pop_back();
    request_votes(node, limit, asked);
  }
  while (wants_more()) {
    const std::optional<Node> node = choose();
    if (!node) break;
    request_votes(*node, limit, asked);
  }
  search_.rewind();
  return asked;
}

template <class Topology>
bool S2<Topology>::traced() {
  auto path = search_.next();
  while (path && !target(*path)) path = search_.next();
  search_.rewind();
  return !path;
}

// The node that would bisect a path, or already does: the nearest that may yet be answered.
template <class Topology>
std::optional<Node> S2<Topology>::target(const typename PathSearch<Topology>::Path& path) const {
  return search_.nearest_on(
      path, [&](Node node) { return urn_.contains(node) || records_.at(node).open; });
}

template <class Topology>
std::optional<Node> S2<Topology>::choose() {
  check_for_interrupt();
  while (const auto path = bisect_ ? search_.next() : std::nullopt) {
    const std::uint64_t ends = search_.ends(*path);
    if (bisecting_.contains(ends)) continue;
    const auto node = target(*path);
    if (!node || !urn_.contains(*node)) continue;
    open(*node).ends = ends;
    bisecting_[ends] = *node;
    return node;
  }
  const bool idle = bisect_ && bisecting_.empty();
  std::optional<Node> node = idle ? follow_hint() : std::nullopt;
  if (!node) {
    node = urn_.draw();
    explored_ += node && idle && search_.has_two_labels() ? 1 : 0;
  }
  if (node) open(*node);
  return node;
}

template <class Topology>
std::optional<Node> S2<Topology>::follow_hint() {
  // Territories change as regions are found, so hints are kept until all of them agree at once.
  for (const Hint& hint : hints_) {
    if (urn_.contains(hint.node) && search_.territory(hint.node) != hint.label) {
      return hint.node;
    }
  }
  if (search_.has_two_labels()) hints_.clear();
  return std::nullopt;
}

template <class Topology>
typename S2<Topology>::Record& S2<Topology>::open(Node node) {
  urn_.take(node);
  Record& record = records_[node];
  record.open = record.ballot.votes_needed(rule_) > 0;
  return record;
}

template <class Topology>
void S2<Topology>::close(Record& record) {
  record.open = false;
  bisecting_.erase(std::exchange(record.ends, 0));
}

template <class Topology>
void S2<Topology>::request_votes(Node node, std::size_t limit, std::vector<Node>& asked) {
  Record& record = records_[node];
  if (!record.open) return;
  const int wanted = std::min(record.ballot.votes_needed(rule_), rule_.in_flight);
  for (; record.in_flight < wanted && asked.size() < limit; ++record.in_flight) {
    asked.push_back(node);
  }
  if (record.in_flight < wanted) recounts_.push_back(node);
}

template <class Topology>
void S2<Topology>::tell(std::span<const Node> nodes, std::span<const Label> labels) {
  check(nodes, labels);
  // All votes are counted first, so that a large table of answers gives true majorities.
  for (std::size_t i = 0; i < nodes.size(); ++i) records_[nodes[i]].ballot.add(labels[i]);
  bool overturned = false;
  for (const Node node : nodes) {
    Record& record = records_[node];
    if (record.label == kNoAnswer && record.ballot.votes_needed(rule_) > 0) {
      if (record.open) recounts_.push_back(node);
      continue;
    }
    check_for_interrupt();
    close(record);
    urn_.take(node);
    const Label before = std::exchange(record.label, record.ballot.leader());
    if (before == record.label) continue;
    if (before == kNoAnswer) search_.add_source(node, record.label);
    overturned = overturned || before != kNoAnswer;
  }
  if (overturned) restart_search();
}

template <class Topology>
void S2<Topology>::restart_search() {
  search_.clear();
  for (const auto& [node, label, decided] : standings()) {
    if (decided) search_.add_source(node, label);
  }
  for (const auto& [ends, node] : bisecting_) records_[node].ends = 0;
  bisecting_.clear();
}

template <class Topology>
void S2<Topology>::hold(std::span<const Node> nodes) {
  check(nodes);
  for (const Node node : nodes) {
    ++(urn_.contains(node) ? open(node) : records_[node]).in_flight;
    recounts_.push_back(node);
  }
}

template <class Topology>
void S2<Topology>::release(std::span<const Node> nodes) {
  check(nodes);
  for (const Node node : nodes) {
    const auto found = records_.find(node);
    if (found == records_.end() || found->second.in_flight == 0) continue;
    Record& record = found->second;
    --record.in_flight;
    if (!record.open) continue;
    if (record.in_flight == 0 && record.ballot.leader() == kNoAnswer) {
      close(record);
      urn_.put_back(node);
    } else {
      recounts_.push_back(node);
    }
  }
}

template <class Topology>
void S2<Topology>::hint(std::span<const Node> nodes, std::span<const Label> labels) {
  check(nodes, labels);
  for (std::size_t i = 0; i < nodes.size(); ++i) hints_.push_back({nodes[i], labels[i]});
}

template <class Topology>
std::vector<typename S2<Topology>::Standing> S2<Topology>::standings() const {
  std::vector<Standing> all;
  for (const auto& [node, record] : records_) {
    const Label leader = record.ballot.leader();
    if (leader != kNoAnswer) all.push_back({node, leader, record.label != kNoAnswer});
  }
  std::ranges::sort(all, {}, &Standing::node);
  return all;
}

template <class Topology>
std::vector<std::array<Node, 2>> S2<Topology>::cut_edges() const {
  std::vector<std::array<Node, 2>> edges;
  for (const auto& entry : records_) {
    const Node node = entry.first;
    const Label label = entry.second.label;
    if (label == kNoAnswer) continue;
    search_.topology().for_each_neighbour(node, [&](Node next) {
      if (next < node || urn_.contains(next)) return;
      const Label other = records_.at(next).label;
      if (other != kNoAnswer && other != label) edges.push_back({node, next});
    });
  }
  std::ranges::sort(edges);
  return edges;
}

template <class Topology>
void S2<Topology>::check(std::span<const Node> nodes) const {
  const Node size = search_.topology().size();
  require(std::ranges::all_of(nodes, [&](Node node) { return node >= 0 && node < size; }),
          "unknown node");
}

template <class Topology>
void S2<Topology>::check(std::span<const Node> nodes, std::span<const Label> labels) const {
  check(nodes);
  require(nodes.size() == labels.size(), "nodes and labels differ in length");
  require(std::ranges::all_of(labels, [](Label label) { return label >= kNoAnswer; }), "bad label");
}

template class S2<Adjacency>;
template class S2<Lattice>;

}  // namespace s2learn
