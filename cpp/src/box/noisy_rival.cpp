#include "s2learn/box/noisy_rival.h"

#include <cmath>

namespace s2learn {

std::optional<double> noisy_rival_lead(const PatchTree& tree, const BoxParameters& parameters) {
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
  if (!noisy && !present->is_rough(parameters.doubt)) return 0;  // it has no bends

  // If the present fit is noisy already, its rival is the exact one.
  const NoiseInference other(noisy ? 0 : p.tested_flip, parameters.noise);
  Random random(0);
  const FitContext context{place->cell, 1, other, parameters, random};
  const PairClassifier rival({present->examples().begin(), present->examples().end()},
                             initial_hyperparameters(context), noisy ? p.exact_trials : p.trials,
                             context);
  const auto score = [&](const PairClassifier& fit) {
    return fit.field().evidence() + log_prior(fit.hyperparameters(), context);
  };
  const double lead = noisy ? score(*present) - score(rival) : score(rival) - score(*present);
  if (std::abs(lead) > kFailedFit) return std::nullopt;
  return lead - (place->parent < 0 ? 0 : p.handicap_in_half);
}

}  // namespace s2learn
