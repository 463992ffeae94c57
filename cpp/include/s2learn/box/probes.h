#pragma once

#include <span>
#include <vector>

#include "s2learn/box/region.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"

namespace s2learn {

// A fixed sample of a Region's draws, by which a model averages over it and measures parts of it.
class Probes {
 public:
  // The balls about one point.
  class Balls {
   public:
    Balls(const Probes& probes, const Point& centre);

    // About what share of the region's draws is within this radius.
    [[nodiscard]] double volume(double radius) const;

   private:
    const Probes& probes_;
    Point centre_;
    Eigen::ArrayXf squared_distances_;
  };

  Probes() = default;
  // Without a sample, the region is the whole cube.
  Probes(const Domain& domain, std::span<const Place> sample, int count_in_cube);

  // Calls visit(x, weight) for each probe. The weights add up to 1.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Place& place : sample_) visit(place.x, place.importance() / total_);
    if (!sample_.empty()) return;
    Random random(0);
    for (const Place& place : Region(domain_).draw(count_in_cube_, random)) {
      visit(place.x, 1.0 / count_in_cube_);
    }
  }

  void serialize(Archive& archive) {
    archive(domain_, sample_, coordinates_, total_, mean_density_, count_in_cube_);
  }

 private:
  Domain domain_;
  std::vector<Place> sample_;
  Eigen::ArrayXXf coordinates_;  // one row a probe
  double total_ = 0;
  double mean_density_ = 0;
  int count_in_cube_ = 0;
};

}  // namespace s2learn
