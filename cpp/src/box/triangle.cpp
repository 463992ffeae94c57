#include "s2learn/box/triangle.h"

#include <algorithm>
#include <array>

#include "s2learn/common/kernels.h"

namespace s2learn {

void Triangle::grow(Index size) {
  entries_.conservativeResizeLike(Vector::Zero(start(padded(size))));
  for (; size_ < padded(size); ++size_) entries_[start(size_) + size_] = 1;
}

void Triangle::multiply(const double* x, double* y) const {
  std::fill_n(y, size_, 0.0);
  for (Index first = 0; first < size_; first += kPanel) {
    kernels().add_product(panel(first), x + first, y, first + kPanel, kPanel);
  }
}

void Triangle::multiply_transposed(const double* x, double* y) const {
  for (Index first = 0; first < size_; first += kPanel) {
    kernels().multiply_transposed(panel(first), x, y + first, first + kPanel, kPanel);
  }
}

void Triangle::solve(Vector& x) const {
  for (Index j = size_ - 1; j > 0; --j) x.head(j) -= x[j] * above(j);
}

void Triangle::solve_transposed(double* x) const {
  for (Index first = 0; first < size_; first += kPanel) {
    kernels().substitute(panel(first), x, first);
  }
}

void Triangle::multiply_block(const double* x, double* y, Index rows) const {
  for (Index first = 0; first < size_; first += kPanel) {
    const Index depth = first + kPanel;
    kernels().product({panel(first), depth}, {x, rows}, {y + (first * rows), rows}, kPanel, depth,
                      rows);
  }
}

void Triangle::solve_block(double* x, Index rows) const {
  for (Index first = 0; first < size_; first += kPanel) {
    kernels().substitute_block(panel(first), x, first, rows);
  }
}

}  // namespace s2learn
