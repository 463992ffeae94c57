#include "s2learn/box/tracer.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace s2learn {

namespace {

// A check is asked this far from the answer that it checks, so that an exact oracle gives both the
// same label and yet is never asked the very same point.
constexpr double kTwin = 2e-9;
constexpr double kLeastGap = 1e-7;  // between any other two asks
constexpr int kChecksToTrust = 4;
constexpr std::size_t kBulk = 20'000;      // answers in one call that are fitted together
constexpr std::size_t kMostPending = 128;  // that one plan takes into account
constexpr double kHiddenVolume = 0.03;     // c, in exploring_is_due()
constexpr double kUnplanned = std::numeric_limits<double>::max();

// An exact fit that needs most of its examples as centres has not seen all the detail there is.
bool is_rough(const PairClassifier& classifier) {
  const LatentField& field = classifier.field();
  return !field.hyperparameters().noisy() &&
         3 * field.rank() > 2 * std::ssize(classifier.examples());
}

}  // namespace

Tracer::Tracer(const Domain& domain, double noise, std::uint64_t seed)
    : domain_(domain),
      tree_(domain, {noise, noise != 0, noise > 0}, 0),
      answered_(domain.dimension),
      failed_(domain.dimension),
      pending_(domain.dimension),
      plans_(1),
      random_(seed) {}

void Tracer::hold(const Point& x) { pending_.insert(x); }
void Tracer::release(const Point& x) { pending_.erase(x, kTwin / 4); }

void Tracer::tell(std::span<const Answer> answers) {
  const std::size_t start = answers_.size();
  const bool bulk = answers.size() > std::max(kBulk, start);
  std::size_t fitted = start;
  for (const Answer& answer : answers) {
    if (answer.label == kNoAnswer) {
      failed_.insert(answer.x);
      plans_[tree_.leaf_at(answer.x)].candidates.clear();
      continue;
    }
    record(answer);
    // In bulk, the patches are refitted each time that the answers have doubled.
    if (!bulk || fitted < 1000) {
      tree_.add(answer);
      fitted = answers_.size();
    } else if (answers_.size() == 2 * fitted) {
      tree_.add_many(std::span(answers_).subspan(std::exchange(fitted, answers_.size())));
    }
    plans_.resize(tree_.nodes().size());
  }
  if (fitted < answers_.size()) tree_.add_many(std::span(answers_).subspan(fitted));
  if (start < answers_.size()) pick_suspect(answers_.back().x);
  plans_.resize(tree_.nodes().size());
  for (const int node : tree_.take_changes()) drop_plan(node);
  for (const Answer& answer : answers) {
    const int node = tree_.leaf_at(answer.x);
    if (plans_[node].candidates.empty()) drop_plan(node);
  }
}

void Tracer::drop_plan(int node) {
  plans_[node].candidates.clear();
  schedule(node, tree_.nodes()[node].patch.classes().size() > 1 ? kUnplanned : 0);
}

void Tracer::record(const Answer& answer) {
  const auto [distance, twin] = answered_.nearest(answer.x);
  NoiseRule noise = tree_.noise();
  if (distance < 2 * kTwin && noise.stated < 0 && !noise.proven) {
    if (answers_[twin].label == answer.label) {
      ++noise.checks_passed;
    } else {
      // Against several checks passed, one failure may be a pair that straddles the boundary.
      noise.proven = noise.possible || distance == 0;
      noise.checks_passed = 0;
    }
    noise.possible = noise.checks_passed < kChecksToTrust;
    tree_.set_noise(noise);
  }
  answered_.insert(answer.x, static_cast<int>(answers_.size()));
  answers_.push_back(answer);
  class_count_ = std::max(class_count_, answer.label + 1);
}

// Picks the answer that fits worst, whenever a fit blames noise, and otherwise ever more rarely.
void Tracer::pick_suspect(const Point& near) {
  const NoiseRule& noise = tree_.noise();
  suspect_.reset();
  // Noise cannot hide once the boundary is known very finely, and a check could land across it.
  if (noise.stated >= 0 || noise.proven || last_gain_ < 1e-7) return;
  const auto unchecked = [&](const Point& x) {
    return answered_.within(x, 2 * kTwin, 2).size() < 2;
  };
  const bool due = noise.checks_passed < 1.5 * std::log2(answers_.size() / 12.0);
  double least = 0.25;
  for (const PairClassifier& classifier : patch_at(near).classifiers()) {
    if (!due && !classifier.field().hyperparameters().noisy()) continue;
    for (Index i = 0; i < std::ssize(classifier.examples()); ++i) {
      const Point& x = classifier.examples()[i].x;
      if (classifier.field().agreement(i) >= least || !unchecked(x)) continue;
      least = classifier.field().agreement(i);
      suspect_ = x;
    }
  }
}

