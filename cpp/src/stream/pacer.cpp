#include "s2learn/stream/pacer.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace s2learn {

namespace {
double env(const char* n, double d) { const char* v = getenv(n); return v ? atof(v) : d; }
const double kHeadStart = env("HEAD", 0.03);  // c: the smaller, the more is spent at the very start

// The integral of the target rate, up to a factor, over the last share `rest` = 1 − f of a region.
double area(double rest) {
  return ((1 + kHeadStart) * std::log1p(rest / (1 - rest + kHeadStart))) - rest;
}

}  // namespace

double Pacer::Region::next_claim() const {
  const double slice = 1.0 / size;
  const double rest = std::max(to_come, 1) * slice;
  return size * (area(rest) - area(rest - slice)) / area(1);
}

Pacer::Pacer(std::span<const Node> regions, std::int64_t allowance, std::uint64_t seed)
    : places_(regions.begin(), regions.end()), allowance_(allowance), random_(seed) {
  for (const Node region : regions) {
    require(region >= 0 && region < std::ssize(regions), "unknown region");
    if (region >= std::ssize(regions_)) regions_.resize(region + 1);
    ++regions_[region].size;
  }
  renew();
}

void Pacer::renew() {
  for (Region& region : regions_) region.to_come = region.size;
  arrived_.assign(places_.size(), 0);
  to_come_ = std::ssize(places_);
  claims_left_ = static_cast<double>(to_come_);
  step_ = spent_ = 0;
}

double Pacer::rate(Node node) const {
  const std::int64_t left = allowance_ - spent_;
  if (left <= 0) return 0;
  if (left >= std::ssize(places_) - step_) return 1;
  const double claim = regions_[places_[node]].next_claim();
  const double even = static_cast<double>(left) * claim / std::max(claims_left_, claim);
  // Confidence grows with every label, so too few nodes fall below a quantile of earlier ones.
  const double passed = std::max(1 - (claims_left_ / static_cast<double>(places_.size())), 0.0);
  const double due = static_cast<double>(allowance_) * passed;
  const double behind = std::max(due - static_cast<double>(spent_), 0.0);
  return even * (1 + (2 * behind / std::sqrt(1 + due)));
}

void Pacer::skip(Node node) {
  ++step_;
  if (arrived_[node] != 0) return;
  arrived_[node] = 1;
  Region& region = regions_[places_[node]];
  claims_left_ -= region.next_claim();
  --region.to_come;
  if (--to_come_ == 0) renew();
}

bool Pacer::asks(Node node, double confidence) {
  const auto window = std::span(recent_).first(std::min<std::size_t>(remembered_, recent_.size()));
  double below = 0;
  double level = 1;
  for (const double other : window) {
    below += other < confidence ? 1 : 0;
    level += other == confidence ? 1 : 0;
  }
  // Ties are broken at random, so that the quantile is uniform whatever the confidences.
  const double quantile = (below + (level * random_.uniform())) / (std::ssize(window) + 1.0);
  const bool ask = quantile < rate(node);
  recent_[remembered_++ % recent_.size()] = confidence;
  spent_ += ask ? 1 : 0;
  skip(node);
  return ask;
}

}  // namespace s2learn
