#pragma once

#include <vector>

#include "s2learn/box/parameters.h"
#include "s2learn/box/patch_tree.h"
#include "s2learn/box/point.h"
#include "s2learn/box/region.h"
#include "s2learn/common/random.h"

namespace s2learn {

// A place where a patch may be wrong, standing for `weight` of expected misclassified volume.
struct Doubt {
  Point x;
  int pair;  // which of the patch's classifiers is in doubt
  double weight;
  Point deviation;        // of the boundary's position, along its normal; zero off the boundary
  double importance = 1;  // of its Place
};

// A sample of a patch's expected error, from random lines through its cell. Lines find a
// boundary however thin its band of doubt is, which random points would not.
std::vector<Doubt> sample_doubt(const Patch& patch, const Cell& cell, const Region& region,
                                int lines, const DoubtParameters& parameters, Random& random);

// Likewise for a node of a tree, less what lies under an inset.
std::vector<Doubt> sample_doubt(const PatchTree& tree, int node, const Region& region, int lines,
                                const DoubtParameters& parameters, Random& random);

}  // namespace s2learn
