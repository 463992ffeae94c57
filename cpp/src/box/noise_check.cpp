#include "s2learn/box/noise_check.h"

namespace s2learn {

std::optional<Point> find_suspect(const BoxModel& model, const Point& near) {
  const NoiseInference& noise = model.noise();
  const auto checked = [&](const Point& x) {
    return model.answered().within(x, noise.check_radius(), 2).size() == 2;
  };
  std::optional<Point> suspect;
  double least = noise.suspect_agreement();
  for (const PairClassifier& classifier : model.tree().patch_at(near).classifiers()) {
    // One repeat shows whether margins are noisy, or only rough.
    if (classifier.values().noisy() && noise.margin_checks() == 0) return near;
    if (classifier.values().trusted()) continue;
    if (!noise.check_is_due(classifier.hyperparameters(), model.answers().size())) continue;
    for (Index i = 0; i < std::ssize(classifier.examples()); ++i) {
      const Point& x = classifier.examples()[i].x;
      if (classifier.field().agreement(i) >= least || checked(x)) continue;
      least = classifier.field().agreement(i);
      suspect = x;
    }
  }
  return suspect;
}

std::optional<Point> check_beside(Point suspect, const AskContext& context) {
  const int axis = context.model.domain().continuous_axis();
  if (axis < 0) return std::nullopt;
  const double distance = context.model.noise().check_distance();
  suspect[axis] += suspect[axis] < 0.5 ? distance : -distance;
  const Place place = context.region.settle({&suspect, 1})[0];
  const double moved = squared_distance(place.x, suspect, context.model.domain().dimension);
  if (place.density == 0 || moved > distance * distance) return std::nullopt;
  if (context.distance_to_asked(place.x) <= distance / 2) return std::nullopt;
  return place.x;
}

}  // namespace s2learn
