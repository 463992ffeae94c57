#pragma once

#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/patch.h"
#include "s2learn/common/random.h"

namespace s2learn::testing {

inline constexpr Domain kSquare{2, {}};

inline Label disc(const Point& x) { return squared_distance(x, {0.5, 0.5}, 2) < 0.09 ? 1 : 0; }
inline Label left_or_right(const Point& x) { return x[0] < 0.5 ? 0 : 1; }
inline Label three_sectors(const Point& x) { return x[0] + x[1] < 0.8 ? 0 : x[0] < 0.6 ? 1 : 2; }

template <class Oracle>
std::vector<Answer> random_answers(int count, const Oracle& oracle) {
  Random random(1);
  std::vector<Answer> answers;
  for (int i = 0; i < count; ++i) {
    const Point x = kSquare.cube().draw(random);
    answers.push_back({x, oracle(x)});
  }
  return answers;
}

// The share of the square where two functions give different labels.
template <class First, class Second>
double disagreement(const First& first, const Second& second) {
  constexpr int kPoints = 3000;
  Random random(2);
  double count = 0;
  for (int i = 0; i < kPoints; ++i) {
    const Point x = kSquare.cube().draw(random);
    count += first(x) != second(x) ? 1 : 0;
  }
  return count / kPoints;
}

}  // namespace s2learn::testing
