#include "s2learn/box/model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "s2learn/box/doubt.h"
#include "s2learn/box/noisy_rival.h"
#include "s2learn/box/surroundings.h"
#include "s2learn/common/interrupt.h"

namespace s2learn {

BoxModel::BoxModel(const Domain& domain, double noise, const BoxParameters& parameters,
                   std::span<const Place> probes, std::optional<double> level)
    : domain_(domain),
      probes_(domain, probes, parameters.island.probes),
      noise_(level ? NoiseInference(Level(*level, parameters.level))
                   : NoiseInference(noise, parameters.noise)),
      parameters_(noise_.adapted(parameters)),
      tree_(domain, parameters_),
      answered_(domain.metric()),
      failed_(domain.metric()),
      next_rival_(parameters.noisy_rival.first) {
  require(noise < 0.5, "the noise must be below one half");
}

void BoxModel::tell(std::span<const Answer> answers) {
  const Answer* first = answers_.empty() ? nullptr : answers_.data();
  for (const Answer& answer : answers) {
    if (answer.label == kNoAnswer) continue;
    if (first == nullptr) first = &answer;
    const auto& margins = answer.margins;
    require(margins.size() == first->margins.size() && (!noise_.level() || margins.size() == 1),
            "every answer must have the same limits");
    require(std::ranges::none_of(margins, [](double margin) { return std::isnan(margin); }),
            "a margin is NaN");
    const bool within = std::ranges::all_of(margins, [](double margin) { return margin > 0; });
    require(margins.empty() || answer.label == (within ? 1 : 0), "a label contradicts its margins");
  }
  const bool bulk = answers.size() > std::max(parameters_.tree.bulk_threshold, answers_.size());
  // The stages need a patch to inherit from.
  const std::size_t warm_up = std::max<std::size_t>(parameters_.tree.bulk_warm_up, 1);
  std::vector<Answer> stage;
  for (const Answer& answer : answers) {
    check_for_interrupt();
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
    const bool repeats = distance < noise_.check_radius();
    if (repeats) noise_.observe_margins(have_same_margins(answers_[nearest], answer));
    echo = agrees && repeats && !noise_.errors_vary() && !noise_.margins_vary();
  }
  answered_.insert(answer.x, static_cast<int>(answers_.size()));
  answers_.push_back(answer);
  echoes_.push_back(echo ? 1 : 0);
  class_count_ = std::max(class_count_, answer.margins.empty() ? answer.label + 1 : 2);
  noise_.observe_classes(class_count_);
  if (noise_.in_doubt()) weigh_noise();
  return !echo;
}

// A check is a hair's breadth away, so an exact margin moves by a little of their whole range.
bool BoxModel::have_same_margins(const Answer& a, const Answer& b) const {
  for (std::size_t limit = 0; limit < a.margins.size(); ++limit) {
    double range = 0;
    for (const Answer& answer : answers_) {
      if (std::isfinite(answer.margins[limit]))
        range = std::max(range, std::abs(answer.margins[limit]));
    }
    const double gap = std::abs(a.margins[limit] - b.margins[limit]);
    if (std::isfinite(gap) && gap > parameters_.value.same_margin * range) return false;
  }
  return true;
}

void BoxModel::weigh_noise() {
  specks_.observe(answers_, answered_, domain_, parameters_.speck);
  if (answers_.size() >= next_rival_) {
    const NoisyRivalParameters& p = parameters_.noisy_rival;
    next_rival_ = static_cast<std::size_t>(p.growth * answers_.size());
    const std::optional<NoisyLead> lead = noisy_rival_lead(tree_, parameters_);
    if (lead && lead->leave_one_out < -p.refuting_lead) {
      rival_lead_ = lead->leave_one_out;
    } else if (lead && !noise_.likely()) {
      rival_lead_ = lead->evidence;
    }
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

double BoxModel::island_ratio(int place, const Patch& patch, Label label) const {
  if (echoes_[place] != 0) return 1;
  const Answer& answer = answers_[place];
  const double flip = std::max(noise_.stated_flip(), parameters_.island.min_flip);
  const double chance = std::clamp(patch.chance_of(answer), flip, 1 - flip);
  if (!noise_.level()) return (1 - chance) / chance;
  const double yes = noise_.level()->chance_in_island(label == 0);
  return (answer.label == 1 ? yes : 1 - yes) / chance;
}

void BoxModel::write_margins(const Point& x, std::span<double> margins) const {
  require(margins.size() == limit_count() && !margins.empty(), "wrong number of limits");
  const Patch& patch = tree_.patch_at(x);
  for (std::size_t limit = 0; limit < margins.size(); ++limit) {
    double& margin = margins[limit] = std::numeric_limits<double>::quiet_NaN();
    std::optional<bool> positive;
    if (patch.has_limits() && !is_beyond_fits(x)) {
      const PairClassifier& classifier = patch.classifiers()[limit];
      const LatentField& field = classifier.field();
      positive = field.mean(x) > 0;
      margin = noise_.level() ? field.likelihood().chance(1, {field.mean(x), kVarianceFloor})
                              : classifier.values().predict(x, *positive, domain_.metric());
    }
    // With nothing to regress on, as on a plateau, the nearest answer on that side will do.
    for (std::size_t count = 1; std::isnan(margin); count *= 4) {
      for (const auto& [distance, place] : answered_.nearest(x, count)) {
        const double told = answers_[place].margins[limit];
        if (std::isnan(margin) &&
            (positive.value_or(told > 0) == (told > 0) || count >= answers_.size())) {
          margin = noise_.level() ? answers_[place].label : told;
        }
      }
    }
  }
}

void BoxModel::write_limit_chances(const Point& x, std::span<double> chances) const {
  require(chances.size() == limit_count() && !chances.empty(), "wrong number of limits");
  const Patch& patch = tree_.patch_at(x);
  const bool fitted = patch.has_limits() && !is_beyond_fits(x);
  for (std::size_t limit = 0; limit < chances.size(); ++limit) {
    chances[limit] = fitted
                         ? SignLikelihood{}.chance(1, patch.classifiers()[limit].field().belief(x))
                         : (answers_[answered_.nearest(x).tag].margins[limit] > 0 ? 1 : 0);
  }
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
  const bool one_class = std::ranges::all_of(
      answers_, [&](const Answer& answer) { return answer.label == answers_[0].label; });
  const double unmet = one_class ? 1 / (static_cast<double>(answers_.size()) + 2) : 0;
  return std::max(hidden, unmet);
}

double BoxModel::boundary_error(const Region& region) const {
  const DoubtParameters& p = parameters_.doubt;
  const int nodes = static_cast<int>(tree_.nodes().size());
  const int lines = domain_.dimension * std::max(p.min_error_lines, p.error_lines / nodes);
  Random random(0);
  double sum = 0;
  for (int node = 0; node < nodes; ++node) {
    check_for_interrupt();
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
  for (const auto& [x, label, margins] : answers_) {
    const Patch& patch = tree_.patch_at(x);
    wrong += patch.noisy() && patch.predict(x) != label ? 1 : 0;
  }
  return wrong / static_cast<double>(answers_.size());
}

}  // namespace s2learn
