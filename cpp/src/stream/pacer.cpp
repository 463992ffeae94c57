#include "s2learn/stream/pacer.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace s2learn {

namespace {
constexpr double kHeadStart = 0.03;  // c: the smaller, the more is spent at the very start

// The target rate, up to a factor, when a share `rest` = 1 − f of the stream is still to come.
double shape(double rest) { return rest / (1 - rest + kHeadStart); }

// Its integral over that share.
double area(double rest) { return ((1 + kHeadStart) * std::log1p(shape(rest))) - rest; }

}  // namespace

Pacer::Pacer(std::int64_t length, std::int64_t allowance, std::uint64_t seed)
    : length_(length), allowance_(allowance), random_(seed) {}

double Pacer::rate() const {
  const std::int64_t left = allowance_ - spent_;
  if (left <= 0) return 0;
  if (left >= length_ - step_) return 1;
  const double rest = 1 - (static_cast<double>(step_) / static_cast<double>(length_));
  const double even =
      static_cast<double>(left) / static_cast<double>(length_) * shape(rest) / area(rest);
  // Confidence grows with every label, so too few nodes fall below a quantile of earlier ones.
  const double due = static_cast<double>(allowance_) * (1 - (area(rest) / area(1)));
  const double behind = std::max(due - static_cast<double>(spent_), 0.0);
  return even * (1 + (2 * behind / std::sqrt(1 + due)));
}

bool Pacer::asks(double confidence) {
  const auto window = std::span(recent_).first(std::min<std::size_t>(remembered_, recent_.size()));
  double below = 0;
  double level = 1;
  for (const double other : window) {
    below += other < confidence ? 1 : 0;
    level += other == confidence ? 1 : 0;
  }
  // Ties are broken at random, so that the quantile is uniform whatever the confidences.
  const double quantile = (below + (level * random_.uniform())) / (std::ssize(window) + 1.0);
  const bool ask = quantile < rate();
  recent_[remembered_++ % recent_.size()] = confidence;
  spent_ += ask ? 1 : 0;
  ++step_;
  return ask;
}

}  // namespace s2learn
