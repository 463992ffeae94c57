#pragma once

#include <optional>

#include "s2learn/box/parameters.h"
#include "s2learn/box/patch_tree.h"

namespace s2learn {

// An exact fit bends round every flip, and then draws asks that only refine its bends. Its own
// search rarely escapes that, so now and then a noisy rival is fitted from scratch.
//
// Returns the log of how much better the rival explains the answers, in the fullest of the large
// cells. There is no result without a large cell that has a boundary.
std::optional<double> noisy_rival_lead(const PatchTree& tree, const BoxParameters& parameters);

}  // namespace s2learn
