#pragma once

#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

struct VotingRule {
  int votes = 1;      // a node's label is the majority of this many answers
  int blanks = 1;     // a node is given up after this many non-answers
  int in_flight = 1;  // the most of one node's votes that may be pending together
};

// The answers about one node.
class Ballot {
 public:
  void add(Label label);

  // The label with the most votes; the first to get there wins a tie. kNoAnswer if there is none.
  [[nodiscard]] Label leader() const { return tally_.empty() ? kNoAnswer : tally_[0].label; }

  // The fewest further votes that could settle the majority, so none of them is wasted. Zero once
  // the remaining votes could not change it, or the node is given up.
  [[nodiscard]] int votes_needed(const VotingRule& rule) const;

  void serialize(Archive& archive) { archive(tally_, cast_, blanks_); }

 private:
  struct Count {
    Label label;
    int votes;
  };

  std::vector<Count> tally_;  // most votes first
  int cast_ = 0;
  int blanks_ = 0;
};

}  // namespace s2learn