std::vector<Point> Tracer::ask(std::size_t count) {
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> x = check();
    if (!x && !exploring_is_due()) {
      streak_ = 0;
      x = trace(count - points.size());
    }
    if (!x) x = explore();
    if (!x) break;
    hold(*x);
    points.push_back(*x);
  }
  return points;
}

std::optional<Point> Tracer::check() {
  std::optional<Point> x = std::exchange(suspect_, std::nullopt);
  const int axis = domain_.continuous_axis();
  if (!x || axis < 0) return std::nullopt;
  (*x)[axis] += (*x)[axis] < 0.5 ? kTwin : -kTwin;
  return distance_to_asked(*x) > kTwin / 2 ? x : std::nullopt;
}

// After n exploring answers the regions still unseen hold about c/n of the volume, so one more
// is worth c/n². It is asked if that beats the best gain on the boundary, within limits.
bool Tracer::exploring_is_due() const {
  const auto asks = static_cast<double>(answers_.size() + failed_.size() + pending_.size());
  const auto explored = static_cast<double>(explored_);
  if (agenda_.empty() || explored < (3 * dimension()) + (0.06 * asks)) return true;
  if (streak_ >= 3) return false;  // a fit may have changed since the last gain was measured
  const double most = last_gain_ * asks < 1e-6 ? 0.7 : 0.5;
  return explored < most * asks && kHiddenVolume / (explored * explored) > last_gain_;
}

void Tracer::schedule(int node, double priority) {
  agenda_.erase({plans_[node].priority, node});
  plans_[node].priority = priority;
  if (priority > 0) agenda_[{priority, node}] = true;
}

std::optional<Point> Tracer::trace(std::size_t wanted) {
  // A survey can miss a small feature, so nodes also come up again at random.
  if (random_.uniform() < 0.04) {
    const int node = static_cast<int>(random_.below(plans_.size()));
    if (tree_.nodes()[node].patch.classes().size() > 1) plan(node, wanted);
  }
  for (int refusals = 0; !agenda_.empty() && refusals < 16;) {
    const int node = agenda_.rbegin()->first.second;
    std::vector<Candidate>& candidates = plans_[node].candidates;
    if (candidates.empty()) {
      plan(node, wanted);
      continue;
    }
    const Candidate candidate = candidates.back();
    candidates.pop_back();
    const Point x = domain_.snap(candidate.x);
    const bool fresh = askable(x);
    schedule(node,
             !candidates.empty() ? candidates.back().gain : candidate.gain * (fresh ? 1 : 0.3));
    last_gain_ = candidate.gain;
    if (fresh) return x;
    ++refusals;
  }
  return std::nullopt;
}

void Tracer::plan(int node, std::size_t wanted) {
  const auto& [cell, axis, children, patch] = tree_.nodes()[node];
  // As answers grow, each changes less, so a smaller survey serves for several asks.
  const double maturity = static_cast<double>(answers_.size()) / (60.0 * dimension() * dimension());
  const int count = static_cast<int>(
      std::max<double>(std::min<std::size_t>(wanted, 16), std::min(1 + (1.5 * maturity), 10.0)));
  const int lines = dimension() * static_cast<int>(32 * std::clamp(1 / maturity, 0.5, 1.0));
  std::vector<Doubt> doubts = sample_doubt(patch, cell, domain_, lines, random_);
  for (Doubt& doubt : doubts) doubt.weight *= success_chance(doubt.x);

  const Point centre = cell.centre();
  const double radius = std::sqrt(squared_distance(centre, cell.low, dimension())) * 1.1;
  const std::vector<Point> pending = pending_.within(centre, radius, kMostPending);

  std::vector<Candidate>& candidates = plans_[node].candidates;
  candidates = best_candidates(patch, doubts, pending, count, random_);
  std::ranges::reverse(candidates);
  if (pending.size() == kMostPending) {
    // The pending points that were left out will also do their share.
    const double crowding = static_cast<double>(pending_.size()) / kMostPending;
    for (Candidate& candidate : candidates) candidate.gain /= crowding * crowding;
  }
  schedule(node, candidates.empty() ? 0 : candidates.back().gain);
}

