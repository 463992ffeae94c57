#include "s2learn/box/noisy_rival.h"

#include <cmath>
#include <utility>

namespace s2learn {

std::optional<NoisyLead> noisy_rival_lead(const PatchTree& tree, const BoxParameters& parameters) {
  constexpr double kFailedFit = 1e6;  // no fit that has settled loses by so much
  const NoisyRivalParameters& p = parameters.noisy_rival;
  const PairClassifier* present = nullptr;
  const PatchTree::Node* place = nullptr;
  for (const PatchTree::Node& node : tree.nodes()) {
    if (node.cell.volume() < p.min_share_of_tree * tree.nodes()[node.root].cell.volume()) continue;
    for (const PairClassifier& classifier : node.patch.classifiers()) {
      if (classifier.values().trusted()) continue;
      if (present == nullptr || classifier.examples().size() > present->examples().size()) {
        present = &classifier;
        place = &node;
      }
    }
  }
  if (present == nullptr) return std::nullopt;
  const bool noisy = present->hyperparameters().noisy();
  if (!noisy && !present->is_rough(parameters.doubt)) return NoisyLead{};  // it has no bends

  Random random(0);
  const NoiseInference stated_exact(0, parameters.noise);
  const NoiseInference stated_noisy(p.tested_flip, parameters.noise);
  const FitContext context{place->cell, 1, noisy ? stated_exact : stated_noisy, parameters, random};
  const auto from_scratch = [&](const NoiseInference& noise, int trials) {
    const FitContext own{place->cell, 1, noise, parameters, random};
    return PairClassifier({present->examples().begin(), present->examples().end()},
                          initial_hyperparameters(own), trials, own);
  };
  const auto score = [&](const PairClassifier& fit) {
    return fit.field().evidence() + log_prior(fit.hyperparameters(), context);
  };
  const PairClassifier with_noise = noisy ? *present : from_scratch(stated_noisy, p.trials);
  PairClassifier exact = noisy ? from_scratch(stated_exact, p.exact_trials) : *present;
  if (!noisy && score(with_noise) > score(exact)) {
    // It may have lost only because its own search is stuck.
    PairClassifier fresh = from_scratch(stated_exact, p.exact_trials);
    if (score(fresh) > score(exact)) exact = std::move(fresh);
  }
  const double lead = score(with_noise) - score(exact);
  if (std::abs(lead) > kFailedFit) return std::nullopt;
  return NoisyLead{lead - (place->parent < 0 ? 0 : p.handicap_in_half),
                   with_noise.field().leave_one_out() - exact.field().leave_one_out()};
}

}  // namespace s2learn
