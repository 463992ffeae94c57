#include "s2learn/box/model.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "s2learn/box/doubt.h"
#include "s2learn/box/noisy_rival.h"
#include "s2learn/box/surroundings.h"

namespace s2learn {

BoxModel::BoxModel(const Domain& domain, double noise, const BoxParameters& parameters,
                   std::span<const Place> probes)
    : parameters_(parameters),
      domain_(domain),
      probes_(domain, probes, parameters.island.probes),
      noise_(noise, parameters.noise),
      tree_(domain, parameters),
      answered_(domain.metric()),
      failed_(domain.metric()),
      next_rival_(parameters.noisy_rival.first) {
  require(noise < 0.5, "the noise must be below one half");
}

void BoxModel::tell(std::span<const Answer> answers) {
  const bool bulk = answers.size() > std::max(parameters_.tree.bulk_threshold, answers_.size());
  // The stages need a patch to inherit from.
  const std::size_t warm_up = std::max<std::size_t>(parameters_.tree.bulk_warm_up, 1);
  std::vector<Answer> stage;
  for (const Answer& answer : answers) {
    if (answer.label == kNoAnswer) {
      failures_.push_back(answer.x);
      failed_.insert(answer.x);
      continue;
    }
    if (!record(answer)) continue;
    if (!bulk || answers_.size() <= warm_up) {
      fit(answer);
      continue;
    }
    // In bulk, the patches are refitted each time that the answers have doubled.
    stage.push_back(answer);
    if (2 * stage.size() >= answers_.size()) tree_.add_many(std::exchange(stage, {}), noise_);
  }
  if (!stage.empty()) tree_.add_many(stage, noise_);
}

// Returns whether the fits should learn from it. An echo would make one error count twice.
bool BoxModel::record(const Answer& answer) {
  bool echo = false;
  if (!answers_.empty()) {
    const auto [distance, nearest] = answered_.nearest(answer.x);
    const bool agrees = answers_[nearest].label == answer.label;
    if (noise_.observe_answer(distance, agrees)) tree_.refit_for_noise(noise_);
    echo = agrees && distance < noise_.check_radius() && !noise_.errors_vary();
  }
  answered_.insert(answer.x, static_cast<int>(answers_.size()));
  answers_.push_back(answer);
  echoes_.push_back(echo ? 1 : 0);
  class_count_ = std::max(class_count_, answer.label + 1);
  noise_.observe_classes(class_count_);
  if (noise_.in_doubt()) weigh_noise();
  return !echo;
}

void BoxModel::weigh_noise() {
  specks_.observe(answers_, answered_, domain_, parameters_.speck);
  if (!noise_.likely() && answers_.size() >= next_rival_) {
    next_rival_ = static_cast<std::size_t>(parameters_.noisy_rival.growth * answers_.size());
    rival_lead_ = noisy_rival_lead(tree_, parameters_).value_or(rival_lead_);
  }
  if (noise_.observe_evidence(specks_.evidence(), rival_lead_)) tree_.refit_for_noise(noise_);
}

void BoxModel::fit(const Answer& answer) {
  tree_.add(answer, noise_);
  if (predict(answer.x) == answer.label || is_beyond_fits(answer.x)) return;
  const Surroundings around(*this, answer.x);
  if (around.chance() > parameters_.island.chance_to_fit) {
    tree_.try_island(answer, around.likeliest_radius(), noise_);
  }
}

double BoxModel::chance_of_answer(int place, const Patch& patch) const {
  if (echoes_[place] != 0) return 0.5;
  const double flip = std::max(noise_.stated_flip(), parameters_.island.min_flip);
  return std::clamp(patch.chance_of(answers_[place]), flip, 1 - flip);
}

// A told point may be forbidden, or left outside by narrower bounds. No fit learns from one so far.
bool BoxModel::is_beyond_fits(const Point& x) const {
  return !tree_.nodes()[0].cell.holds(x, parameters_.tree.margin) && !answers_.empty();
}

Label BoxModel::predict(const Point& x) const {
  return is_beyond_fits(x) ? answers_[answered_.nearest(x).tag].label
                           : tree_.patch_at(x).predict(x);
}

void BoxModel::write_fitted_chances(const Point& x, std::span<double> chances) const {
  require(std::ssize(chances) == class_count_ && class_count_ > 0, "wrong number of classes");
  std::ranges::fill(chances, 0);
  if (is_beyond_fits(x)) {
    chances[predict(x)] = 1;
  } else {
    tree_.patch_at(x).write_chances(x, chances, parameters_.doubt);
  }
}

void BoxModel::write_chances(const Point& x, std::span<double> chances,
                             std::span<const double> weights) const {
  constexpr double kRounding = 1e-12;
  constexpr double kNearlyEven = 0.999;  // the prediction stays the likeliest class
  write_fitted_chances(x, chances);
  if (class_count_ == 1) return;
  const Surroundings around(*this, x);
  if (around.distance_to_answer() < kRounding && !noise_.likely() && !tree_.patch_at(x).noisy()) {
    std::ranges::fill(chances, 0);
    chances[predict(x)] = 1;
    return;
  }
  if (!weights.empty()) {
    require(weights.size() == chances.size(), "there must be one weight a class");
    std::ranges::transform(chances, weights, chances.begin(), std::multiplies{});
    const double total = std::reduce(chances.begin(), chances.end());
    for (double& chance : chances) chance /= total;
  }
  // A hidden island may be of any other class.
  const double hidden = around.chance() * class_count_ / (class_count_ - 1);
  for (double& chance : chances) {
    chance += std::min(hidden, kNearlyEven) * ((1.0 / class_count_) - chance);
  }
}

std::vector<double> BoxModel::class_shares() const {
  std::vector<double> shares(class_count_);
  if (class_count_ > 0)
    probes_.for_each([&](const Point& x, double weight) { shares[predict(x)] += weight; });
  return shares;
}

// The mean over the region of what `measure` makes of a point's surroundings.
template <class Measure>
double BoxModel::average(const Measure& measure) const {
  double sum = 0;
  probes_.for_each(
      [&](const Point& x, double weight) { sum += weight * measure(Surroundings(*this, x)); });
  return sum;
}

double BoxModel::chance_of_missing(double volume) const {
  return average([&](const Surroundings& around) {
    return std::min(around.likelihood_ratio(volume), parameters_.island.max_likelihood_ratio);
  });
}

double BoxModel::expected_error(const Region& region) const {
  return boundary_error(region) + hidden_share();
}

double BoxModel::hidden_share() const {
  const double hidden = average([](const Surroundings& around) { return around.chance(); });
  // A second class is expected, so until it is met, Laplace's rule of succession sets a floor.
  const double unmet = class_count_ < 2 ? 1 / (static_cast<double>(answers_.size()) + 2) : 0;
  return std::max(hidden, unmet);
}

double BoxModel::boundary_error(const Region& region) const {
  const DoubtParameters& p = parameters_.doubt;
  const int nodes = static_cast<int>(tree_.nodes().size());
  const int lines = domain_.dimension * std::max(p.min_error_lines, p.error_lines / nodes);
  Random random(0);
  double sum = 0;
  for (int node = 0; node < nodes; ++node) {
    const std::span<const PairClassifier> classifiers = tree_.nodes()[node].patch.classifiers();
    for (const Doubt& doubt : sample_doubt(tree_, node, region, lines, p, random)) {
      sum += doubt.weight * (classifiers[doubt.pair].is_rough(p) ? p.rough_factor : 1);
    }
  }
  return sum;
}

double BoxModel::noise_rate() const {
  if (!noise_.possible() || answers_.empty()) return 0;
  double wrong = 0;
  for (const auto& [x, label] : answers_) {
    const Patch& patch = tree_.patch_at(x);
    wrong += patch.noisy() && patch.predict(x) != label ? 1 : 0;
  }
  return wrong / static_cast<double>(answers_.size());
}

}  // namespace s2learn
