#pragma once

#include <span>

#include "s2learn/common/adjacency.h"
#include "s2learn/common/dense.h"

namespace s2learn {

// One row a node.
template <class T>
using Block = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// An unset block. A large one asks for large pages, since it will be read at random.
template <class T>
Block<T> new_block(Index rows, Index columns);

// The least number, of at least this many, that fills whole cache lines, as a dense product needs.
template <class T>
Index whole_lines(Index count) {
  constexpr Index kLine = 64 / sizeof(T);
  return (count + kLine - 1) / kLine * kLine;
}

// The least width, of at least this many columns, that `multiply_add` takes at full speed.
template <class T>
Index block_width(Index columns) {
  const Index unit = Index{columns * sizeof(T) <= 16 ? 16 : 64} / Index{sizeof(T)};
  return (columns + unit - 1) / unit * unit;
}

// out = S·x + factor·extra, where S has these `values` at the graph's entries. `out` may be
// `extra`.
template <class T>
void multiply_add(const Adjacency& graph, std::span<const T> values, const Block<T>& x, T factor,
                  const Block<T>& extra, Block<T>& out);

// out = T(S/2)·x, for the Chebyshev polynomial T of this degree.
template <class T>
void chebyshev(const Adjacency& graph, std::span<const T> values, int degree,
               Eigen::Map<const Block<T>> x, Eigen::Map<Block<T>> out);

}  // namespace s2learn
