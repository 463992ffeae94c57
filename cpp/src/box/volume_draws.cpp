#include "s2learn/box/volume_draws.h"

#include <algorithm>
#include <map>

#include "s2learn/common/interrupt.h"

namespace s2learn {

namespace {

// Whether one of the answers round x has this label. Far from any, a field overstates
// its doubt, and islands are counted apart.
bool is_beside(const BoxModel& model, const Point& x, Label label) {
  constexpr std::size_t kNeighboursPerAxis = 4;
  return std::ranges::any_of(
      model.answered().nearest(x, kNeighboursPerAxis * model.domain().dimension),
      [&](const auto& near) { return model.answers()[near.tag].label == label; });
}

}  // namespace

Matrix draw_volumes(const BoxModel& model, std::span<const Point> points,
                    std::span<const double> weights, std::span<const double> widenings) {
  constexpr double kSafeLead = 3;  // in the widest draw's deviations
  constexpr double kForeseen = 2;  // a lead below which margins speak for a region by themselves
  constexpr std::size_t kBetweenChecks = 1024;
  require(model.class_count() > 0 && !widenings.empty() && weights.size() == points.size(),
          "there is nothing to draw");
  const Eigen::Map<const Vector> factors(widenings.data(), std::ssize(widenings));
  const double safe = kSafeLead * factors.maxCoeff();
  Matrix volumes = Matrix::Zero(factors.size(), model.class_count());
  std::map<const LatentField*, Matrix> normals;  // a row a draw
  Random random(0);

  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % kBetweenChecks == 0) check_for_interrupt();
    const Point& x = points[i];
    const Patch& patch = model.tree().patch_at(x);
    const auto [best, rival, lead] =
        patch.contests({&x, 1}, model.parameters().doubt.tail_thinning)[0];
    if (lead > safe || patch.is_certain_of(x, model.domain())) continue;

    const LatentField& field = patch.classifiers()[patch.deciding(best, rival, x)].field();
    const bool foreseen = field.hyperparameters().measured > 0 && lead < kForeseen;
    if (!foreseen && !is_beside(model, x, patch.classes()[rival])) continue;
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
