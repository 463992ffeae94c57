#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/common/random.h"

namespace s2learn {

// A point that is on the steps of every axis.
struct Place {
  Point x;
  double density = 1;       // of the volume that counts, which is 0 where asks are forbidden
  double draw_density = 1;  // of Region::draw, which differs only for random inputs

  [[nodiscard]] double importance() const { return density / draw_density; }
};

// A flat side of a region, where normal·x = offset. The normal has length 1.
struct Wall {
  Point normal;
  double offset;
};

// Where asks may go, and how much each place counts. This one is the whole cube, evenly. Python
// supplies any other, since it knows the mixtures, limits and random inputs. Each method takes a
// batch, because a call may be slow.
class Region {
 public:
  explicit Region(const Domain& domain) : domain_(domain) {}
  Region(const Region&) = delete;
  Region(Region&&) = delete;
  Region& operator=(const Region&) = delete;
  Region& operator=(Region&&) = delete;
  virtual ~Region() = default;

  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] virtual bool is_whole() const { return true; }

  // The value at which an axis is held, if it is.
  [[nodiscard]] virtual std::optional<double> held(int /*axis*/) const { return std::nullopt; }

  // Where an ordered axis or a share is at one of its bounds.
  [[nodiscard]] virtual std::vector<Wall> walls() const;

  // The place nearest to each point.
  [[nodiscard]] virtual std::vector<Place> settle(std::span<const Point> points) const;

  // Random places that are allowed: `count` of them, or fewer if they are very hard to find.
  [[nodiscard]] virtual std::vector<Place> draw(std::size_t count, Random& random) const;

  // The first allowed point that passes a test, if they are few enough to go through.
  [[nodiscard]] virtual std::optional<Point> first(
      const std::function<bool(const Point&)>& passes) const;

 private:
  Domain domain_;
};

}  // namespace s2learn
