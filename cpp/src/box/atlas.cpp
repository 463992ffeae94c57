#include "s2learn/box/atlas.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace s2learn {

namespace {

// A patch learns from answers up to this share of its cell's side beyond each wall.
constexpr double kMargin = 0.18;
constexpr double kSmallestSide = 1e-5;

constexpr double kMostAnswers = 2000;
constexpr std::size_t kMostClasses = 30;  // each pair of them needs a fit

// A surface in more dimensions takes more answers, and more centres, to pin down.
double capacity(int dimension) { return 100 * std::pow(std::max(dimension - 1, 1), 1.5); }

Index max_rank(int dimension) {
  return static_cast<Index>(96 * std::pow(std::max(dimension - 1, 1), 0.6));
}

// The longest side, with some regard to how fast the fields change along it.
int axis_to_halve(const Cell& cell, const Patch& patch) {
  Point widths{};
  for (int axis = 0; axis < cell.dimension; ++axis) {
    double pace = patch.separators().empty() ? 1 : 0;
    for (const Separator& separator : patch.separators()) {
      pace += 1 / std::sqrt(separator.field().shape().length[axis]);
    }
    widths[axis] = cell.side(axis) > kSmallestSide ? cell.side(axis) * pace : 0;
  }
  return static_cast<int>(std::ranges::max_element(widths) - widths.begin());
}

}  // namespace

Atlas::Atlas(const Domain& domain, NoiseRule noise, std::uint64_t seed)
    : pages_{{domain.cube(), 0, 0, {}}}, noise_(noise), random_(seed) {}

FitContext Atlas::context(int page) {
  const Cell& cell = pages_[page].cell;
  // While answers are few, each is worth more thought. So is a table with no checks in it, where
  // only the fits can find the noise.
  const bool unchecked = noise_.stated < 0 && !noise_.proven && noise_.checks_passed == 0;
  const double least = unchecked ? 0.4 : 0.03;
  const double effort = std::clamp(capacity(cell.dimension) / (answers_ + 1.0), least, 1.0);
  return {cell, noise_, typical_flip_, max_rank(cell.dimension), effort, random_};
}

bool Atlas::overfull(const Cell& cell, std::size_t answers, const Patch& patch) const {
  Index rank = 0;
  for (const Separator& separator : patch.separators()) rank += separator.field().rank();
  const double usual = capacity(cell.dimension);
  // Noise takes more answers to average out, and a fit of low rank can afford them.
  const bool roomy = noise_.proven || patch.noisy() || rank < std::min(usual, kMostAnswers) / 2;
  const double room =
      patch.classes().size() > kMostClasses ? kMostClasses : usual * (roomy ? 3 : 1);
  if (static_cast<double>(answers) <= std::min(room, kMostAnswers)) return false;
  for (int axis = 0; axis < cell.dimension; ++axis) {
    if (cell.side(axis) > kSmallestSide) return true;
  }
  return false;
}

int Atlas::leaf_at(const Point& x) const {
  int page = 0;
  while (pages_[page].halves != 0) {
    const Page& whole = pages_[page];
    page = whole.halves + (x[whole.axis] < pages_[whole.halves].cell.high[whole.axis] ? 0 : 1);
  }
  return page;
}

void Atlas::collect_leaves(int page, const Point& x, std::vector<int>& leaves) const {
  if (!pages_[page].cell.holds(x, kMargin)) return;
  if (pages_[page].halves == 0) {
    leaves.push_back(page);
    return;
  }
  for (const int half : {0, 1}) collect_leaves(pages_[page].halves + half, x, leaves);
}

void Atlas::add(const Answer& answer) {
  ++answers_;
  std::vector<int> leaves;
  collect_leaves(0, answer.x, leaves);
  for (const int page : leaves) {
    const FitContext fit = context(page);
    Patch& patch = pages_[page].patch;
    if (patch.add(answer, fit)) changes_.push_back(page);
    if (overfull(fit.cell, patch.answers().size(), patch)) {
      const Patch parent = std::exchange(patch, {});
      changes_.push_back(page);
      split(page, parent.answers(), parent);
    }
  }
}

void Atlas::note_flips(const Patch& patch) {
  if (!patch.noisy()) return;
  const auto size = [](const Separator& separator) { return separator.examples().size(); };
  const Shape& shape = std::ranges::max_element(patch.separators(), {}, size)->field().shape();
  const double flip = shape.flip + 0.01;  // so that blur alone still counts as noise
  typical_flip_ = typical_flip_ == 0 ? flip : (0.7 * typical_flip_) + (0.3 * flip);
}

void Atlas::split(int page, std::span<const Answer> answers, const Patch& relative) {
  note_flips(relative);
  const Cell cell = pages_[page].cell;
  const int axis = axis_to_halve(cell, relative);
  const int halves = static_cast<int>(pages_.size());
  pages_[page].axis = axis;
  pages_[page].halves = halves;
  pages_.resize(halves + 2, {cell, 0, 0, {}});
  pages_[halves].cell.high[axis] = pages_[halves + 1].cell.low[axis] = cell.centre()[axis];
  for (const int half : {halves, halves + 1}) {
    const Cell part = pages_[half].cell;
    std::vector<Answer> near;
    std::ranges::copy_if(answers, std::back_inserter(near),
                         [&](const Answer& answer) { return part.holds(answer.x, kMargin); });
    // Where a half has no answer near it, the old model's word stands in.
    if (near.empty()) near.push_back({part.centre(), relative.predict(part.centre())});
    fill(half, std::move(near), relative);
  }
}

void Atlas::fill(int page, std::vector<Answer> answers, const Patch& relative) {
  changes_.push_back(page);
  if (overfull(pages_[page].cell, answers.size(), relative)) {
    split(page, answers, relative);
    return;
  }
  const FitContext fit = context(page);
  pages_[page].patch = Patch(std::move(answers), &relative, std::max(2.0, 8 * fit.effort), fit);
}

void Atlas::add_many(std::span<const Answer> answers) {
  answers_ += answers.size();
  std::vector<std::vector<Answer>> by_page(pages_.size());
  for (const Answer& answer : answers) {
    std::vector<int> leaves;
    collect_leaves(0, answer.x, leaves);
    for (const int page : leaves) by_page[page].push_back(answer);
  }
  for (int page = 0; page < std::ssize(by_page); ++page) {
    std::vector<Answer>& all = by_page[page];
    if (all.empty()) continue;
    const Patch old = std::exchange(pages_[page].patch, {});
    all.insert(all.begin(), old.answers().begin(), old.answers().end());
    fill(page, std::move(all), old);
  }
}

void Atlas::set_noise(NoiseRule noise) {
  noise_ = noise;
  typical_flip_ = 0;
  for (int page = 0; page < std::ssize(pages_); ++page) {
    const FitContext fit = context(page);
    pages_[page].patch.obey(fit);
    changes_.push_back(page);
  }
}

std::vector<int> Atlas::take_changes() { return std::exchange(changes_, {}); }

}  // namespace s2learn
