#pragma once

#include "s2learn/graph/products.h"

namespace s2learn {

// Products with a few vectors that are long. BLAS takes three times as long over these, and its
// sums depend on the number of threads.
template <class T>
using Tall = Eigen::Ref<const Block<T>>;

// leftᵀ right, in double precision. It is quickest when `right` is the narrower.
template <class T>
Block<double> overlaps(const Tall<T>& left, const Tall<T>& right);

// target = vectors·amounts, or += if `adding`. The target may be some columns of `vectors`.
template <class T>
void combine(Eigen::Ref<Block<T>> target, const Tall<T>& vectors, const Block<double>& amounts,
             bool adding);

}  // namespace s2learn
