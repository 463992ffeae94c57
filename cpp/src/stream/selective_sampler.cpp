#include "s2learn/stream/selective_sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace s2learn {

namespace {
constexpr double kCertain = std::numeric_limits<double>::infinity();
// The labels asked in a stream are mostly odd ones, so the model holds firmer than a pool's does.
constexpr double kPrior = 2;
// A label in a component of s nodes helps with s − 1 others. This over that count is added to the
// confidence, which makes a new component of five about as useful as a doubtful node.
constexpr double kSmallness = 2;
}  // namespace

SelectiveSampler::SelectiveSampler(std::span<const Node> widths, std::span<const Node> components,
                                   std::span<const Node> regions, std::int64_t allowance,
                                   std::uint64_t seed)
    : model_(widths, kPrior),
      pacer_(regions, allowance, seed),
      components_(components.begin(), components.end()),
      sizes_(widths.size()),
      told_(components.size(), kNoAnswer),
      paid_(components.size()) {
  require(regions.size() == components.size(), "every node needs a region");
  for (const Node component : components) {
    require(component >= 0 && component < std::ssize(widths), "unknown component");
    ++sizes_[component];
  }
}

NodeRows SelectiveSampler::checked_row(const Embedding& features, Node node) const {
  require(features.rows() == std::ssize(components_), "the features have the wrong shape");
  NodeRows row{Embedding(row_of(features, node), 1, features.cols()),
               std::span(components_).subspan(node, 1)};
  model_.check(row);
  return row;
}

Decision SelectiveSampler::observe(const Embedding& features, Node node) {
  const NodeRows row = checked_row(features, node);
  if (paid_[node] != 0) {
    pacer_.skip(node);
    return {predict(features, node), false};
  }
  const Ranking ranking = rank(row);
  const bool in_a_run = pacer_.sorted() && runs_.foretell();
  const bool ask = in_a_run ? pacer_.asks_evenly(node, runs_.fit())
                            : pacer_.asks(node, confidence(row, ranking.gap));
  runs_.arrive(ranking.run);
  if (ask) {
    paid_[node] = 1;
    runs_.ask(node, ranking.best);
  }
  return {in_a_run ? runs_.label() : ranking.best, ask};
}

double SelectiveSampler::confidence(const NodeRows& row, double gap) const {
  const Node others = sizes_[row.components[0]] - 1;
  const double variance = model_.variance(row.components[0], row[0]);
  if (others == 0 || variance <= 0) return kCertain;
  // Between a z-score, which favours close calls, and gap / variance, which favours new ground.
  return (gap / std::pow(variance, 0.75)) + (kSmallness / others);
}

void SelectiveSampler::release(Node node) {
  require(node >= 0 && node < std::ssize(paid_), "unknown node");
  if (paid_[node] == 0 || told_[node] != kNoAnswer) return;
  paid_[node] = 0;
  pacer_.refund();
}

void SelectiveSampler::tell(const Embedding& features, Node node, Label label) {
  const NodeRows row = checked_row(features, node);
  paid_[node] = 1;
  runs_.tell(node, label);
  if (label == kNoAnswer) return;
  const auto output = static_cast<Label>(std::ranges::find(classes_, label) - classes_.begin());
  if (output == told_[node]) return;
  model_.learn(row, {&output, 1});
  model_.unlearn(row, {&told_[node], 1});
  told_[node] = output;
  if (output == std::ssize(classes_)) classes_.push_back(label);
  everyone_.add(label);
}

void SelectiveSampler::relearn(const Embedding& features) {
  const NodeRows rows{features, components_};
  model_.check(rows);
  model_.forget();
  model_.learn(rows, told_);
}

SelectiveSampler::Ranking SelectiveSampler::rank(const NodeRows& row) const {
  Vector scores(model_.classes());
  model_.score(row.components[0], row[0], scores.data());
  // Where the labels say nothing, every score is zero and the commonest label stands. Zero is
  // also the score of any class yet to be seen.
  Label best = everyone_.leader();
  double first = 0;
  double second = 0;
  double run = 0;
  for (Index output = 0; output < scores.size(); ++output) {
    if (classes_[output] == runs_.label()) run = scores[output];
    second = std::max(second, std::min(first, scores[output]));
    if (scores[output] > std::max(first, 1e-12)) {
      first = scores[output];
      best = classes_[output];
    }
  }
  return {best, first - second, run};
}

Label SelectiveSampler::predict(const Embedding& features, Node node) const {
  const NodeRows row = checked_row(features, node);
  return told_[node] != kNoAnswer ? classes_[told_[node]] : rank(row).best;
}

}  // namespace s2learn
