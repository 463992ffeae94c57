#pragma once

#include <cstddef>
#include <vector>

#include "s2learn/box/doubt.h"
#include "s2learn/box/model.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// What the goal makes of each kind of gain. For accuracy, that is the volume put right. When each
// class counts equally, a volume counts against the size of its class, and finding a class is worth
// as much as drawing one.
class Stakes {
 public:
  Stakes() = default;
  Stakes(Goal goal, const StakeParameters& parameters) : goal_(goal), parameters_(parameters) {}

  // Measures the classes again, if the model has learnt enough since the last time.
  void update(const BoxModel& model);

  // The factor on a doubt's weight.
  [[nodiscard]] double of_doubt(const Doubt& doubt, const Patch& patch) const;

  // The factor on the volume of an island that no answer has met.
  [[nodiscard]] double of_island(const Place& place) const;

  // The gain of an ask on a wall, in a gap of this radius.
  [[nodiscard]] bool seeks_edges() const { return !shares_.empty(); }
  [[nodiscard]] double of_edge(double radius, int dimension) const;

  void serialize(Archive& archive) { archive(goal_, parameters_, shares_, measured_at_); }

 private:
  Goal goal_ = Goal::kAccuracy;
  StakeParameters parameters_;
  std::vector<double> shares_;   // by label, once a balanced goal has two classes
  std::size_t measured_at_ = 0;  // in answers
};

}  // namespace s2learn