// Each failure nearer than any answer makes a place much less promising, so that a region where
// the oracle always fails is soon left alone, and one stray failure is not fatal.
double Tracer::success_chance(const Point& x) const {
  if (failed_.size() == 0) return 1;
  const double radius = answered_.nearest(x).distance;
  return std::pow(0.03, failed_.within(x, radius, 8).size());
}

std::optional<Point> Tracer::explore() {
  std::optional<Point> best;
  double widest = -1;
  const Cell cube = domain_.cube();
  const int tries = pending_.size() > 4096 ? 1 : 8;
  for (int attempt = 0; attempt < tries || (!best && attempt < 1000); ++attempt) {
    const Point x = domain_.snap(cube.draw(random_));
    // A point by a wall covers less of the cube.
    double wall = 1;
    for (int axis = 0; axis < dimension(); ++axis) wall = std::min({wall, x[axis], 1 - x[axis]});
    const double gap = std::min(distance_to_asked(x), 10.0);
    const double width =
        std::min(gap, (0.7 * gap) + wall) * std::pow(success_chance(x), 0.1 / dimension());
    if (width > widest && askable(x)) {
      widest = width;
      best = x;
    }
  }
  ++explored_;
  ++streak_;
  return best ? best : first_unasked();
}

// When nearly all of a box of integers has been asked, random draws no longer find the rest.
std::optional<Point> Tracer::first_unasked() const {
  if (domain_.continuous_axis() >= 0) return std::nullopt;
  for (std::int64_t number = 0;; ++number) {
    Point x{};
    std::int64_t rest = number;
    for (int axis = 0; axis < dimension(); ++axis) {
      x[axis] = (static_cast<double>(rest % domain_.steps[axis]) + 0.5) / domain_.steps[axis];
      rest /= domain_.steps[axis];
    }
    if (rest > 0) return std::nullopt;
    if (askable(x)) return x;
  }
}

double Tracer::distance_to_asked(const Point& x) const {
  return std::min(
      {answered_.nearest(x).distance, failed_.nearest(x).distance, pending_.nearest(x).distance});
}

bool Tracer::askable(const Point& x) const {
  // Only a stated noise rate makes a second answer at one point worth having.
  if (tree_.noise().stated <= 0) return distance_to_asked(x) > kLeastGap;
  return std::min(failed_.nearest(x).distance, pending_.nearest(x).distance) > kLeastGap;
}

const Patch& Tracer::patch_at(const Point& x) const {
  return tree_.nodes()[tree_.leaf_at(x)].patch;
}

Label Tracer::predict(const Point& x) const { return patch_at(x).predict(x); }

void Tracer::write_chances(const Point& x, std::span<double> chances) const {
  require(std::ssize(chances) == class_count_ && class_count_ > 0, "wrong number of classes");
  std::ranges::fill(chances, 0);
  patch_at(x).write_chances(x, chances);
  const double unseen = unseen_volume();
  for (double& chance : chances) chance += unseen * ((1.0 / class_count_) - chance);
}

// Regions not yet met: likely while there is one class, and soon negligible after that.
double Tracer::unseen_volume() const {
  const double answers = static_cast<double>(answers_.size()) + 2;
  return class_count_ < 2 ? 1 / answers : 1.5 / (answers * answers);
}

double Tracer::expected_error() const {
  Random random(0);
  const int lines = dimension() * std::max(8, 1000 / static_cast<int>(tree_.nodes().size()));
  double sum = unseen_volume();
  for (const PatchTree::Node& node : tree_.nodes()) {
    for (const Doubt& doubt : sample_doubt(node.patch, node.cell, domain_, lines, random)) {
      sum += doubt.weight * (is_rough(node.patch.classifiers()[doubt.pair]) ? 2 : 1);
    }
  }
  return sum;
}

double Tracer::noise_rate() const {
  if (!tree_.noise().possible || answers_.empty()) return 0;
  double wrong = 0;
  for (const auto& [x, label] : answers_) {
    const Patch& patch = patch_at(x);
    wrong += patch.noisy() && patch.predict(x) != label ? 1 : 0;
  }
  return wrong / static_cast<double>(answers_.size());
}

}  // namespace s2learn
