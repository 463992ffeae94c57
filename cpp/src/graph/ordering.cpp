#include "s2learn/graph/ordering.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <utility>

namespace s2learn {

namespace {

std::vector<Node> minimum_degree_order(const Adjacency& graph) {
  // Wide indices: the ordering's workspace is a multiple of the number of edges.
  using Pattern = Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t>;
  Pattern pattern(graph.size(), graph.size());
  {
    std::vector<Eigen::Triplet<float>> lower;
    for (Node node = 0; node < graph.size(); ++node) {
      lower.emplace_back(node, node, 1);
      graph.for_each_neighbour(node, [&](Node next) {
        if (next > node) lower.emplace_back(next, node, 1);
      });
    }
    pattern.setFromTriplets(lower.begin(), lower.end());
  }
  Eigen::AMDOrdering<std::int64_t>::PermutationType order;
  Eigen::AMDOrdering<std::int64_t>()(pattern.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

}  // namespace

Elimination sparse_elimination(const Adjacency& graph, std::int64_t most_entries) {
  require(graph.size() > 0, "the graph has no nodes");
  std::vector<Node> order = minimum_degree_order(graph);
  std::vector<Node> place(order.size());
  for (Node row = 0; row < graph.size(); ++row) place[order[row]] = row;

  // A row of the factor has an entry at each node on the way up the elimination tree from the
  // row's earlier neighbours.
  std::vector<Node> parent(order.size(), -1);
  std::vector<Node> last_row(order.size(), -1);
  std::int64_t entries = 0;
  for (Node row = 0; row < graph.size() && entries <= most_entries; ++row) {
    graph.for_each_neighbour(order[row], [&](Node next) {
      for (Node at = place[next]; at < row && last_row[at] != row; at = parent[at]) {
        if (parent[at] < 0) parent[at] = row;
        last_row[at] = row;
        ++entries;
      }
    });
  }
  return {std::move(order), entries};
}

}  // namespace s2learn
