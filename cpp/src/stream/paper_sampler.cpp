#include "s2learn/stream/paper_sampler.h"

#include <cmath>
#include <limits>

namespace s2learn {

namespace {

// The class with the highest score, where a lone task pits class 1 against a score of zero.
class Leader {
 public:
  explicit Leader(std::size_t tasks)
      : next_(tasks == 1 ? 1 : 0), best_(tasks == 1 ? 0 : -std::numeric_limits<double>::max()) {}

  void add(double score) {
    if (score > best_) {
      best_ = score;
      label_ = next_;
    }
    ++next_;
  }

  [[nodiscard]] Label label() const { return label_; }

 private:
  Label next_;
  double best_;
  Label label_ = 0;
};

// A test that more variance can only make true, at x's variance. Most nodes are settled by the
// bounds, without the O(d²) work.
template <class Test>
bool holds(const Ridge& task, const double* x, const Test& test) {
  return test(task.variance_bound(x)) && (test(0) || test(task.variance(x)));
}

}  // namespace

PaperSampler::PaperSampler(const VectorView& prior, double gain, Asking asking, double threshold,
                           Label classes, std::uint64_t seed)
    : asking_(asking), threshold_(threshold), random_(seed) {
  require(classes >= 2, "there must be at least two classes");
  tasks_.assign(classes == 2 ? 1 : classes, Ridge(prior, gain, 1));
}

const double* PaperSampler::checked_row(const Features& features, Node node) const {
  require(features.cols() == tasks_.front().size(), "the features have the wrong rank");
  return row_of(features, node);
}

Decision PaperSampler::observe(const Features& features, Node node) {
  const double* x = checked_row(features, node);
  ++round_;
  Leader leader(tasks_.size());
  bool ask = false;
  for (const Ridge& task : tasks_) {
    const double score = task.score(x);
    const double draw = random_.uniform();
    leader.add(score);
    ask = ask || asks(task, x, score, draw);
  }
  return {leader.label(), ask};
}

// Θ, which falls as the variance rises for as long as it is positive.
double PaperSampler::confidence(double score, double variance) const {
  const double s = 1 + (tasks_.front().gain() * variance);
  return (asking_ == Asking::kAggressive ? std::abs(score) : std::abs(score) / s) -
         (variance / (2 * s));
}

bool PaperSampler::asks(const Ridge& task, const double* x, double score, double draw) const {
  if (asking_ == Asking::kAlways) return true;
  const auto would_ask = [&](double variance) {
    if (asking_ == Asking::kVariance) return variance > std::pow(round_, -threshold_);
    return draw * (threshold_ + std::max(confidence(score, variance), 0.0)) < threshold_;
  };
  return holds(task, x, would_ask);
}

void PaperSampler::tell(const Features& features, Node node, Label label) {
  const double* x = checked_row(features, node);
  if (label == kNoAnswer) return;
  Label positive = tasks_.size() == 1 ? 1 : 0;
  for (Ridge& task : tasks_) {
    const double y = label == positive++ ? 1 : -1;
    const double score = task.score(x);
    const auto unsure = [&](double variance) { return confidence(score, variance) <= 0; };
    if (y * score <= 0 || (asking_ == Asking::kAggressive && holds(task, x, unsure))) {
      task.learn(x, 0, y);
    }
  }
}

Label PaperSampler::predict(const Features& features, Node node) const {
  const double* x = checked_row(features, node);
  Leader leader(tasks_.size());
  for (const Ridge& task : tasks_) leader.add(task.score(x));
  return leader.label();
}

}  // namespace s2learn
