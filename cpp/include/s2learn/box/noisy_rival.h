#pragma once

#include <optional>

#include "s2learn/box/parameters.h"
#include "s2learn/box/patch_tree.h"

namespace s2learn {

// The logs of how much better a noisy fit does than an exact one.
struct NoisyLead {
  double evidence = 0;       // at explaining all the answers
  double leave_one_out = 0;  // at predicting each from the others
};

// An exact fit bends round every flip, and then draws asks that only refine its bends. A noisy one
// blurs a sharp boundary. Neither's own search often escapes that, so now and then a rival of the
// other kind is fitted from scratch.
//
// They meet in the fullest of the large cells. There is no result if none of those has a boundary.
std::optional<NoisyLead> noisy_rival_lead(const PatchTree& tree, const BoxParameters& parameters);

}  // namespace s2learn
