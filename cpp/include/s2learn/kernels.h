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
  // A −= v vᵀ, which keeps a symmetric A exactly so
  void (*downdate)(double* a, const double* v, Size size);
};

const Kernels& kernels();

// The instruction sets that this processor has, best first. The last is always "portable".
std::vector<std::string> instruction_sets();
void use_instruction_set(const std::string& name);

}  // namespace s2learn
