#include <doctest/doctest.h>

#include <algorithm>
#include <bit>

#include "s2learn/common/ballot.h"

using namespace s2learn;

TEST_CASE("a vote that stops early has the winner of the full vote, and stops no sooner") {
  const VotingRule rule{7, 1, 7};
  for (unsigned votes = 0; votes < 128; ++votes) {
    Ballot ballot;
    int cast = 0;
    int ones = 0;
    while (const int needed = ballot.votes_needed(rule)) {
      for (int i = 0; i < needed; ++i, ++cast) {
        REQUIRE(std::max(ones, cast - ones) < 4);
        const auto label = static_cast<Label>((votes >> cast) & 1U);
        ones += label;
        ballot.add(label);
      }
    }
    CHECK(ballot.leader() == (std::popcount(votes) > 3 ? 1 : 0));
  }
}

TEST_CASE("a ballot is given up after enough blanks") {
  Ballot ballot;
  ballot.add(kNoAnswer);
  CHECK(ballot.votes_needed({5, 2, 5}) == 3);
  ballot.add(kNoAnswer);
  CHECK(ballot.votes_needed({5, 2, 5}) == 0);
  CHECK(ballot.leader() == kNoAnswer);
}
