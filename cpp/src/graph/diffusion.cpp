#include "s2learn/graph/diffusion.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr float kPull = 0.6F;  // of the neighbours, against the field

constexpr Index kPanel = 64;       // classes that are smoothed together
constexpr Index kLeastPanels = 4;  // for a thread of their own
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

Diffusion::Diffusion(const Adjacency& graph, std::span<const float> shares) : nodes_(graph.size()) {
  require(shares.size() == graph.entries(), "every edge needs a share");
  std::iota(nodes_.begin(), nodes_.end(), 0);
  std::ranges::stable_sort(nodes_, {}, [&](Node node) {
    return std::pair(node / kRowsAtOnce, graph.first_entry(node + 1) - graph.first_entry(node));
  });
  std::vector<Node> rows(graph.size());
  for (Node row = 0; row < graph.size(); ++row) rows[nodes_[row]] = row;
  std::vector<std::int64_t> offsets{0};
  std::vector<Node> neighbours;
  neighbours.reserve(shares.size());
  pulls_.reserve(shares.size());
  for (const Node node : nodes_) {
    const float* share = shares.data() + graph.first_entry(node);
    graph.for_each_neighbour(node, [&](Node other) {
      neighbours.push_back(rows[other]);
      pulls_.push_back(kPull * *share++);
    });
    stays_.push_back(1 - std::accumulate(pulls_.begin() + offsets.back(), pulls_.end(), 0.0F));
    offsets.push_back(std::ssize(neighbours));
  }
  graph_ = Adjacency(offsets, neighbours);
}

std::vector<Label> Diffusion::by_row(std::span<const Label> labels) const {
  require(std::ssize(labels) == size(), "every node needs a row");
  std::vector<Label> ordered(size());
  std::ranges::transform(nodes_, ordered.begin(), [&](Node node) { return labels[node]; });
  return ordered;
}

// Returns the rows that are held.
std::vector<Node> Diffusion::hold_told(Scores& field, std::span<const Label> told) const {
  std::vector<Node> held;
  for (Node row = 0; row < size(); ++row) {
    if (told[row] >= 0) held.push_back(row);
  }
  const auto for_each_held = [&](const auto& change) {
    for_each_span(std::ssize(held), kRowsAtOnce / 4, [&](Index i, Index end) {
      for (; i < end; ++i) change(field.row(nodes_[held[i]]));
    });
  };
  for_each_held([](auto scores) { scores.setZero(); });
  for (const Node row : held) {
    field(nodes_[row], told[row]) += 1;
    const float* pull = pulls_.data() + graph_.first_entry(row);
    graph_.for_each_neighbour(row, [&](Node other) {
      if (told[other] >= 0) field(nodes_[other], told[row]) += *pull / kPull;
      ++pull;
    });
  }
  for_each_held([](auto scores) { scores /= scores.sum(); });
  return held;
}

Scores Diffusion::smooth(Scores field, std::span<const Label> labels, int steps) const {
  require(field.rows() == size(), "every node needs a row");
  const std::vector<Label> told = by_row(labels);
  const Eigen::Index classes = field.cols();
  require(std::ranges::all_of(told, [&](Label label) { return label < classes; }), "unknown label");
  const Eigen::RowVectorXf factors = balancing_factors(field);
  const std::vector<Node> held = hold_told(field, told);
  const auto smooth_panel = [&](Index start, Index count, Scores& own, Scores& now, Scores& next) {
    check_for_interrupt();
    const auto for_each_part = [&](const auto& visit) {
      for_each_span(size(), kRowsAtOnce, [&](Index row, Index end) {
        for (; row < end; ++row) {
          const Node later = nodes_[std::min(row + 16, end - 1)];
          for (Index j = 0; j < count; j += 16) prefetch(&field(later, start + j));
          visit(row, field.row(nodes_[row]).segment(start, count));
        }
      });
    };
    for_each_part([&](Index row, auto given) {
      auto scores = now.row(row).head(count) = given;
      if (told[row] < 0) scores.array() *= factors.segment(start, count).array();
      now.row(row).tail(now.cols() - count).setZero();
      own.row(row) = stays_[row] * now.row(row);
    });
    for (int step = 0; step < steps; ++step, now.swap(next)) {
      multiply_add<float>(graph_, pulls_, now, 1, own, next);
      for (const Node row : held) next.row(row) = now.row(row);
    }
    for_each_part([&](Index row, auto result) { result = now.row(row).head(count); });
  };
  // A thread's panels share their memory, since fresh pages cost as much as the smoothing.
  const Index each = std::max((classes / kPanel / thread_count()) + 1, kLeastPanels) * kPanel;
  for_each_span(classes, each, [&](Index start, Index stop) {
    Scores own = new_block<float>(size(), block_width<float>(std::min(stop - start, kPanel)));
    Scores now = new_block<float>(size(), own.cols());
    Scores next = new_block<float>(size(), own.cols());
    for (; start < stop; start += kPanel) {
      smooth_panel(start, std::min(kPanel, stop - start), own, now, next);
    }
  });
  return field;
}

std::vector<Label> Diffusion::enclosures(std::span<const Label> labels) const {
  const std::vector<Label> walls = by_row(labels);
  std::vector<Label> enclosing(size(), kNoAnswer);
  std::vector<bool> closed(size());  // a wall, or a node that has been reached
  for (Node row = 0; row < size(); ++row) closed[row] = walls[row] != kNoAnswer;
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
    const auto meets_another = [&](Node row) {
      bool met = false;
      graph_.for_each_neighbour(row, [&](Node other) {
        if (label == kNoAnswer) label = walls[other];
        met = met || (walls[other] != kNoAnswer && walls[other] != label);
      });
      return met;
    };
    if (std::ranges::any_of(stretch, meets_another)) continue;
    for (const Node row : stretch) enclosing[nodes_[row]] = label;
  }
  return enclosing;
}

}  // namespace s2learn
