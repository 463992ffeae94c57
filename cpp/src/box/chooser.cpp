#include "s2learn/box/chooser.h"

#include <utility>

#include "s2learn/box/explorer.h"
#include "s2learn/box/noise_check.h"
#include "s2learn/common/interrupt.h"

namespace s2learn {

BoxChooser::BoxChooser(const BoxModel& model, std::uint64_t seed, Goal goal,
                       const BoxParameters& parameters)
    : parameters_(model.noise().adapted(parameters)),
      domain_(model.domain()),
      stakes_(goal, parameters.stakes),
      pending_(domain_.metric()),
      random_(seed) {
  // The stakes already favour a small class, which need not also be presumed larger than it is.
  if (goal == Goal::kBalanced) parameters_.doubt.max_rare_share = parameters.stakes.least_share;
  update(model);
}

// A quick test, not a proof. Another model that passes it gets poorer asks, and nothing worse.
bool BoxChooser::recognises(const BoxModel& model) const {
  return model.domain() == domain_ && model.answers().size() >= seen_.answers &&
         model.failures().size() >= seen_.failures &&
         model.tree().nodes().size() >= queue_.node_count() &&
         model.tree().revision() >= seen_.revision &&
         (seen_.answers == 0 || model.answers()[seen_.answers - 1] == seen_.last_answer);
}

void BoxChooser::update(const BoxModel& model) {
  require(recognises(model), "the chooser belongs to another model");
  const PatchTree& tree = model.tree();
  const std::span<const Answer> answers = model.answers().subspan(seen_.answers);

  queue_.grow(tree);
  for (const int node : tree.changed_since(seen_.revision)) queue_.invalidate(node, tree);
  for (const Point& x : model.failures().subspan(seen_.failures)) {
    queue_.invalidate(tree.leaf_at(x), tree);
  }
  // An answer that was expected leaves the candidates standing, but dates a bare priority.
  for (const Answer& answer : answers) {
    const int leaf = tree.leaf_at(answer.x);
    if (!queue_.has_candidates(leaf)) queue_.invalidate(leaf, tree);
  }

  if (!answers.empty()) {
    const bool wanted = model.noise().wants_checks(queue_.last_gain());
    suspect_ = wanted ? find_suspect(model, answers.back().x) : std::nullopt;
    seen_.last_answer = answers.back();
  }
  seen_.answers = model.answers().size();
  seen_.failures = model.failures().size();
  seen_.revision = tree.revision();
}

std::vector<Point> BoxChooser::ask(const BoxModel& model, const Region& region, std::size_t count) {
  update(model);
  stakes_.update(model);
  const AskContext context{model, region, stakes_, pending_, parameters_, random_};
  std::vector<Point> points;
  while (points.size() < count) {
    check_for_interrupt();
    const std::optional<Point> x = next(count - points.size(), context);
    if (!x) break;
    hold(*x);
    points.push_back(*x);
  }
  return points;
}

double BoxChooser::boundary_gain(const BoxModel& model, const Region& region) {
  update(model);
  stakes_.update(model);
  return queue_.best_gain(1, {model, region, stakes_, pending_, parameters_, random_});
}

std::optional<Point> BoxChooser::next(std::size_t wanted, const AskContext& context) {
  if (const auto suspect = std::exchange(suspect_, std::nullopt)) {
    if (const auto x = check_beside(*suspect, context)) return x;
  }
  if (const double gain = queue_.best_gain(wanted, context); gain > negligible_gain_) {
    if (const auto x = explore(gain, context)) return x;
    if (const auto x = queue_.next(wanted, context)) return x;
  }
  return explore(0, context);
}

}  // namespace s2learn
