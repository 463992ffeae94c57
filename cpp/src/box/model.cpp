#include "s2learn/box/model.h"

#include <algorithm>

#include "s2learn/box/doubt.h"

namespace s2learn {

namespace {

// An exact fit that needs most of its examples as centres has not seen all the detail there is.
bool is_rough(const PairClassifier& classifier, const DoubtParameters& parameters) {
  return !classifier.hyperparameters().noisy() &&
         parameters.rough_examples_per_centre * classifier.field().rank() >
             std::ssize(classifier.examples());
}

}  // namespace

BoxModel::BoxModel(const Domain& domain, double noise, const BoxParameters& parameters)
    : parameters_(parameters),
      domain_(domain),
      noise_(noise, parameters.noise),
      tree_(domain.cube(), parameters),
      answered_(domain.dimension),
      failed_(domain.dimension) {
  require(noise < 0.5, "the noise must be below one half");
}

void BoxModel::tell(std::span<const Answer> answers) {
  std::size_t fitted = answers_.size();
  const bool bulk = answers.size() > std::max(parameters_.tree.bulk_threshold, fitted);
  // The stages need a patch to inherit from.
  const std::size_t warm_up = std::max<std::size_t>(parameters_.tree.bulk_warm_up, 1);
  const auto fit_stage = [&] {
    tree_.add_many(std::span(answers_).subspan(fitted), noise_);
    fitted = answers_.size();
  };
  for (const Answer& answer : answers) {
    if (answer.label == kNoAnswer) {
      failures_.push_back(answer.x);
      failed_.insert(answer.x);
      continue;
    }
    record(answer);
    // In bulk, the patches are refitted each time that the answers have doubled.
    if (!bulk || fitted < warm_up) {
      tree_.add(answer, noise_);
      ++fitted;
    } else if (answers_.size() == 2 * fitted) {
      fit_stage();
    }
  }
  if (fitted < answers_.size()) fit_stage();
}

void BoxModel::record(const Answer& answer) {
  if (!answers_.empty()) {
    const auto [distance, nearest] = answered_.nearest(answer.x);
    const bool agrees = answers_[nearest].label == answer.label;
    if (noise_.observe_answer(distance, agrees)) tree_.refit_for_noise(noise_);
  }
  answered_.insert(answer.x, static_cast<int>(answers_.size()));
  answers_.push_back(answer);
  class_count_ = std::max(class_count_, answer.label + 1);
}

void BoxModel::write_chances(const Point& x, std::span<double> chances) const {
  require(std::ssize(chances) == class_count_ && class_count_ > 0, "wrong number of classes");
  std::ranges::fill(chances, 0);
  tree_.patch_at(x).write_chances(x, chances, parameters_.doubt);
  const double unseen = unseen_volume();
  for (double& chance : chances) chance += unseen * ((1.0 / class_count_) - chance);
}

// Regions not yet met: likely while there is one class, and soon negligible after that.
double BoxModel::unseen_volume() const {
  const double answers = static_cast<double>(answers_.size()) + 2;
  return class_count_ < 2 ? 1 / answers : parameters_.doubt.unseen_volume / (answers * answers);
}

double BoxModel::expected_error() const {
  const DoubtParameters& p = parameters_.doubt;
  const int nodes = static_cast<int>(tree_.nodes().size());
  const int lines = domain_.dimension * std::max(p.min_error_lines, p.error_lines / nodes);
  Random random(0);
  double sum = unseen_volume();
  for (const PatchTree::Node& node : tree_.nodes()) {
    for (const Doubt& doubt : sample_doubt(node.patch, node.cell, domain_, lines, p, random)) {
      sum +=
          doubt.weight * (is_rough(node.patch.classifiers()[doubt.pair], p) ? p.rough_factor : 1);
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
