#include "s2learn/graph/field.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr double kTemperature = 0.15;  // in the end
constexpr double kCovering = 20;       // answers, by which it has fallen to twice that

// These are for a balanced goal, whose stakes do much of the covering.
constexpr double kBalancedCovering = 8;
constexpr float kLeastScore = 1e-3F;  // so that a node with no score is any class's
constexpr float kLeastClaim = 0.1F;   // of score; it bounds the stake of a remote node
// A component with no label may be a class of its own. It has this stake until more components than
// classes have been met, which shows them to be fragments.
constexpr double kUnreachedStake = 4;

// Of the best score over the next, where none counts as below 0.
float lead(const float* scores, Index count) {
  using Lanes = Eigen::Array<float, 8, 1>;
  Lanes firsts = Lanes::Zero();
  Lanes seconds = Lanes::Zero();
  Index place = 0;
  for (; place + Lanes::SizeAtCompileTime <= count; place += Lanes::SizeAtCompileTime) {
    const Eigen::Map<const Lanes> next(scores + place);
    seconds = seconds.max(firsts.min(next));
    firsts = firsts.max(next);
  }
  float first = 0;
  float second = seconds.maxCoeff();
  const auto enter = [&](float score) {
    second = std::max(second, std::min(first, score));
    first = std::max(first, score);
  };
  std::for_each_n(firsts.data(), place > 0 ? firsts.size() : 0, enter);
  std::for_each(scores + place, scores + count, enter);
  return first - second;
}

// The weight that a balanced prediction gives each node's class, on average over its chances.
// Calibration is too slow for every ask, so the odds are cubes of the scores, as is typical.
Eigen::VectorXf class_weights(const ScoresView& field) {
  Scores chances = (field.array().max(0.0F) + kLeastScore).cube();
  const Eigen::ArrayXf totals = chances.rowwise().sum();
  chances.array().colwise() /= totals;
  const Eigen::VectorXf weights = chances.colwise().sum().array().rsqrt();
  return chances * weights;
}

// Scales each doubt by what is at stake for the small classes, and keeps the total. A class not yet
// met hides where no known one has a high score, unless the oracle has been failing there.
void raise_stakes(std::vector<double>& doubt, const ScoresView& field,
                  std::span<const float> failing, const std::vector<bool>& reached,
                  double components_reached) {
  const Eigen::VectorXf weights = class_weights(field);
  double before = 0;
  double after = 0;
  for (Index node = 0; node < field.rows(); ++node) {
    if (!reached[node]) continue;
    const float claim = std::max(field.row(node).maxCoeff(), failing[node]) + kLeastClaim;
    before += doubt[node];
    doubt[node] *= weights[node] / claim;
    after += doubt[node];
  }
  const double novelty = std::min(static_cast<double>(field.cols()) / components_reached, 1.0);
  for (Index node = 0; node < field.rows(); ++node) {
    doubt[node] *= reached[node] ? before / after : kUnreachedStake * novelty * novelty;
  }
}

}  // namespace

Field::Field(std::span<const Node> widths) : classes_(widths, 1), failures_(widths, 1) {}

void Field::tell(const NodeRows& rows, std::span<const Label> labels) {
  classes_.learn(rows, labels);
  std::vector<Label> failed;
  for (const Label label : labels) failed.push_back(label == kNoAnswer ? 1 : 0);
  failures_.learn(rows, failed);
  answers_ += rows.size();
}

std::vector<double> Field::doubts(const NodeRows& rows, const ScoresView& field, Goal goal) const {
  classes_.check(rows);
  require(field.rows() == rows.size(), "every node needs scores");
  std::vector<double> doubt(rows.size(), 1);
  std::vector<float> failing(rows.size(), 0);
  if (failures_.classes() > 1) {
    const Scores failures = failures_.scores(rows);
    for (Index node = 0; node < rows.size(); ++node) {
      const double success = std::clamp(1.0 - (2 * failures(node, 1)), 0.01, 1.0);
      doubt[node] = success * success;
      failing[node] = std::max(failures(node, 1), 0.0F);
    }
  }
  const bool balanced = goal == Goal::kBalanced;
  const double youth =
      (balanced ? kBalancedCovering : kCovering) / static_cast<double>(answers_ + 1);
  const auto coldness = static_cast<float>(1 / (kTemperature * (1 + (youth * youth))));
  for_each_span(rows.size(), 1024, [&](Index node, Index end) {
    for (; node < end; ++node) {
      require(std::isfinite(field.row(node).sum()), "every node needs finite scores");
      doubt[node] *= std::exp(-coldness * lead(field.row(node).data(), field.cols()));
    }
  });
  if (balanced && field.cols() > 0) {
    std::vector<bool> reached(rows.size());
    std::set<Node> components;
    for (Index node = 0; node < rows.size(); ++node) {
      reached[node] = classes_.touches(rows.components[node]);
      if (reached[node]) components.insert(rows.components[node]);
    }
    raise_stakes(doubt, field, failing, reached, static_cast<double>(components.size()));
  }
  return doubt;
}

}  // namespace s2learn
