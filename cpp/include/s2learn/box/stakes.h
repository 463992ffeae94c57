#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "s2learn/box/model.h"
#include "s2learn/common/archive.h"

namespace s2learn {

enum class Goal : std::uint8_t { kAccuracy, kBalanced };

// What a unit of misclassified volume costs. For accuracy it is 1 everywhere. When each class
// counts equally, it is more in a small class.
class Stakes {
 public:
  Stakes() = default;
  Stakes(Goal goal, const StakeParameters& parameters) : goal_(goal), parameters_(parameters) {}

  // Measures the classes again, if the model has learnt enough since the last time.
  void update(const BoxModel& model);

  [[nodiscard]] Goal goal() const { return goal_; }

  // Of taking one of these classes for the other.
  [[nodiscard]] double between(Label a, Label b) const {
    return costs_.empty() ? 1 : (costs_[a] + costs_[b]) / 2;
  }

  // Of an island that no answer has met, at this place.
  [[nodiscard]] double of_island(const Place& place) const;

  void serialize(Archive& archive) {
    archive(goal_, parameters_, costs_, least_share_, measured_at_);
  }

 private:
  Goal goal_ = Goal::kAccuracy;
  StakeParameters parameters_;
  std::vector<double> costs_;  // by label
  double least_share_ = 0;
  std::size_t measured_at_ = 0;  // in answers
};

}  // namespace s2learn
