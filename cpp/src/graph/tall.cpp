#include "s2learn/graph/tall.h"

#include <algorithm>
#include <vector>

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr Index kStrip = 96;  // rows that are multiplied at once
constexpr Index kMostTasks = 64;

Index rows_per_task(Index rows) {
  return kStrip * std::max<Index>(rows / (kStrip * kMostTasks), 4);
}

}  // namespace

template <class T>
Block<double> overlaps(const Tall<T>& left, const Tall<T>& right) {
  require(left.rows() == right.rows(), "the vectors differ in length");
  const Index width = whole_lines<double>(left.cols());
  const Index grain = rows_per_task(left.rows());
  std::vector<Block<double>> sums((left.rows() + grain - 1) / grain);
  for_each_span(left.rows(), grain, [&](Index first, Index end) {
    check_for_interrupt();
    Block<double>& sum = sums[first / grain] = Block<double>::Zero(right.cols(), width);
    Block<double> a(right.cols(), kStrip);
    Block<double> b = Block<double>::Zero(kStrip, width);
    Block<double> part(right.cols(), width);
    for (; first < end; first += kStrip) {
      const Index count = std::min(kStrip, end - first);
      a.leftCols(count) = right.middleRows(first, count).transpose().template cast<double>();
      for (Index row = 0; row < count; ++row) {
        const T* later = left.row(std::min(first + row + 4, end - 1)).data();
        for (Index j = 0; j < left.cols(); j += 64 / sizeof(T)) prefetch(later + j);
        b.row(row).head(left.cols()) = left.row(first + row).template cast<double>();
      }
      kernels().product({a.data(), kStrip}, {b.data(), width}, {part.data(), width}, a.rows(),
                        count, width);
      sum += part;
    }
  });
  Block<double> total = Block<double>::Zero(right.cols(), width);
  for (const Block<double>& sum : sums) total += sum;
  return total.leftCols(left.cols()).transpose();
}

template <class T>
void combine(Eigen::Ref<Block<T>> target, const Tall<T>& vectors, const Block<double>& amounts,
             bool adding) {
  require(target.rows() == vectors.rows() && amounts.rows() == vectors.cols() &&
              amounts.cols() == target.cols(),
          "the vectors and the amounts differ in size");
  const Index width = whole_lines<T>(amounts.cols());
  Block<T> b = Block<T>::Zero(amounts.rows(), width);
  b.leftCols(amounts.cols()) = amounts.template cast<T>();
  for_each_span(target.rows(), rows_per_task(target.rows()), [&](Index first, Index end) {
    check_for_interrupt();
    Block<T> part(kStrip, width);
    for (; first < end; first += kStrip) {
      const Index count = std::min(kStrip, end - first);
      kernels().product_in<T>()({vectors.row(first).data(), vectors.outerStride()},
                                {b.data(), width}, {part.data(), width}, count, b.rows(), width);
      const auto product = part.topLeftCorner(count, target.cols());
      if (adding) {
        target.middleRows(first, count) += product;
      } else {
        target.middleRows(first, count) = product;
      }
    }
  });
}

template Block<double> overlaps<float>(const Tall<float>&, const Tall<float>&);
template Block<double> overlaps<double>(const Tall<double>&, const Tall<double>&);
template void combine<float>(Eigen::Ref<Block<float>>, const Tall<float>&, const Block<double>&,
                             bool);
template void combine<double>(Eigen::Ref<Block<double>>, const Tall<double>&, const Block<double>&,
                              bool);

}  // namespace s2learn
