#include "s2learn/common/kernels.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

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

S2LEARN_LOOP void add_product(const double* a, const double* x, double* y, Size rows,
                              Size columns) {
  Size j = 0;
  for (; j + 8 <= columns; j += 8) add_panel<8>(a + (j * rows), rows, x + j, 1, y, rows);
  for (; j < columns; ++j) add_panel<1>(a + (j * rows), rows, x + j, 1, y, rows);
}

S2LEARN_LOOP void multiply(const double* a, const double* x, double* y, Size rows, Size columns) {
  std::fill_n(y, rows, 0.0);
  add_product(a, x, y, rows, columns);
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
S2LEARN_LOOP void dot_panel(const double* a, Size stride, const double* x, double* y, Size rows) {
  double lanes[Width][8] = {};
  for (Size i = 0; i < rows; i += 8) {
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) {
#pragma omp simd
      for (int k = 0; k < 8; ++k) lanes[j][k] += a[(j * stride) + i + k] * x[i + k];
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
  for (; j + 8 <= columns; j += 8) dot_panel<8>(a + (j * rows), rows, x, y + j, rows);
  for (; j < columns; ++j) dot_panel<1>(a + (j * rows), rows, x, y + j, rows);
}

S2LEARN_LOOP void add_outer(double* a, const double* u, const double* v, Size rows, Size columns) {
  for (Size j = 0; j < columns; ++j, a += rows) {
    const double factor = v[j];
#pragma omp simd
    for (Size i = 0; i < rows; ++i) a[i] += u[i] * factor;
  }
}

// Rows × Width of C, summed in registers.
template <int Rows, int Width, class T>
S2LEARN_LOOP void product_tile(Strided<const T> a, Strided<const T> b, Strided<T> c, Size depth) {
  T sums[Rows][Width] = {};
  for (Size k = 0; k < depth; ++k) {
    // Single precision is for an A that no cache holds, so the tile after next is fetched
    // meanwhile.
    if constexpr (std::is_same_v<T, float>) prefetch(a[2 * Size{Rows}] + (k * Rows));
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

S2LEARN_LOOP void substitute(const double* panel, double* x, Size first) {
  const Size stride = first + 8;
  double known[8];
  dot_panel<8>(panel, stride, x, known, first);
#pragma GCC unroll 8
  for (int j = 0; j < 8; ++j) {
    double value = x[first + j] - known[j];
#pragma GCC unroll 8
    for (int i = 0; i < j; ++i) value -= panel[(j * stride) + first + i] * known[i];
    x[first + j] = known[j] = value;
  }
}

template <bool Roomy>
S2LEARN_LOOP void substitute_block(const double* panel, double* x, Size first, Size rows) {
  constexpr Size kMost = 16;  // rows at a time
  const Size stride = first + 8;
  for (Size top = 0; top < rows; top += kMost) {
    const Size height = std::min(kMost, rows - top);
    double known[8][kMost];
    product<double, Roomy>({panel, stride}, {x + top, rows}, {known[0], kMost}, 8, first, height);
    for (Size row = 0; row < height; row += 8) {
      double* tile = x + (first * rows) + top + row;
#pragma omp simd
      for (int k = 0; k < 8; ++k) {
#pragma GCC unroll 8
        for (int j = 0; j < 8; ++j) {
          double value = tile[(j * rows) + k] - known[j][row + k];
#pragma GCC unroll 8
          for (int i = 0; i < j; ++i) value -= panel[(j * stride) + first + i] * known[i][row + k];
          tile[(j * rows) + k] = known[j][row + k] = value;
        }
      }
    }
  }
}

S2LEARN_LOOP void condition(const double* image, double precision, double* diagonal, double* shears,
                            double* shares, Size size) {
#pragma omp simd
  for (Size j = 0; j < size; ++j) shares[j] = precision * diagonal[j] * image[j] * image[j];
  // `shears` first holds how many times the precision of f has grown, before each column.
  double growth = 1;
  for (Size j = 0; j < size; j += 2) {
    shears[j] = growth;
    shears[j + 1] = growth + shares[j];
    growth += shares[j] + shares[j + 1];
  }
#pragma omp simd
  for (Size j = 0; j < size; ++j) {
    const double before = shears[j];
    const double after = before + shares[j];
    const double scale = 1 / (before * after);
    shears[j] = -precision * image[j] * after * scale;
    shares[j] = diagonal[j] * image[j];
    diagonal[j] *= before * before * scale;
  }
}

S2LEARN_LOOP void shear(double* panel, const double* shears, const double* shares, double* gain,
                        Size rows) {
  double own_shears[8];
  double own_shares[8];
  std::copy_n(shears, 8, own_shears);
  std::copy_n(shares, 8, own_shares);
  for (Size row = 0; row < rows; row += 8) {
#pragma omp simd
    for (int k = 0; k < 8; ++k) {
      double sum = gain[row + k];
#pragma GCC unroll 8
      for (int j = 0; j < 8; ++j) {
        const double old = panel[(j * rows) + row + k];
        panel[(j * rows) + row + k] = old + (own_shears[j] * sum);
        sum += own_shares[j] * old;
      }
      gain[row + k] = sum;
    }
  }
}

// Few rows would wait on their gains. So those stay in registers, and take two columns to a sum.
template <int Rows>
S2LEARN_LOOP void shear_rows(double* a, const double* shears, const double* shares, double* gain,
                             Size columns) {
  double sums[Rows] = {};
  for (Size j = 0; j < columns; j += 2, a += 2 * Size{Rows}) {
#pragma omp simd
    for (int k = 0; k < Rows; ++k) {
      const double first = a[k];
      const double second = a[Rows + k];
      const double part = shares[j] * first;
      a[k] = first + (shears[j] * sums[k]);
      a[Rows + k] = second + (shears[j + 1] * (sums[k] + part));
      sums[k] += part + (shares[j + 1] * second);
    }
  }
#pragma omp simd
  for (int k = 0; k < Rows; ++k) gain[k] = sums[k];
}

S2LEARN_LOOP void shear_block(double* a, const double* shears, const double* shares, double* gain,
                              Size rows, Size columns) {
  if (rows == 8) {
    shear_rows<8>(a, shears, shares, gain, columns);
  } else {
    shear_rows<16>(a, shears, shares, gain, columns);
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

// 1 / n!, from the highest power down.
constexpr auto kExponentialSeries = [] {
  std::array<double, 14> series{};
  double factorial = 1;
  for (int n = 0; n < 14; factorial *= ++n) series[13 - n] = 1 / factorial;
  return series;
}();

// e^−t for t ≥ 0, to rounding, in arithmetic that vectorises as std::exp does not.
S2LEARN_LOOP double decay(double t) {
  constexpr double kRounder = 0x1.8p52;  // adding it leaves a whole number in the low bits
  constexpr double kLn2High = 0x1.62e42feep-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const double x = t < 60 ? -t : -60;
  const double shifted = (x * std::numbers::log2e) + kRounder;
  const double power = shifted - kRounder;
  const double rest = (x - (power * kLn2High)) - (power * kLn2Low);
  // The odd and even powers are summed apart, which halves the wait for the result.
  double odd = kExponentialSeries[0];
  double even = kExponentialSeries[1];
#pragma GCC unroll 8
  for (std::size_t n = 2; n < kExponentialSeries.size(); n += 2) {
    odd = kExponentialSeries[n] + (odd * (rest * rest));
    even = kExponentialSeries[n + 1] + (even * (rest * rest));
  }
  const double series = even + (odd * rest);
  return series * std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
}

// Takes as many strips of this many points as fit, from the row `start` on, and advances it.
template <int Rows>
S2LEARN_LOOP void distance_strips(Strided<const double> columns, const double* x,
                                  const double* caps, double* k, Size count, Size& start) {
  for (; start + Rows <= columns.stride; start += Rows) {
    double sums[Rows] = {};
    for (Size j = 0; j < count; ++j) {
#pragma omp simd
      for (int i = 0; i < Rows; ++i) {
        const double gap = columns[j][start + i] - x[j];
        sums[i] += gap * gap < caps[j] ? gap * gap : caps[j];
      }
    }
#pragma omp simd
    for (int i = 0; i < Rows; ++i) k[start + i] = sums[i];
  }
}

S2LEARN_LOOP void squared_distances(const double* points, const double* x, const double* caps,
                                    double* k, Size rows, Size columns) {
  Size start = 0;
  distance_strips<32>({points, rows}, x, caps, k, columns, start);
  distance_strips<8>({points, rows}, x, caps, k, columns, start);
  distance_strips<1>({points, rows}, x, caps, k, columns, start);
}

S2LEARN_LOOP void covariances(const double* points, const double* x, const double* caps, double* k,
                              Size rows, Size columns, int smoothness) {
  squared_distances(points, x, caps, k, rows, columns);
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

S2LEARN_LOOP void slopes(const double* points, const double* x, const double* caps,
                         const double* weights, double* scratch, double* out, Size rows,
                         Size columns, int smoothness) {
  // The slope of a covariance is a rate times the way from x to its point.
  squared_distances(points, x, caps, scratch, rows, columns);
  if (smoothness > 2) {
#pragma omp simd
    for (Size i = 0; i < rows; ++i) scratch[i] = weights[i] * decay(0.5 * scratch[i]);
  } else {
    const double twice_nu = (2 * smoothness) + 1;
#pragma omp simd
    for (Size i = 0; i < rows; ++i) {
      const double t = std::sqrt(twice_nu * scratch[i]);
      const double smooth = smoothness > 1 ? (1 + t) * (5.0 / 3) : 3;
      scratch[i] = weights[i] * decay(t) * (smoothness > 0 ? smooth : 1 / (t + 1e-100));
    }
  }
  for (Size j = 0; j < columns; ++j, points += rows) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Size i = 0; i < rows; ++i) sum += scratch[i] * (points[i] - x[j]);
    out[j] = sum;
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

#define S2LEARN_KERNELS(set, roomy)                                                               \
  Kernels {                                                                                       \
    #set, Compiled<dot>::set, Compiled<weighted_squares>::set, Compiled<quadratic_form>::set,     \
        Compiled<multiply>::set, Compiled<add_product>::set, Compiled<multiply_transposed>::set,  \
        Compiled<add_outer>::set, Compiled<substitute>::set,                                      \
        Compiled<substitute_block<(roomy)>>::set, Compiled<condition>::set, Compiled<shear>::set, \
        Compiled<shear_block>::set, Compiled<product<double, (roomy)>>::set,                      \
        Compiled<product<float, (roomy)>>::set, Compiled<sparse_product<double>>::set,            \
        Compiled<sparse_product<float>>::set, Compiled<covariances>::set, Compiled<slopes>::set   \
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
