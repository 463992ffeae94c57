#pragma once

#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/patch.h"
#include "s2learn/box/point.h"
#include "s2learn/common/random.h"

namespace s2learn {

// A place where a patch may be wrong, standing for `weight` of expected misclassified volume.
struct Doubt {
  Point x;
  int pair;
  double weight;
  Point step;  // one standard deviation of the boundary's position, along its normal
};

// A sample of a patch's expected error, from random lines through its cell. Lines find a
// boundary however thin its band of doubt is, which random points would not.
std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Domain& domain,
                                int lines, Random& random);

struct Candidate {
  Point x;
  double gain;  // the volume that its answer is expected to put right
};

// The `count` best points to ask, each chosen as if the pending points and the earlier candidates
// had been answered.
std::vector<Candidate> best_candidates(const Patch& patch, std::span<const Doubt> doubts,
                                       std::span<const Point> pending, int count, Random& random);

}  // namespace s2learn
