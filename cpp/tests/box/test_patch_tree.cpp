#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "problems.h"
#include "s2learn/box/patch_tree.h"

using namespace s2learn;
using namespace s2learn::testing;

namespace {

constexpr int kCapacity = 30;

struct SmallTree {
  BoxParameters parameters{.tree = {.capacity = kCapacity, .roomy_factor = 1}};
  NoiseInference noise{0, parameters.noise};
  PatchTree tree{kSquare, parameters};

  void add_each(std::span<const Answer> answers) {
    for (const Answer& answer : answers) tree.add(answer, noise);
  }

  void add_in_bulk(std::span<const Answer> answers) {
    add_each(answers.first(20));
    tree.add_many(answers.subspan(20), noise);
  }

  Label operator()(const Point& x) const { return tree.patch_at(x).predict(x); }
};

}  // namespace

TEST_CASE_FIXTURE(SmallTree, "the leaves tile the cube, and hold the answers within their margin") {
  const std::vector<Answer> answers = random_answers(200, disc);
  SUBCASE("one by one") { add_each(answers); }
  SUBCASE("in bulk") { add_in_bulk(answers); }

  double volume = 0;
  for (const PatchTree::Node& node : tree.nodes()) {
    std::vector<Answer> near;
    if (node.is_leaf()) {
      volume += node.cell.volume();
      std::ranges::copy_if(answers, std::back_inserter(near), [&](const Answer& answer) {
        return node.cell.holds(answer.x, parameters.tree.margin);
      });
    }
    CHECK(std::ranges::equal(node.patch.answers(), near));
    CHECK(near.size() <= kCapacity);
  }
  CHECK(volume == 1);

  for (const Answer& answer : answers) {
    const auto covers = [&](const PatchTree::Node& node) {
      return node.is_leaf() && node.cell.holds(answer.x, 0);
    };
    CHECK(std::ranges::count_if(tree.nodes(), covers) == 1);
    CHECK(covers(tree.nodes()[tree.leaf_at(answer.x)]));
  }
}

TEST_CASE_FIXTURE(SmallTree, "a cell is halved by the first answer beyond its capacity") {
  const std::vector<Answer> answers = random_answers(kCapacity + 1, disc);
  add_each(std::span(answers).first(kCapacity));
  CHECK(tree.nodes().size() == 1);
  tree.add(answers.back(), noise);
  REQUIRE(tree.nodes().size() == 3);
  CHECK(tree.nodes()[1].cell.volume() == 0.5);
}

TEST_CASE_FIXTURE(SmallTree, "copies of one point stop splitting at the smallest side") {
  add_each(std::vector<Answer>(2UL * kCapacity, {{0.3, 0.3}, 1}));
  const Cell& cell = tree.nodes()[tree.leaf_at({0.3, 0.3})].cell;
  CHECK(cell.side(0) <= parameters.tree.min_side);
  CHECK(cell.side(0) > parameters.tree.min_side / 2);
  CHECK(tree.patch_at({0.9, 0.9}).predict({0.9, 0.9}) == 1);
}

TEST_CASE("a bulk fit predicts much as one that took the answers one by one") {
  const std::vector<Answer> answers = random_answers(300, disc);
  SmallTree each;
  SmallTree bulk;
  each.add_each(answers);
  bulk.add_in_bulk(answers);
  CHECK(disagreement(bulk, each) < 0.02);
  CHECK(disagreement(bulk, disc) < 0.03);
}

TEST_CASE_FIXTURE(SmallTree, "a tree reports the nodes that a surprise reached, and no others") {
  add_each(random_answers(150, left_or_right));
  CHECK(tree.changed_since(0).size() == tree.nodes().size());
  const std::int64_t before = tree.revision();
  CHECK(tree.changed_since(before).empty());

  const Point corner{0.01, 0.01};
  tree.add({corner, 2}, noise);
  const std::vector<int> changed = tree.changed_since(before);
  CHECK(std::ranges::count(changed, tree.leaf_at(corner)) == 1);
  CHECK(std::ranges::count(changed, tree.leaf_at({0.99, 0.99})) == 0);
}

TEST_CASE_FIXTURE(SmallTree, "a cluster gets an inset, and leaves the rest of the cube whole") {
  std::vector<Answer> answers;
  // The second lies partly over the first.
  for (const auto& [low, side] : {std::pair(0.4, 0.2), std::pair(0.58, 0.08)}) {
    for (Answer answer : random_answers(150, disc)) {
      for (int axis = 0; axis < 2; ++axis) answer.x[axis] = low + (side * answer.x[axis]);
      answers.push_back({answer.x, answer.x[0] + answer.x[1] < 1.19 ? 0 : 1});
    }
  }
  SUBCASE("one by one") { add_each(answers); }
  SUBCASE("in bulk") {
    add_each(std::span(answers).first(2UL * kCapacity));
    tree.add_many(std::span(answers).subspan(2UL * kCapacity), noise);
  }
  for (const Answer& answer : answers) {
    CHECK(std::ranges::count(tree.patch_at(answer.x).answers(), answer) == 1);
  }
  CHECK(tree.nodes()[tree.leaf_at({0.1, 0.1})].cell.volume() >= 0.25);
  CHECK(tree.changed_since(0).size() == tree.nodes().size());
}

TEST_CASE("a guess for an empty cell gives way to its first answer") {
  SmallTree small;
  small.add_each(std::vector<Answer>(2UL * kCapacity, {{0.3, 0.3}, 1}));
  small.add_each(std::vector<Answer>{{{0.9, 0.9}, 0}});
  CHECK_FALSE(small.tree.patch_at({0.9, 0.9}).has_boundary());
  CHECK(small({0.75, 0.5}) == 0);
}

TEST_CASE_FIXTURE(SmallTree, "answers that crowd at every scale get only a few insets") {
  Random random(4);
  for (int i = 0; i < 1500; ++i) {
    const double reach = std::pow(10, -4 * random.uniform()) / 4;
    const double centre = 0.3 + (0.1 * (i % 5));
    tree.add({{centre + (reach * random.uniform()), centre + (reach * random.uniform())}, 0},
             noise);
  }
  const auto is_root = [](const PatchTree::Node& node) { return node.parent < 0; };
  CHECK(std::ranges::count_if(tree.nodes(), is_root) <=
        static_cast<int>(parameters.tree.max_insets) + 1);
}
