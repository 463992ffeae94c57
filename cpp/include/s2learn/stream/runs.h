#pragma once

#include <array>
#include <unordered_map>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

// Watches for a stream whose classes come in long runs, as when it is sorted by class.
class Runs {
 public:
  // The label of the latest asked node to be answered, or kNoAnswer.
  [[nodiscard]] Label label() const { return label_; }

  // Whether that label has lately foretold most answers, and at least as many as the model has.
  [[nodiscard]] bool foretell() const;

  // How well the last few nodes fitted the run. It falls once the run has ended.
  [[nodiscard]] double fit() const;

  // A node arrives, with this score for the run's class.
  void arrive(double score);
  void ask(Node node, Label prediction) { awaited_[node] = {.run = label_, .model = prediction}; }
  void tell(Node node, Label label);

  void serialize(Archive& archive) {
    archive(awaited_, scores_, label_, trials_, run_hits_, model_hits_);
  }

 private:
  struct Forecast {
    Label run = kNoAnswer;
    Label model = kNoAnswer;
  };

  std::unordered_map<Node, Forecast> awaited_;
  std::array<double, 3> scores_{};
  Label label_ = kNoAnswer;
  double trials_ = 0;  // these three fade with each answer
  double run_hits_ = 0;
  double model_hits_ = 0;
};

}  // namespace s2learn
