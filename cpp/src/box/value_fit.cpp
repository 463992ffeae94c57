#include "s2learn/box/value_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace s2learn {

ValueFit::ValueFit(std::vector<Measurement> measurements, const ValueFit& predecessor,
                   const LatentField& signs, const FitContext& context)
    : measurements_(std::move(measurements)), regressions_(predecessor.regressions_) {
  regressions_.resize(kParts);
  retune(context.parameters.value.new_patch_rivals, signs, context);
}

bool ValueFit::add(const Measurement& measurement, const LatentField& signs,
                   const FitContext& context) {
  const ValueParameters& p = context.parameters.value;
  measurements_.push_back(measurement);
  const double margin = measurement.margin;
  const double growth = 1 + (p.retune_growth / std::sqrt(context.effort));
  bool due = static_cast<double>(measurements_.size()) >= growth * tuned_at_;
  bool surprising = false;
  if (trusted_) {
    due = due || (holds(*trusted_, margin) && !regressions_[*trusted_].covers(margin));
    if (!due) {
      examples_.push_back(example_for(*trusted_, measurement));
      surprising = field_.add(examples_, context.parameters.fit) < p.surprising_value;
    }
  }
  const bool was_trusted = trusted();
  if (due || (surprising && context.random.uniform() < context.effort))
    retune(p.rivals, signs, context);
  return (was_trusted || trusted()) && (due || surprising);
}

void ValueFit::find_range(const ValueParameters& parameters) {
  range_ = {std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  for (const auto& [x, margin] : measurements_) {
    if (std::isfinite(margin))
      range_ = {std::min(range_.low, margin), std::max(range_.high, margin)};
  }
  const auto repeats = [&](double end) {
    return std::ranges::count(measurements_, end, &Measurement::margin) > 1;
  };
  plateaus_ = {repeats(range_.low), repeats(range_.high)};
  near_ = {parameters.near_share * range_.low, parameters.near_share * range_.high};
}

bool ValueFit::holds(Part part, double margin) const {
  if (!std::isfinite(margin) || (plateaus_[0] && margin == range_.low) ||
      (plateaus_[1] && margin == range_.high)) {
    return false;
  }
  const bool near = near_.low < margin && margin < near_.high;
  switch (part) {
    case kNegative:
      return margin <= 0;
    case kPositive:
      return margin > 0;
    case kNear:
      return near;
    case kFarNegative:
      return !near && margin <= 0;
    case kFarPositive:
      return !near && margin > 0;
    default:
      return true;
  }
}

// A margin that is not trusted, being far or on a plateau, still says that the field goes at least
// as far as those that are. Without that, a field could pass for smooth across a jump.
Example ValueFit::example_for(Part part, const Measurement& measurement) const {
  const auto& [x, margin] = measurement;
  const Regression& regression = regressions_[part];
  Example example{x, margin > 0 ? 1.0 : -1.0};
  if (holds(part, margin)) {
    example.target = regression.target(margin);
  } else if (std::isfinite(margin) && (part == kAll || part == kNear) && spans_zero()) {
    const Range& trusted = part == kNear ? near_ : range_;
    example.bound = regression.target(std::clamp(margin, trusted.low, trusted.high));
  }
  return example;
}

// Returns how many measurements each that was used stands for.
double ValueFit::tune_regressions(int rivals, const FitContext& context) {
  const std::size_t size = measurements_.size();
  const std::size_t used = std::min(size, context.parameters.value.max_tuned);
  for (const Part part : {kAll, kNegative, kPositive, kNear, kFarNegative, kFarPositive}) {
    std::vector<Measurement> own;
    for (std::size_t i = 0; i < used; ++i) {
      const Measurement& measurement = measurements_[size - 1 - (i * size / used)];
      if (holds(part, measurement.margin)) own.push_back(measurement);
    }
    // Until both sides are met, no margin is known to be small.
    if (part >= kNear && !spans_zero()) own.clear();
    regressions_[part].tune(own, part == kNear ? near_ : range_, rivals, context);
  }
  return static_cast<double>(size) / static_cast<double>(used);
}

void ValueFit::retune(int rivals, const LatentField& signs, const FitContext& context) {
  const ValueParameters& p = context.parameters.value;
  tuned_at_ = measurements_.size();
  trusted_.reset();
  find_range(p);
  const double weight = tune_regressions(rivals, context);
  const auto evidence = [&](auto... parts) {
    return weight * (regressions_[parts].evidence() + ...);
  };
  const double apart = evidence(kNegative, kPositive);
  const std::array<std::pair<Part, double>, 4> accounts{{
      {kAll, evidence(kAll)},
      {kPositive, apart - p.partial_trust_penalty},
      {kNegative, apart - p.partial_trust_penalty},
      {kNear, evidence(kNear, kFarNegative, kFarPositive) - p.near_penalty},
  }};

  double best = apart + signs.evidence();
  for (const auto& [part, of_margins] : accounts) {
    if (regressions_[part].empty() || of_margins < best) continue;
    std::vector<Example> examples;
    examples.reserve(measurements_.size());
    for (const Measurement& measurement : measurements_)
      examples.push_back(example_for(part, measurement));
    Hyperparameters hyperparameters = regressions_[part].hyperparameters();
    const bool all = std::ranges::all_of(
        examples, [](const Example& example) { return example.target.has_value(); });
    hyperparameters.measured = all || part == kNear ? 1 : 0.5;
    LatentField field(hyperparameters, context.cell.metric(), examples, context.parameters.fit);
    const double score = of_margins + field.evidence();
    if (!(score > best)) continue;
    // The evidence judges the margins everywhere. At the boundary they must do as well as the
    // signs.
    const double own = weight * regressions_[part].sign_score();
    const double factor = hyperparameters.blur > p.material_blur ? 1 : p.sign_factor;
    if (own + field.leave_one_out() < (factor * signs.leave_one_out()) - p.sign_slack) continue;
    best = score;
    trusted_ = part;
    field_ = std::move(field);
    examples_ = std::move(examples);
  }
  noisy_ = field_.hyperparameters().blur > p.material_blur;
}

double ValueFit::predict(const Point& x, bool positive, const Metric& metric) const {
  const auto distance = [&](const Measurement& other) {
    return metric.squared_distance(other.x, x);
  };
  const auto is_beside_trusted = [&] {
    return holds(*trusted_, std::ranges::min(measurements_, {}, distance).margin);
  };
  const Regression& side = regressions_[positive ? kPositive : kNegative];
  double margin = 0;
  if (trusted_ && (*trusted_ == kAll || is_beside_trusted())) {
    margin = regressions_[*trusted_].margin(field_.mean(x));
  } else if (side.empty()) {
    return std::numeric_limits<double>::quiet_NaN();
  } else {
    margin = side.predict(x, metric);
  }
  // A warp's inverse can run away between the answers, so it goes no farther again than they do.
  const double width = std::max(range_.high, 0.0) - std::min(range_.low, 0.0);
  margin = std::clamp(margin, range_.low - (plateaus_[0] ? 0 : width),
                      range_.high + (plateaus_[1] ? 0 : width));
  return positive ? std::max(margin, 0.0) : std::min(margin, 0.0);
}

}  // namespace s2learn
