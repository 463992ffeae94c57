#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace s2learn {

// Rows of a dense matrix, which begin `stride` apart.
template <class T>
struct Strided {
  T* data;
  std::ptrdiff_t stride;

  T* operator[](std::ptrdiff_t row) const { return data + (row * stride); }
};

// Out = S·X + factor·Extra, for a CSR matrix S. The others are row-major, and their rows are a
// multiple of 16 bytes. `out` may be `extra`.
template <class T>
struct SparseProduct {
  const std::int64_t* offsets;
  const std::int32_t* columns;
  const T* values;
  const T* x;
  T factor;
  const T* extra;
  T* out;
  std::ptrdiff_t width;
  bool distant;  // whether X is too large for a core's own cache
};

// The hot loops, compiled once for each instruction set and chosen at run time. They use no Eigen,
// because the linker would merge Eigen code built for different processors. Matrices are
// column-major and unpadded, and outputs never overlap inputs.
struct Kernels {
  using Size = std::ptrdiff_t;

  const char* name;
  // Σ x·y
  double (*dot)(const double* x, const double* y, Size size);
  // Σ weights·x²
  double (*weighted_squares)(const double* weights, const double* x, Size size);
  // xᵀA x for a symmetric A, of which it reads about half
  double (*quadratic_form)(const double* a, const double* x, double* scratch, Size size);
  // y = A x
  void (*multiply)(const double* a, const double* x, double* y, Size rows, Size columns);
  // y += A x
  void (*add_product)(const double* a, const double* x, double* y, Size rows, Size columns);
  // y = Aᵀx, for a multiple of eight rows
  void (*multiply_transposed)(const double* a, const double* x, double* y, Size rows, Size columns);
  // A += u vᵀ
  void (*add_outer)(double* a, const double* u, const double* v, Size rows, Size columns);
  // One panel's part of solving with a Triangle, for a vector or a block
  void (*substitute)(const double* panel, double* x, Size first);
  void (*substitute_block)(const double* panel, double* x, Size first, Size rows);
  // Bierman's update of U D Uᵀ for an observation with this precision, whose image is Uᵀφ. It
  // changes D, and writes the factors with which shear() changes U.
  void (*condition)(const double* image, double precision, double* diagonal, double* shears,
                    double* shares, Size size);
  // Each column in turn gains shears[j]·gain, and the gain shares[j] times what that column was.
  // A panel has eight columns. A block has 8 or 16 rows, whose gains begin at zero.
  void (*shear)(double* panel, const double* shears, const double* shares, double* gain, Size rows);
  void (*shear_block)(double* a, const double* shears, const double* shares, double* gain,
                      Size rows, Size columns);
  // C = A B, all row-major, where rows of B and C are a multiple of 64 bytes
  template <class T>
  using Product = void (*)(Strided<const T> a, Strided<const T> b, Strided<T> c, Size rows,
                           Size depth, Size columns);
  Product<double> product;
  Product<float> single_product;
  template <class T>
  [[nodiscard]] Product<T> product_in() const {
    return std::get<Product<T>>(std::pair(product, single_product));
  }
  // The rows of a sparse product from `first` to `end`
  void (*sparse_product)(const SparseProduct<double>& product, Size first, Size end);
  void (*single_sparse_product)(const SparseProduct<float>& product, Size first, Size end);
  // k[i] = 1 + a correlation of x with row i of `points`: Matérn 1/2, 3/2 or 5/2, or Gaussian.
  // Column j adds no more than caps[j] to the squared distance.
  void (*covariances)(const double* points, const double* x, const double* caps, double* k,
                      Size rows, Size columns, int smoothness);
  // The gradient of Σ weights[i]·k[i] with respect to x, for the columns without a cap.
  void (*slopes)(const double* points, const double* x, const double* caps, const double* weights,
                 double* scratch, double* out, Size rows, Size columns, int smoothness);
};

const Kernels& kernels();

// The instruction sets that this processor has, best first. The last is always "portable".
std::vector<std::string> instruction_sets();
void use_instruction_set(const std::string& name);

}  // namespace s2learn
