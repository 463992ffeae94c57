#include "s2learn/graph/products.h"

#include <cstdint>
#include <type_traits>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr std::size_t kNearCacheBytes = 1 << 19;
constexpr std::size_t kCacheBytes = 8 << 20;
constexpr Index kRowsAtOnce = 1024;

}  // namespace

template <class T>
Block<T> new_block(Index rows, Index columns) {
  Block<T> block(rows, columns);
#ifdef __linux__
  constexpr std::size_t kPage = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block.data()) % kPage;
  if (const std::size_t bytes = block.size() * sizeof(T); bytes > kCacheBytes) {
    madvise(reinterpret_cast<char*>(block.data()) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
#endif
  return block;
}

template <class T>
void multiply_add(const Adjacency& graph, std::span<const T> values, const Block<T>& x, T factor,
                  const Block<T>& extra, Block<T>& out) {
  const SparseProduct<T> product{.offsets = graph.offsets().data(),
                                 .columns = graph.neighbours().data(),
                                 .values = values.data(),
                                 .x = x.data(),
                                 .factor = factor,
                                 .extra = extra.data(),
                                 .out = out.data(),
                                 .width = x.cols(),
                                 .distant = x.size() * sizeof(T) > kNearCacheBytes};
  for_each_span(graph.size(), kRowsAtOnce, [&](Index first, Index end) {
    if constexpr (std::is_same_v<T, float>) {
      kernels().single_sparse_product(product, first, end);
    } else {
      kernels().sparse_product(product, first, end);
    }
  });
}

// A narrow panel of columns takes all its steps within the cache. If none would fit, a wide one
// makes the most of each visit to main memory.
template <class T>
void chebyshev(const Adjacency& graph, std::span<const T> values, int degree,
               Eigen::Map<const Block<T>> x, Eigen::Map<Block<T>> out) {
  require(values.size() == graph.entries() && x.rows() == graph.size() && degree >= 1,
          "the matrix and the vectors differ in size");
  const bool fits = std::size_t{128} * graph.size() <= kCacheBytes;
  const Index panel = Index{fits ? 64 : 256} / Index{sizeof(T)};
  const auto apply = [&](Index start, Index stop) {
    const Index count = stop - start;
    Block<T> before = new_block<T>(x.rows(), block_width<T>(count));
    Block<T> now = new_block<T>(x.rows(), before.cols());
    for_each_span(x.rows(), kRowsAtOnce, [&](Index first, Index end) {
      before.middleRows(first, end - first).setZero();
      before.block(first, 0, end - first, count) = x.block(first, start, end - first, count);
    });
    multiply_add<T>(graph, values, before, 0, before, now);
    now /= 2;
    for (int step = 1; step < degree; ++step, now.swap(before)) {
      check_for_interrupt();
      multiply_add<T>(graph, values, now, -1, before, before);
    }
    for_each_span(x.rows(), kRowsAtOnce, [&](Index first, Index end) {
      out.block(first, start, end - first, count) = now.block(first, 0, end - first, count);
    });
  };
  if (fits) return for_each_span(x.cols(), panel, apply);
  for (Index start = 0; start < x.cols(); start += panel) {
    apply(start, std::min(start + panel, x.cols()));
  }
}

template Block<float> new_block(Index, Index);
template void multiply_add(const Adjacency&, std::span<const float>, const Block<float>&, float,
                           const Block<float>&, Block<float>&);
template void chebyshev(const Adjacency&, std::span<const float>, int,
                        Eigen::Map<const Block<float>>, Eigen::Map<Block<float>>);
template void chebyshev(const Adjacency&, std::span<const double>, int,
                        Eigen::Map<const Block<double>>, Eigen::Map<Block<double>>);

}  // namespace s2learn
