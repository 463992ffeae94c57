#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "s2learn/box/domain.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/patch.h"
#include "s2learn/box/point_set.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// Evidence of noise from where the answers lie. It needs no fit, and holds for errors that repeat.
//
// An answer that lands far from the others, among neighbours of one class, is a trial. If it
// differs from them it is a flip or an island, and the closer that answers of the other class come
// round it, the smaller that island must be. Tiny islands are seldom hit, so such a speck speaks
// for noise. A trial that agrees speaks against it.
class Specks {
 public:
  // Learns from the last of `answers`. `places` has them all, tagged by their order.
  void observe(std::span<const Answer> answers, const PointSet& places, const Domain& domain,
               const SpeckParameters& parameters);

  // The log of how much likelier the trials are with noise than without.
  [[nodiscard]] double evidence() const { return evidence_; }

  void serialize(Archive& archive) { archive(upsets_, evidence_); }

 private:
  // A trial that differed from its neighbours.
  struct Upset {
    double gap;  // to the nearest answer before it
    double evidence;
  };

  std::map<int, Upset> upsets_;  // by place among the answers
  double evidence_ = 0;
};

}  // namespace s2learn
