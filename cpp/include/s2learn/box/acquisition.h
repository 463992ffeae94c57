#pragma once

#include <span>
#include <vector>

#include "s2learn/box/doubt.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/patch.h"
#include "s2learn/common/random.h"

namespace s2learn {

struct Candidate {
  Point x;
  Point doubt;  // the place that x was moved from
  double gain;  // the volume that its answer is expected to put right
};

// Up to `count` points to ask, best first. Each is chosen as if the pending points and the earlier
// candidates had been answered.
std::vector<Candidate> best_candidates(const Patch& patch, std::span<const Doubt> doubts,
                                       std::span<const Point> pending, int count,
                                       const AcquisitionParameters& parameters, Random& random);

}  // namespace s2learn
