#include "s2learn/common/kernels.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "s2learn/common/types.h"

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

// Sums into eight lanes and adds them last, which compilers do far better than a simd reduction.
template <int Width>
S2LEARN_LOOP void dot_panel(const double* a, const double* x, double* y, Size rows) {
  double lanes[Width][8] = {};
  for (Size i = 0; i < rows; i += 8) {
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) {
#pragma omp simd
      for (int k = 0; k < 8; ++k) lanes[j][k] += a[(j * rows) + i + k] * x[i + k];
    }
  }
  for (int j = 0; j < Width; ++j) {
    const double* s = lanes[j];
    y[j] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }
}

S2LEARN_LOOP void multiply_transposed(const double* a, const double* x, double* y, Size rows,
                                      Size columns) {
  Size j = 0;
  for (; j + 4 <= columns; j += 4) dot_panel<4>(a + (j * rows), x, y + j, rows);
  for (; j < columns; ++j) dot_panel<1>(a + (j * rows), x, y + j, rows);
}

S2LEARN_LOOP void solve_lower(const double* l, double* x, Size rows, Size size) {
  for (Size first = 0; first < size; first += 8) {
    const Size end = std::min(first + 8, size);
    for (Size j = first; j < end; ++j) {
      const double* column = l + (j * rows);
      const double value = x[j] /= column[j];
      for (Size i = j + 1; i < end; ++i) x[i] -= column[i] * value;
    }
    if (end < size)
      add_panel<8>(l + (first * rows) + end, rows, x + first, -1, x + end, rows - end);
  }
  std::fill(x + size, x + rows, 0.0);
}

S2LEARN_LOOP void add_outer(double* a, const double* u, const double* v, Size rows, Size columns) {
  for (Size j = 0; j < columns; ++j, a += rows) {
    const double factor = v[j];
#pragma omp simd
    for (Size i = 0; i < rows; ++i) a[i] += u[i] * factor;
  }
}

S2LEARN_LOOP void reflect(double* a, const double* u, double factor, double* y, Size rows,
                          Size columns) {
  constexpr Size kPanel = 8;  // columns, which stay in the nearest cache between the two steps
  for (Size j = 0; j < columns; j += kPanel) {
    const Size width = std::min(kPanel, columns - j);
    double factors[kPanel];
    multiply_transposed(a + (j * rows), u, y + j, rows, width);
    for (Size k = 0; k < width; ++k) factors[k] = factor * y[j + k];
    add_outer(a + (j * rows), u, factors, rows, width);
  }
}

S2LEARN_LOOP void to_single(const double* x, float* y, Size size) {
#pragma omp simd
  for (Size i = 0; i < size; ++i) y[i] = static_cast<float>(x[i]);
}

// Rows × Width of C, summed in registers.
template <int Rows, int Width, class T>
S2LEARN_LOOP void product_tile(Strided<const T> a, Strided<const T> b, Strided<T> c, Size depth) {
  T sums[Rows][Width] = {};
  for (Size k = 0; k < depth; ++k) {
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      const T factor = a[i][k];
#pragma omp simd
      for (int j = 0; j < Width; ++j) sums[i][j] += factor * b[k][j];
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
#pragma omp simd
    for (int j = 0; j < Width; ++j) c[i][j] = sums[i][j];
  }
}

template <int Rows, int Width, class T>
S2LEARN_LOOP void product_panel(Strided<const T> a, Strided<const T> b, Strided<T> c, Size rows,
                                Size depth) {
  Size i = 0;
  for (; i + Rows <= rows; i += Rows) {
    product_tile<Rows, Width, T>({a[i], a.stride}, b, {c[i], c.stride}, depth);
  }
  for (; i < rows; ++i) product_tile<1, Width, T>({a[i], a.stride}, b, {c[i], c.stride}, depth);
}

// `Roomy` is for processors with 32 registers of 64 bytes.
template <class T, bool Roomy>
S2LEARN_LOOP void product(Strided<const T> a, Strided<const T> b, Strided<T> c, Size rows,
                          Size depth, Size columns) {
  constexpr int kLine = 64 / sizeof(T);
  Size j = 0;
  for (; Roomy && j + (2 * Size{kLine}) <= columns; j += 2 * Size{kLine}) {
    product_panel<8, 2 * kLine, T>(a, {b.data + j, b.stride}, {c.data + j, c.stride}, rows, depth);
  }
  for (; j < columns; j += kLine) {
    product_panel<Roomy ? 8 : 4, kLine, T>(a, {b.data + j, b.stride}, {c.data + j, c.stride}, rows,
                                           depth);
  }
}

