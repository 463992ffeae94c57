#include "s2learn/stream/arrivals.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

namespace {
constexpr double kDeviations = 3;
constexpr double kLeastExcess = 5;  // while counts are small, their tails are far from normal
}  // namespace

Arrivals::Arrivals(std::span<const Node> regions) : places_(regions.begin(), regions.end()) {
  for (const Node region : regions) {
    require(region >= 0 && region < size(), "unknown region");
    if (region >= std::ssize(regions_)) regions_.resize(region + 1);
    ++regions_[region].size;
  }
  restart();
}

void Arrivals::restart() {
  for (Region& region : regions_) region.to_come = region.size;
  arrived_.assign(places_.size(), 0);
  to_come_ = size();
  test_ = {};
}

void Arrivals::add(Node node) {
  Region& region = regions_[places_[node]];
  const double company = region.size - region.to_come;
  const double mean = test_.company / static_cast<double>(to_come_);
  test_.excess += company - mean;
  test_.variance +=
      std::max((test_.squared_company / static_cast<double>(to_come_)) - (mean * mean), 0.0);
  test_.passed = test_.excess > kLeastExcess + (kDeviations * std::sqrt(test_.variance));

  arrived_[node] = 1;
  --to_come_;
  --region.to_come;
  test_.company += region.to_come - company;
  test_.squared_company += (region.to_come * ((2 * company) + 1)) - (company * company);
}

}  // namespace s2learn
