#include "s2learn/kernels.h"

#include <algorithm>
#include <atomic>

#include "s2learn/types.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define S2LEARN_DISPATCH
#define S2LEARN_LOOP inline __attribute__((always_inline))
#else
#define S2LEARN_LOOP inline
#endif

namespace s2learn {

namespace {

using Size = Kernels::Size;

S2LEARN_LOOP double dot(const double* x, const double* y, Size size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Size i = 0; i < size; ++i) sum += x[i] * y[i];
  return sum;
}

S2LEARN_LOOP double weighted_squares(const double* weights, const double* x, Size size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Size i = 0; i < size; ++i) sum += weights[i] * x[i] * x[i];
  return sum;
}

// y += scale · A x, for `rows` rows and `Width` columns of a matrix whose columns are `stride`
// apart. Several columns a pass load and store y less often.
template <int Width>
S2LEARN_LOOP void add_panel(const double* a, Size stride, const double* x, double scale, double* y,
                            Size rows) {
  double factors[Width];
  for (int j = 0; j < Width; ++j) factors[j] = scale * x[j];
#pragma omp simd
  for (Size i = 0; i < rows; ++i) {
    double sum = y[i];
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) sum += a[(j * stride) + i] * factors[j];
    y[i] = sum;
  }
}

S2LEARN_LOOP void multiply(const double* a, const double* x, double* y, Size rows, Size columns) {
  std::fill_n(y, rows, 0.0);
  Size j = 0;
  for (; j + 8 <= columns; j += 8) add_panel<8>(a + (j * rows), rows, x + j, 1, y, rows);
  for (; j < columns; ++j) add_panel<1>(a + (j * rows), rows, x + j, 1, y, rows);
}

// The blocks above the diagonal count twice, and those below it not at all.
S2LEARN_LOOP double quadratic_form(const double* a, const double* x, double* scratch, Size size) {
  std::fill_n(scratch, size, 0.0);
  const Size blocked = size - (size % 8);
  for (Size j = 0; j < blocked; j += 8, a += 8 * size) {
    add_panel<8>(a, size, x + j, 2, scratch, j);
    add_panel<8>(a + j, size, x + j, 1, scratch + j, 8);
  }
  for (Size j = blocked; j < size; ++j, a += size) {
    add_panel<1>(a, size, x + j, 2, scratch, blocked);
    add_panel<1>(a + blocked, size, x + j, 1, scratch + blocked, size - blocked);
  }
  return dot(scratch, x, size);
}

S2LEARN_LOOP void downdate(double* a, const double* v, Size size) {
  for (Size j = 0; j < size; ++j, a += size) {
    const double factor = v[j];
#pragma omp simd
    for (Size i = 0; i < size; ++i) a[i] -= v[i] * factor;
  }
}

// Each wrapper inlines a loop, and so compiles it for its own instruction set.
template <auto Loop>
struct Compiled;

template <class Result, class... Arguments, Result (*Loop)(Arguments...)>
struct Compiled<Loop> {
  static Result portable(Arguments... arguments) { return Loop(arguments...); }
#ifdef S2LEARN_DISPATCH
  __attribute__((target("avx2,fma"))) static Result avx2(Arguments... arguments) {
    return Loop(arguments...);
  }
  __attribute__((target("avx512f,avx512vl,fma"))) static Result avx512(Arguments... arguments) {
    return Loop(arguments...);
  }
#endif
};

#define S2LEARN_KERNELS(set)                                                                  \
  Kernels {                                                                                   \
    #set, Compiled<dot>::set, Compiled<weighted_squares>::set, Compiled<quadratic_form>::set, \
        Compiled<multiply>::set, Compiled<downdate>::set                                      \
  }

const std::vector<Kernels>& available() {
  static const std::vector<Kernels> sets = [] {
    std::vector<Kernels> found;
#ifdef S2LEARN_DISPATCH
    if (__builtin_cpu_supports("avx512vl")) found.push_back(S2LEARN_KERNELS(avx512));
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found.push_back(S2LEARN_KERNELS(avx2));
    }
#endif
    found.push_back(S2LEARN_KERNELS(portable));
    return found;
  }();
  return sets;
}

std::atomic<const Kernels*>& chosen() {
  static std::atomic<const Kernels*> set = available().data();
  return set;
}

}  // namespace

const Kernels& kernels() { return *chosen().load(std::memory_order_relaxed); }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels& set : available()) names.emplace_back(set.name);
  return names;
}

void use_instruction_set(const std::string& name) {
  const auto found = std::ranges::find(available(), name, &Kernels::name);
  require(found != available().end(), "this processor lacks that instruction set");
  chosen() = &*found;
}

}  // namespace s2learn
