#include "s2learn/common/ballot.h"

#include <algorithm>
#include <utility>

namespace s2learn {

void Ballot::add(Label label) {
  if (label == kNoAnswer) {
    ++blanks_;
    return;
  }
  ++cast_;
  auto count = std::ranges::find(tally_, label, &Count::label);
  if (count == tally_.end()) count = tally_.insert(count, {label, 0});
  ++count->votes;
  for (; count != tally_.begin() && count->votes > (count - 1)->votes; --count) {
    std::swap(*count, *(count - 1));
  }
}

int Ballot::votes_needed(const VotingRule& rule) const {
  const int left = rule.votes - cast_;
  const int lead =
      (tally_.empty() ? 0 : tally_[0].votes) - (tally_.size() < 2 ? 0 : tally_[1].votes);
  if (blanks_ >= rule.blanks || left <= 0 || lead > left) return 0;
  // k more votes for the leader settle it when lead + k > left − k.
  return ((left - lead) / 2) + 1;
}

}  // namespace s2learn
