#include "s2learn/graph/diffusion.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr float kPull = 0.6F;  // of the neighbours, against the field

constexpr Index kPanel = 16;  // classes that are smoothed together, which fill a cache line
constexpr Index kPanelsAtOnce = 5;
constexpr Index kRowsAtOnce = 1024;

// A class that has had few labels spreads too little, so small classes are raised part of the way.
Eigen::RowVectorXf balancing_factors(const Scores& field) {
  Scores sums = Scores::Zero((field.rows() / kRowsAtOnce) + 1, field.cols());
  for_each_span(field.rows(), kRowsAtOnce, [&](Index first, Index end) {
    Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(field.cols());
    for (Index row = first; row < end; ++row) sum += field.row(row).cwiseMax(0);
    sums.row(first / kRowsAtOnce) = sum;
  });
  const Eigen::RowVectorXf masses = sums.colwise().sum() / static_cast<float>(field.rows());
  const Eigen::RowVectorXf factors = (masses.array() + 1e-3F).pow(-0.25F);
  const float total = masses.dot(factors);
  return factors * (total > 0 ? masses.sum() / total : 1);
}

}  // namespace

Diffusion::Diffusion(Adjacency graph, std::span<const float> shares) : graph_(std::move(graph)) {
  require(shares.size() == graph_.entries(), "every edge needs a share");
  for (const float share : shares) pulls_.push_back(kPull * share);
  for (Node node = 0; node < size(); ++node) {
    stays_.push_back(1 - std::accumulate(pulls_.begin() + graph_.first_entry(node),
                                         pulls_.begin() + graph_.first_entry(node + 1), 0.0F));
  }
}

void Diffusion::hold_told(Scores& field, std::span<const Label> told) const {
  for (Node node = 0; node < size(); ++node) {
    if (told[node] >= 0) field.row(node) = Eigen::RowVectorXf::Unit(field.cols(), told[node]);
  }
  for (Node node = 0; node < size(); ++node) {
    if (told[node] < 0) continue;
    const float* pull = pulls_.data() + graph_.first_entry(node);
    graph_.for_each_neighbour(node, [&](Node other) {
      if (told[other] >= 0) field(other, told[node]) += *pull / kPull;
      ++pull;
    });
  }
  for (Node node = 0; node < size(); ++node) {
    if (told[node] >= 0) field.row(node) /= field.row(node).sum();
  }
}

Scores Diffusion::smooth(Scores field, std::span<const Label> told, int steps) const {
  require(field.rows() == size() && std::ssize(told) == size(), "every node needs a row");
  const Eigen::Index classes = field.cols();
  require(std::ranges::all_of(told, [&](Label label) { return label < classes; }), "unknown label");
  const Eigen::RowVectorXf factors = balancing_factors(field);
  hold_told(field, told);
  std::vector<Node> held;
  for (Node node = 0; node < size(); ++node) {
    if (told[node] >= 0) held.push_back(node);
  }
  const auto smooth_panel = [&](Index start, Index stop, Scores& own, Scores& now, Scores& next) {
    check_for_interrupt();
    const Index count = stop - start;
    for_each_span(size(), kRowsAtOnce, [&](Index first, Index end) {
      now.middleRows(first, end - first).setZero();
      for (Index node = first; node < end; ++node) {
        prefetch(&field(std::min(node + 16, end - 1), start));
        prefetch(&field(std::min(node + 16, end - 1), stop - 1));
        auto scores = now.row(node).head(count) = field.row(node).segment(start, count);
        if (told[node] < 0) scores.array() *= factors.segment(start, count).array();
        own.row(node) = stays_[node] * now.row(node);
      }
    });
    for (int step = 0; step < steps; ++step, now.swap(next)) {
      multiply_add<float>(graph_, pulls_, now, 1, own, next);
      for (const Node node : held) next.row(node) = now.row(node);
    }
    for_each_span(size(), kRowsAtOnce, [&](Index first, Index end) {
      field.block(first, start, end - first, count) = now.block(first, 0, end - first, count);
    });
  };
  // Several panels share their memory, since fresh pages cost as much as the smoothing.
  for_each_span(classes, kPanelsAtOnce * kPanel, [&](Index start, Index stop) {
    Scores own = new_block<float>(size(), block_width<float>(std::min(stop - start, kPanel)));
    Scores now = new_block<float>(size(), own.cols());
    Scores next = new_block<float>(size(), own.cols());
    for (; start < stop; start += kPanel) {
      smooth_panel(start, std::min(start + kPanel, stop), own, now, next);
    }
  });
  return field;
}

std::vector<Label> Diffusion::enclosures(std::span<const Label> walls) const {
  require(std::ssize(walls) == size(), "every node needs a row");
  std::vector<Label> enclosing(size(), kNoAnswer);
  std::vector<bool> closed(size());  // a wall, or a node that has been reached
  for (Node node = 0; node < size(); ++node) closed[node] = walls[node] != kNoAnswer;
  std::vector<Node> stretch;
  for (Node start = 0; start < size(); ++start) {
    if (closed[start]) continue;
    closed[start] = true;
    stretch = {start};
    for (std::size_t next = 0; next < stretch.size(); ++next) {
      graph_.for_each_neighbour(stretch[next], [&](Node other) {
        if (!closed[other]) stretch.push_back(other);
        closed[other] = true;
      });
    }
    Label label = kNoAnswer;
    const auto meets_another = [&](Node node) {
      bool met = false;
      graph_.for_each_neighbour(node, [&](Node other) {
        if (label == kNoAnswer) label = walls[other];
        met = met || (walls[other] != kNoAnswer && walls[other] != label);
      });
      return met;
    };
    if (std::ranges::any_of(stretch, meets_another)) continue;
    for (const Node node : stretch) enclosing[node] = label;
  }
  return enclosing;
}

}  // namespace s2learn
