#include "s2learn/graph/symmetric.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "s2learn/common/threads.h"

namespace s2learn {

std::vector<std::int64_t> symmetric_matrix(Node size, std::span<const Node> sources,
                                           std::span<const Node> targets,
                                           std::span<const double> weights, std::span<Node> columns,
                                           std::span<double> values) {
  const std::size_t edges = weights.size();
  require(size >= 0 && size <= kMaxNodes && sources.size() == edges && targets.size() == edges &&
              std::min(columns.size(), values.size()) >= 2 * edges,
          "every edge needs two ends and a weight");
  const auto for_each_entry = [&](const auto& visit) {
    for (std::size_t edge = 0; edge < edges; ++edge) {
      if (sources[edge] == targets[edge] || !(weights[edge] > 0)) continue;
      visit(sources[edge], targets[edge], weights[edge]);
      visit(targets[edge], sources[edge], weights[edge]);
    }
  };
  std::vector<std::int64_t> offsets(size + 1);
  for_each_entry([&](Node row, Node, double) {
    require(row >= 0 && row < size, "an end is not a node");
    ++offsets[row + 1];
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  // The two arrays are filled side by side, since each write waits on main memory.
  in_parallel(2, [&](std::ptrdiff_t task) {
    std::vector<std::int64_t> next = offsets;
    if (task == 0)
      for_each_entry([&](Node row, Node other, double) { columns[next[row]++] = other; });
    if (task == 1)
      for_each_entry([&](Node row, Node, double value) { values[next[row]++] = value; });
  });
  for_each_span(size, 4096, [&](std::ptrdiff_t first, std::ptrdiff_t end) {
    std::vector<std::pair<Node, double>> row;
    for (; first < end; ++first, row.clear()) {
      std::int64_t entry = offsets[first];
      for (auto i = entry; i < offsets[first + 1]; ++i) row.emplace_back(columns[i], values[i]);
      std::ranges::sort(row, {}, &std::pair<Node, double>::first);
      for (const auto& [column, value] : row) {
        columns[entry] = column;
        values[entry++] = value;
      }
    }
  });

  std::int64_t kept = 0;
  for (Node row = 0; row < size; ++row) {
    for (std::int64_t entry = std::exchange(offsets[row], kept); entry < offsets[row + 1];
         ++entry) {
      if (kept > offsets[row] && columns[kept - 1] == columns[entry]) {
        values[kept - 1] = std::max(values[kept - 1], values[entry]);
      } else {
        columns[kept] = columns[entry];
        values[kept++] = values[entry];
      }
    }
  }
  offsets[size] = kept;
  return offsets;
}

}  // namespace s2learn
