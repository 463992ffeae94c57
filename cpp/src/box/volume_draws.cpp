#include "s2learn/box/volume_draws.h"

#include <map>

namespace s2learn {

Matrix draw_volumes(const BoxModel& model, std::span<const Point> points,
                    std::span<const double> weights, std::span<const double> widenings) {
  constexpr double kSafeLead = 3;  // in the widest draw's deviations
  require(model.class_count() > 0 && !widenings.empty() && weights.size() == points.size(),
          "there is nothing to draw");
  const Eigen::Map<const Vector> factors(widenings.data(), std::ssize(widenings));
  const double safe = kSafeLead * factors.maxCoeff();
  Matrix volumes = Matrix::Zero(factors.size(), model.class_count());
  std::map<const LatentField*, Matrix> normals;  // a row a draw
  Random random(0);

  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& x = points[i];
    const Patch& patch = model.tree().patch_at(x);
    const int best = patch.winner(x);
    const auto [rival, lead] = patch.runner_up(x, best, model.parameters().doubt.tail_thinning);
    if (lead > safe || patch.is_certain_of(x, model.domain())) continue;

    const LatentField& field = patch.classifiers()[Patch::pair_index(best, rival)].field();
    const Vector loadings = field.loadings(x).normalized() * (best > rival ? 1 : -1);
    Matrix& drawn = normals[&field];
    if (drawn.size() == 0) {
      drawn = factors.asDiagonal() * Matrix::NullaryExpr(factors.size(), loadings.size(), [&] {
                                       return random.normal();
                                     }).eval();
    }
    const Vector lost = weights[i] * ((drawn * loadings).array() < -lead).cast<double>();
    volumes.col(patch.classes()[best]) -= lost;
    volumes.col(patch.classes()[rival]) += lost;
  }
  return volumes;
}

}  // namespace s2learn
