#pragma once

#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"

namespace s2learn {

// Columns are worked on in panels of this many, so that the kernels have no ragged ends.
inline constexpr Index kPanel = 8;

constexpr Index padded(Index size) { return (size + kPanel - 1) / kPanel * kPanel; }

// An upper triangular matrix T with ones on its diagonal. Each panel of columns is stored down to
// the diagonal and no further, so it grows without moving anything.
//
// A block is a matrix with a row for each of several vectors, and a multiple of eight rows. It is
// several times faster to take them together.
class Triangle {
 public:
  [[nodiscard]] Index size() const { return size_; }

  // Adds columns of the identity, up to a whole number of panels.
  void grow(Index size);

  // The part of a column that is above the diagonal.
  auto above(Index column) { return entries_.segment(start(column), column); }
  [[nodiscard]] auto above(Index column) const { return entries_.segment(start(column), column); }

  // The panel that begins at a column. It has first + kPanel rows.
  double* panel(Index first) { return entries_.data() + start(first); }
  [[nodiscard]] const double* panel(Index first) const { return entries_.data() + start(first); }

  // y = T x
  void multiply(const double* x, double* y) const;
  // y = Tᵀx
  void multiply_transposed(const double* x, double* y) const;
  // x = T⁻¹x
  void solve(Vector& x) const;
  // x = T⁻ᵀx
  void solve_transposed(double* x) const;
  // The last two transposed operations, for each row of a block.
  void multiply_block(const double* x, double* y, Index rows) const;
  void solve_block(double* x, Index rows) const;

  void serialize(Archive& archive) { archive(size_, entries_); }

 private:
  static Index start(Index column) {
    const Index first = column - (column % kPanel);
    return (first + kPanel) * (column - (first / 2));
  }

  Index size_ = 0;
  Vector entries_;
};

}  // namespace s2learn
