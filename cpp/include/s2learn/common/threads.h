#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "s2learn/common/interrupt.h"

namespace s2learn {

// Calls task(0) … task(count − 1), on several threads unless another caller has them, and rethrows
// the first exception. A task may call it too. None may depend on another, so no result depends on
// the number of threads.
//
// They are not OpenMP's, which hang in a process that was forked, but they obey OMP_NUM_THREADS.
void in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task);

int thread_count();
void use_threads(int count);

// Calls visit(first, end) for spans of `grain` that cover 0 … size − 1.
template <class Visit>
void for_each_span(std::ptrdiff_t size, std::ptrdiff_t grain, const Visit& visit) {
  in_parallel((size + grain - 1) / grain, [&](std::ptrdiff_t span) {
    visit(span * grain, std::min((span + 1) * grain, size));
  });
}

// Calls visit(row) for each of many rows. It can be interrupted, at moments when no thread is busy.
template <class Visit>
void for_each_row(std::ptrdiff_t rows, const Visit& visit) {
  constexpr std::ptrdiff_t kGrain = 32;
  constexpr std::ptrdiff_t kBetweenChecks = 64 * kGrain;
  for (std::ptrdiff_t start = 0; start < rows; start += kBetweenChecks) {
    check_for_interrupt();
    for_each_span(std::min(kBetweenChecks, rows - start), kGrain, [&](auto first, auto end) {
      for (; first < end; ++first) visit(start + first);
    });
  }
}

}  // namespace s2learn
