#include "s2learn/graph/nearest.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr Index kProbesAtOnce = 64;
constexpr Index kPointsAtOnce = 128;
constexpr Index kGroup = 32;  // of distances, which are passed over together if none is small

using Found = std::pair<float, Node>;

// `best` is ascending, and keeps its size.
void enter(std::vector<Found>& best, const float* distances, Index first, Index count) {
  for (Index group = 0; group < count; group += kGroup) {
    if (Eigen::Array<float, kGroup, 1>::Map(distances + group).minCoeff() >= best.back().first)
      continue;
    for (Index i = group; i < std::min(group + kGroup, count); ++i) {
      if (!(distances[i] < best.back().first)) continue;
      const Found found{distances[i], static_cast<Node>(first + i)};
      best.pop_back();
      best.insert(std::ranges::upper_bound(best, found), found);
    }
  }
}

}  // namespace

// |p − x|² − |p|² is the product of (p, 1) and (−2x, |x|²).
Block<Node> nearest_points(const Embedding& points, const Embedding& probes, Index count) {
  const Index depth = points.cols() + 1;
  require(probes.cols() == points.cols() && count >= 1 && count <= points.rows() &&
              points.rows() <= kMaxNodes,
          "the points and the probes do not match");
  std::vector<Block<float>> panels;
  for (Index first = 0; first < points.rows(); first += kPointsAtOnce) {
    const auto some = points.middleRows(first, std::min(kPointsAtOnce, points.rows() - first));
    Block<float>& panel = panels.emplace_back(Block<float>::Zero(depth, kPointsAtOnce));
    panel.topLeftCorner(points.cols(), some.rows()) = -2 * some.transpose();
    panel.bottomLeftCorner(1, some.rows()) = some.rowwise().squaredNorm().transpose();
  }
  Block<Node> result(probes.rows(), count);
  for_each_span(probes.rows(), kProbesAtOnce, [&](Index start, Index stop) {
    check_for_interrupt();
    Block<float> own = Block<float>::Ones(stop - start, depth);
    own.leftCols(points.cols()) = probes.middleRows(start, own.rows());
    Block<float> distances(own.rows(), kPointsAtOnce);
    std::vector best(own.rows(), std::vector(count, Found{std::numeric_limits<float>::max(), 0}));
    for (Index first = 0; first < points.rows(); first += kPointsAtOnce) {
      kernels().single_product({own.data(), depth},
                               {panels[first / kPointsAtOnce].data(), kPointsAtOnce},
                               {distances.data(), kPointsAtOnce}, own.rows(), depth, kPointsAtOnce);
      for (Index row = 0; row < own.rows(); ++row) {
        enter(best[row], &distances(row, 0), first, std::min(kPointsAtOnce, points.rows() - first));
      }
    }
    for (Index row = 0; row < own.rows(); ++row) {
      for (Index k = 0; k < count; ++k) result(start + row, k) = best[row][k].second;
    }
  });
  return result;
}

}  // namespace s2learn
