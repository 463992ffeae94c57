#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace s2learn {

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
  // y = Aᵀx, for a multiple of eight rows
  void (*multiply_transposed)(const double* a, const double* x, double* y, Size rows, Size columns);
  // x = L⁻¹x, for the first `size` columns of a lower triangle with a multiple of eight rows
  void (*solve_lower)(const double* l, double* x, Size rows, Size size);
  // A += u vᵀ
  void (*add_outer)(double* a, const double* u, const double* v, Size rows, Size columns);
  // k[i] = 1 + a correlation of x with row i of `points`: Matérn 1/2, 3/2 or 5/2, or Gaussian.
  // Column j adds no more than caps[j] to the squared distance.
  void (*covariances)(const double* points, const double* x, const double* caps, double* k,
                      Size rows, Size columns, int smoothness);
};

const Kernels& kernels();

// The instruction sets that this processor has, best first. The last is always "portable".
std::vector<std::string> instruction_sets();
void use_instruction_set(const std::string& name);

}  // namespace s2learn
