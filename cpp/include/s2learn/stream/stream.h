#pragma once

#include <algorithm>
#include <span>

#include "s2learn/common/dense.h"
#include "s2learn/common/interrupt.h"
#include "s2learn/common/types.h"

namespace s2learn {

inline constexpr std::size_t kNodesBetweenChecks = 256;  // for an interrupt

struct Decision {
  Label prediction;
  bool ask;
};

template <class T>
const T* row_of(const Rows<T>& features, Node node) {
  require(node >= 0 && node < features.rows(), "unknown node");
  return features.row(node).data();
}

// Observes each node in turn, and tells the sampler labels[node] whenever it asks. If it is
// interrupted, the sampler stands as after the nodes so far.
template <class Sampler, class T>
void run_stream(Sampler& sampler, const Rows<T>& features, std::span<const Node> nodes,
                std::span<const Label> labels, std::span<Label> predictions,
                std::span<bool> asked) {
  require(std::ssize(labels) == features.rows(), "every node needs a label");
  require(
      std::ranges::all_of(nodes, [&](Node node) { return node >= 0 && node < features.rows(); }),
      "unknown node");
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i % kNodesBetweenChecks == 0) check_for_interrupt();
    // A shuffled stream jumps about a table that is larger than the cache.
    const T* upcoming = features.row(nodes[std::min(i + 4, nodes.size() - 1)]).data();
    for (Eigen::Index j = 0; j < features.cols(); j += 64 / sizeof(T)) prefetch(upcoming + j);
    const Decision decision = sampler.observe(features, nodes[i]);
    predictions[i] = decision.prediction;
    asked[i] = decision.ask;
    if (decision.ask) sampler.tell(features, nodes[i], labels[nodes[i]]);
  }
}

}  // namespace s2learn
