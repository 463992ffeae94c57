#include "s2learn/stream/pacer.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace s2learn {

namespace {
constexpr double kHeadStart = 0.03;  // c: the smaller, the more is spent at the very start

// The integral of the target rate, up to a factor, over the last share `rest` = 1 − f of a region.
double area(double rest) {
  return ((1 + kHeadStart) * std::log1p(rest / (1 - rest + kHeadStart))) - rest;
}

// The target rate for a region's next node, over the mean for all its nodes.
double claim(const Arrivals::Region& region) {
  const double slice = 1.0 / region.size;
  const double rest = std::max(region.to_come, 1) * slice;
  return region.size * (area(rest) - area(rest - slice)) / area(1);
}

}  // namespace

Pacer::Pacer(std::span<const Node> regions, std::int64_t allowance, std::uint64_t seed)
    : arrivals_(regions),
      allowance_(allowance),
      claims_left_(static_cast<double>(regions.size())),
      random_(seed) {}

double Pacer::early_rate(Node node) const {
  const double own = claim(arrivals_.region_of(node));
  const double rate = static_cast<double>(allowance_ - spent_) * own / std::max(claims_left_, own);
  // Confidence grows with every label, so too few nodes fall below a quantile of earlier ones.
  const double passed = std::max(1 - (claims_left_ / static_cast<double>(arrivals_.size())), 0.0);
  const double due = static_cast<double>(allowance_) * passed;
  const double behind = std::max(due - static_cast<double>(spent_), 0.0);
  return rate * (1 + (2 * behind / std::sqrt(1 + due)));
}

double Pacer::even_rate() const {
  return static_cast<double>(allowance_ - spent_) / static_cast<double>(arrivals_.to_come());
}

void Pacer::skip(Node node) {
  ++step_;
  if (arrivals_.has(node)) return;
  claims_left_ -= claim(arrivals_.region_of(node));
  arrivals_.add(node);
  if (arrivals_.to_come() > 0) return;
  arrivals_.restart();
  claims_left_ = static_cast<double>(arrivals_.size());
  step_ = spent_ = 0;
}

bool Pacer::decide(Node node, Recent& recent, double confidence, double rate) {
  const std::span all(recent.confidences);
  const auto window = all.first(std::min(recent.count, all.size()));
  double below = 0;
  double level = 1;
  for (const double other : window) {
    below += other < confidence ? 1 : 0;
    level += other == confidence ? 1 : 0;
  }
  // Ties are broken at random, so that the quantile is uniform whatever the confidences.
  const double quantile = (below + (level * random_.uniform())) / (std::ssize(window) + 1.0);
  const std::int64_t left = allowance_ - spent_;
  const bool ask = left > 0 && (quantile < rate || left >= arrivals_.size() - step_);
  all[recent.count++ % all.size()] = confidence;
  spent_ += ask ? 1 : 0;
  skip(node);
  return ask;
}

}  // namespace s2learn