// Takes as many bands of this many bytes as fit, from the column `start` on, and advances it.
template <int Bytes, class T>
S2LEARN_LOOP void sparse_bands(const SparseProduct<T> p, Size first, Size end, Size& start) {
  constexpr int kWidth = Bytes / sizeof(T);
  constexpr Size kAhead = 24;  // entries, which is about the latency of main memory
  const Size last_fetch = p.distant ? p.offsets[end] - kAhead : 0;
  for (; start + kWidth <= p.width; start += kWidth) {
    const Strided<const T> x{p.x + start, p.width};
    for (Size row = first; row < end; ++row) {
      const Size place = (row * p.width) + start;
      T sums[kWidth];
#pragma omp simd
      for (int j = 0; j < kWidth; ++j) sums[j] = p.factor * p.extra[place + j];
      for (Size entry = p.offsets[row]; entry < p.offsets[row + 1]; ++entry) {
        if (entry < last_fetch) {
          for (int j = 0; j < kWidth; j += 64 / sizeof(T))
            prefetch(x[p.columns[entry + kAhead]] + j);
        }
        const T value = p.values[entry];
        const T* other = x[p.columns[entry]];
#pragma omp simd
        for (int j = 0; j < kWidth; ++j) sums[j] += value * other[j];
      }
#pragma omp simd
      for (int j = 0; j < kWidth; ++j) p.out[place + j] = sums[j];
    }
  }
}

template <class T>
S2LEARN_LOOP void sparse_product(const SparseProduct<T>& product, Size first, Size end) {
  Size start = 0;
  sparse_bands<256>(product, first, end, start);
  sparse_bands<64>(product, first, end, start);
  sparse_bands<16>(product, first, end, start);
}

// e^−t for t ≥ 0, to rounding, in arithmetic that vectorises as std::exp does not.
S2LEARN_LOOP double decay(double t) {
  constexpr double kRounder = 0x1.8p52;  // adding it leaves a whole number in the low bits
  constexpr double kLn2High = 0x1.62e42feep-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const double x = t < 60 ? -t : -60;
  const double shifted = (x * std::numbers::log2e) + kRounder;
  const double power = shifted - kRounder;
  const double rest = (x - (power * kLn2High)) - (power * kLn2Low);
  double series = 1;
#pragma GCC unroll 13
  for (int n = 13; n > 0; --n) series = 1 + (series * (rest * (1.0 / n)));
  return series * std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
}

S2LEARN_LOOP void covariances(const double* points, const double* x, const double* caps, double* k,
                              Size rows, Size columns, int smoothness) {
  std::fill_n(k, rows, 0.0);
  for (Size j = 0; j < columns; ++j, points += rows) {
    const double coordinate = x[j];
    const double cap = caps[j];
    if (std::isinf(cap)) {
#pragma omp simd
      for (Size i = 0; i < rows; ++i) k[i] += (points[i] - coordinate) * (points[i] - coordinate);
      continue;
    }
#pragma omp simd
    for (Size i = 0; i < rows; ++i) {
      const double square = (points[i] - coordinate) * (points[i] - coordinate);
      k[i] += square < cap ? square : cap;
    }
  }
  if (smoothness > 2) {
#pragma omp simd
    for (Size i = 0; i < rows; ++i) k[i] = 1 + decay(0.5 * k[i]);
    return;
  }
  const double twice_nu = (2 * smoothness) + 1;
  const double linear = smoothness > 0 ? 1 : 0;
  const double quadratic = smoothness > 1 ? 1.0 / 3 : 0;
#pragma omp simd
  for (Size i = 0; i < rows; ++i) {
    const double t = std::sqrt(twice_nu * k[i]);
    k[i] = 1 + ((1 + (t * (linear + (t * quadratic)))) * decay(t));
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

#define S2LEARN_KERNELS(set, roomy)                                                              \
  Kernels {                                                                                      \
    #set, Compiled<dot>::set, Compiled<weighted_squares>::set, Compiled<quadratic_form>::set,    \
        Compiled<multiply>::set, Compiled<multiply_transposed>::set, Compiled<solve_lower>::set, \
        Compiled<add_outer>::set, Compiled<reflect>::set, Compiled<to_single>::set,              \
        Compiled<product<double, (roomy)>>::set, Compiled<product<float, (roomy)>>::set,         \
        Compiled<sparse_product<double>>::set, Compiled<sparse_product<float>>::set,             \
        Compiled<covariances>::set                                                               \
  }

const std::vector<Kernels>& available() {
  static const std::vector<Kernels> sets = [] {
    std::vector<Kernels> found;
#ifdef S2LEARN_DISPATCH
    if (__builtin_cpu_supports("avx512vl")) found.push_back(S2LEARN_KERNELS(avx512, true));
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found.push_back(S2LEARN_KERNELS(avx2, false));
    }
#endif
    found.push_back(S2LEARN_KERNELS(portable, false));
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
