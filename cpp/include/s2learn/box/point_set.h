#pragma once

#include <limits>
#include <span>
#include <vector>

#include "s2learn/box/point.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// Points of the unit cube in a k-d tree that grows as they come and go.
class PointSet {
 public:
  struct Entry {
    Point x;
    int tag;
  };

  struct Nearest {
    double distance;
    int tag;
  };

  PointSet() = default;
  explicit PointSet(const Metric& metric) : metric_(metric), nodes_(1) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  void insert(const Point& x, int tag = 0);

  // Removes the point nearest to x, if that is within `radius`.
  void erase(const Point& x, double radius);

  // The distance is infinite if the set is empty.
  [[nodiscard]] Nearest nearest(const Point& x) const;

  // The `count` nearest points, or as many as are within `radius`, nearest first.
  [[nodiscard]] std::vector<Nearest> nearest(
      const Point& x, std::size_t count,
      double radius = std::numeric_limits<double>::infinity()) const;

  // Up to `most` of the points within `radius` of x.
  [[nodiscard]] std::vector<Point> within(const Point& x, double radius, std::size_t most) const;

  void serialize(Archive& archive) { archive(metric_, nodes_, size_); }

 private:
  struct Branch {
    int axis = 0;
    double cut = 0;
    int halves = 0;  // the lower half's node, followed by the upper's; 0 for a leaf
    std::vector<Entry> entries;

    void serialize(Archive& archive) { archive(axis, cut, halves, entries); }
  };

  // Visits the leaves that may hold a point within sqrt(reach) of x, nearest first.
  template <class Visit>
  void search(const Point& x, const double& reach, const Visit& visit) const;
  void split(int node);

  Metric metric_;
  std::vector<Branch> nodes_;
  std::size_t size_ = 0;
};

}  // namespace s2learn
