#include "s2learn/stream/runs.h"

#include <algorithm>

namespace s2learn {

namespace {
constexpr double kFading =
    0.95;  // a memory of about twenty answers, which outlasts a change of run
constexpr double kLeastHits = 0.8;  // of the answers; a sorted community's strays keep it lower
}  // namespace

bool Runs::foretell() const { return run_hits_ > kLeastHits * trials_ && run_hits_ >= model_hits_; }

double Runs::fit() const { return std::ranges::max(scores_); }

void Runs::arrive(double score) {
  std::rotate(scores_.begin(), scores_.begin() + 1, scores_.end());
  scores_.back() = score;
}

void Runs::tell(Node node, Label label) {
  const auto asked = awaited_.extract(node);
  if (asked.empty() || label == kNoAnswer) return;
  label_ = label;
  scores_.fill(1);  // the answer has settled what they put in doubt
  if (asked.mapped().run == kNoAnswer) return;
  trials_ = (kFading * trials_) + 1;
  run_hits_ = (kFading * run_hits_) + (asked.mapped().run == label ? 1 : 0);
  model_hits_ = (kFading * model_hits_) + (asked.mapped().model == label ? 1 : 0);
}

}  // namespace s2learn
