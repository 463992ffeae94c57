#include "s2learn/box/regression.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

using Settings = Regression::Settings;

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

// The kernel at each of some distances.
Matrix kernel_at(const Matrix& distances, int smoothness) {
  constexpr double kOrigin = 0;
  constexpr double kNoCap = std::numeric_limits<double>::infinity();
  Matrix result(distances.rows(), distances.cols());
  kernels().covariances(distances.data(), &kOrigin, &kNoCap, result.data(), distances.size(), 1,
                        smoothness);
  return result;
}

double squared_gap(double difference, int axis, const Metric& metric) {
  const double unit = metric.options[axis] ? Metric::kOptionGap * Metric::kOptionGap : 1;
  return metric.squared_gap(difference, axis) / unit;
}

// log Γ(n / 2). std::lgamma writes to a global, and so cannot be called from two threads.
double log_gamma_of_half(Index n) {
  double sum = n % 2 == 0 ? 0 : std::log(std::numbers::pi) / 2;
  for (n -= 2; n > 0; n -= 2) sum += std::log(static_cast<double>(n) / 2);
  return sum;
}

// The search for the settings that explain some measurements best.
class Search {
 public:
  Search(std::span<const Measurement> measurements, const Range& range, const FitContext& context)
      : p_(context.parameters.value),
        context_(context),
        dimension_(context.cell.dimension),
        size_(std::ssize(measurements)),
        range_(range),
        log_gamma_(log_gamma_of_half(size_)),
        margins_(size_) {
    for (Index i = 0; i < size_; ++i) margins_[i] = measurements[i].margin;
    const Point usual = initial_hyperparameters(context).length;
    for (int axis = 0; axis < dimension_; ++axis) {
      usual_[axis] = std::log(p_.value_length * usual[axis]);
      gaps_.emplace_back(Matrix::NullaryExpr(size_, size_, [&](Index i, Index j) {
        return squared_gap(measurements[i].x[axis] - measurements[j].x[axis], axis,
                           context.cell.metric());
      }));
    }
  }

  [[nodiscard]] Settings initial(int track) const {
    return {.smoothness = Hyperparameters::kSmoothest - (track / 2),
            .log_lengths = usual_,
            .log_nugget = std::log(p_.min_nugget),
            .warp = {track % 2 == 0 ? Warp::Kind::kNone : Warp::Kind::kCentred, width(), 0}};
  }

  // It keeps to its track: warped or not, and Gaussian or Matérn.
  Settings rival_of(Settings rival, int track, Random& random) {
    const double move = random.uniform();
    double stretch = 0;
    if (move < p_.nugget_move && context_.noise.possible()) {
      const bool exact = rival.log_nugget < std::log(p_.exact_nugget);
      rival.log_nugget =
          exact ? std::log(p_.first_nugget) + (2 * random.normal()) : std::log(p_.min_nugget);
    } else if (move < p_.nugget_move + p_.warp_move && rival.warp.kind != Warp::Kind::kNone) {
      const int side = static_cast<int>(random.below(3)) - 1;
      const double power = p_.warp_powers.at(random.below(p_.warp_powers.size()));
      rival.log_lengths = usual_;
      if (factorise(rival)) rival.warp = best_warp(side, power, kImpossible).first;
    } else if (move < 1 - p_.restart_move && rival.smoothness < Hyperparameters::kSmoothest) {
      const int before = rival.smoothness;
      rival.smoothness =
          (before + 1 + static_cast<int>(random.below(2))) % Hyperparameters::kSmoothest;
      stretch = p_.value_step_per_smoothness * (before - rival.smoothness);
    } else {
      rival = {initial(track).smoothness, usual_, std::log(p_.min_nugget), rival.warp};
      stretch = (p_.restart_spread * random.normal()) - p_.restart_shift;
    }
    for (int axis = 0; axis < dimension_; ++axis) rival.log_lengths[axis] += stretch;
    return rival;
  }

  // Rprop (Riedmiller and Braun, 1993), which needs only the gradient's signs. Those survive the
  // rounding in a kernel matrix that is all but singular.
  Settings polished(Settings settings, double first_step, int steps_to_take) {
    Settings best = settings;
    best.score = kImpossible;
    Vector steps = Vector::Constant(dimension_ + 1, first_step);
    steps[dimension_] *= p_.nugget_step_factor;
    Vector before = Vector::Zero(dimension_ + 1);
    for (int step = 0; step < steps_to_take && factorise(settings); ++step) {
      if ((step > 0 && step + 1 == steps_to_take) || !settings.warp.covers(range_.low) ||
          !settings.warp.covers(range_.high))
        choose_warp(settings);
      settings.score = score(settings.warp) + log_prior(settings);
      if (settings.score > best.score) best = settings;
      if (step + 1 == steps_to_take) break;
      Vector signs = gradient(settings).cwiseSign();
      for (int k = 0; k <= dimension_; ++k) {
        steps[k] *= signs[k] * before[k] > 0 ? p_.step_growth : signs[k] * before[k] < 0 ? 0.5 : 1;
        (k < dimension_ ? settings.log_lengths[k] : settings.log_nugget) += signs[k] * steps[k];
      }
      before = signs;
    }
    return best;
  }

  // Sets the settings' bounds, and returns whether their kernel matrix could be factorised.
  bool factorise(Settings& settings) {
    const double most = context_.noise.possible() ? p_.max_nugget : p_.min_nugget;
    settings.log_nugget = std::clamp(settings.log_nugget, std::log(p_.min_nugget), std::log(most));
    distances_.setZero(size_, size_);
    for (int axis = 0; axis < dimension_; ++axis) {
      double& log_length = settings.log_lengths[axis];
      log_length = std::clamp(log_length, usual_[axis] - p_.max_length_step,
                              usual_[axis] + p_.max_length_step);
      distances_ += std::exp(-2 * log_length) * gaps_[axis];
    }
    distances_ = distances_.cwiseSqrt();
    kernel_ = kernel_at(distances_, settings.smoothness);
    factor_.compute(kernel_ + (std::exp(settings.log_nugget) * Matrix::Identity(size_, size_)));
    return factor_.info() == Eigen::Success;
  }

  // K⁻¹ · targets, and the amplitude by which the warped margins were divided to give those.
  [[nodiscard]] std::pair<Vector, double> solve(const Warp& warp) const {
    Vector warped = margins_.unaryExpr(warp);
    const double size = warped.cwiseAbs().maxCoeff();
    warped /= size;  // or huge margins would overflow
    const Vector weights = factor_.solve(warped);
    const double amplitude = std::sqrt(weights.dot(warped) / static_cast<double>(size_));
    return {weights / amplitude, size * amplitude};
  }

  // Leave-one-out has a closed form (Rasmussen and Williams, 2006, equation 5.12).
  [[nodiscard]] double sign_score(const Warp& warp) const {
    const auto [weights, amplitude] = solve(warp);
    const Vector precisions = inverse().diagonal().cwiseAbs();
    double sum = 0;
    for (Index i = 0; i < size_; ++i) {
      const Belief others{(warp(margins_[i]) / amplitude) - (weights[i] / precisions[i]),
                          1 / precisions[i]};
      sum += std::log(
          SignLikelihood{.flip = p_.least_sign_chance}.chance(margins_[i] > 0 ? 1 : -1, others));
    }
    return sum;
  }

 private:
  // K⁻¹. From the diagonal down, a band of its columns depends only on the rest of the factor.
  [[nodiscard]] Matrix inverse() const {
    constexpr Index kBand = 32;
    Matrix lower(size_, size_);
    for_each_span(size_, kBand, [&](Index first, Index end) {
      const Index rest = size_ - first;
      const auto corner = factor_.matrixLLT().bottomRightCorner(rest, rest);
      Matrix band = Matrix::Identity(rest, end - first);
      corner.triangularView<Eigen::Lower>().solveInPlace(band);
      corner.transpose().triangularView<Eigen::Upper>().solveInPlace(band);
      lower.block(first, first, rest, band.cols()) = band;
    });
    return lower.selfadjointView<Eigen::Lower>();
  }

  [[nodiscard]] double score(const Warp& warp) const {
    if (!warp.covers(range_.low) || !warp.covers(range_.high)) return kImpossible;
    const Vector warped = margins_.unaryExpr(warp);
    const double size = warped.cwiseAbs().maxCoeff();
    const double length =
        factor_.matrixL().solve(warped / size).norm() * std::sqrt(std::numbers::pi);
    double sum = log_gamma_ - (size_ * (std::log(length) + std::log(size))) -
                 factor_.matrixLLT().diagonal().array().log().sum();
    if (warp.kind != Warp::Kind::kNone) {
      for (const double margin : margins_) sum += warp.log_slope(margin);
      sum -= p_.warp_penalty;
    }
    return std::isfinite(sum) ? sum : kImpossible;
  }

  // Lengths are near the usual one and, more weakly, near each other.
  [[nodiscard]] Vector prior_slopes(const Settings& settings) const {
    const Vector excess = excess_of(settings);
    return -2 * ((p_.value_length_penalty * excess.mean() / dimension_) +
                 (p_.value_unevenness_penalty * (excess.array() - excess.mean())));
  }

  [[nodiscard]] double log_prior(const Settings& settings) const {
    const bool noisy = settings.log_nugget > std::log(p_.exact_nugget);
    return (prior_slopes(settings).dot(excess_of(settings)) / 2) - noise_penalty(noisy) -
           p_.fit_penalty;
  }

  [[nodiscard]] double noise_penalty(bool noisy) const {
    const NoiseInference& noise = context_.noise;
    if (noise.margins_vary()) return noisy ? 0 : p_.nugget_penalty;
    return noisy ? p_.nugget_penalty + (noise.margin_checks() * p_.penalty_per_check * size_) : 0;
  }

  [[nodiscard]] Vector excess_of(const Settings& settings) const {
    return Vector::NullaryExpr(
        dimension_, [&](Index axis) { return settings.log_lengths[axis] - usual_[axis]; });
  }

  // By the logs of the lengths, and then of the nugget: ½ tr((ααᵀ − K⁻¹) dK).
  [[nodiscard]] Vector gradient(const Settings& settings) const {
    constexpr double kStep = 1e-4;
    const Vector weights = solve(settings.warp).first;
    Matrix pull = -inverse();
    pull.noalias() += weights * weights.transpose();
    Vector result(dimension_ + 1);
    result[dimension_] = pull.trace();
    pull.array() *= (kernel_at(distances_ * (1 - kStep), settings.smoothness) -
                     kernel_at(distances_ * (1 + kStep), settings.smoothness))
                        .array() /
                    ((4 * kStep * distances_.array().square()) + 1e-100);
    result.head(dimension_) = prior_slopes(settings);
    for (int axis = 0; axis < dimension_; ++axis) {
      result[axis] +=
          std::exp(-2 * settings.log_lengths[axis]) * pull.cwiseProduct(gaps_[axis]).sum();
    }
    return result;
  }

  // A warp changes the targets and not the matrix, so many can be tried for the price of one
  // kernel.
  void choose_warp(Settings& settings) const {
    if (settings.warp.kind == Warp::Kind::kNone) return;
    double best = score(settings.warp);
    for (const int side : {-1, 0, 1}) {
      for (const double power : p_.warp_powers) {
        const auto [warp, found] = best_warp(side, power, best - p_.warp_slack);
        if (found > best) settings.warp = warp;
        best = std::max(best, found);
      }
    }
  }

  // A one-sided warp is about a point beyond the margins on that side, and a centred one about 0.
  // Its gap is found on a grid, and then refined if it scores more than `promising`.
  [[nodiscard]] std::pair<Warp, double> best_warp(int side, double power, double promising) const {
    const double end =
        side == 0 ? 0 : side * std::max(side * (side < 0 ? range_.low : range_.high), 0.0);
    const auto warp_at = [&](double log_gap) -> Warp {
      if (side == 0) return {Warp::Kind::kCentred, std::exp(log_gap), power};
      return {Warp::Kind::kOneSided, -end - (side * std::exp(log_gap)), power};
    };
    // Below a power of 1, the density is unbounded as the gap closes on one margin.
    Vector reaches = (margins_.array() - end).abs();
    std::ranges::sort(reaches);
    const double closest = power < 1 ? p_.least_gap * reaches[std::min<Index>(size_ - 1, 1)]
                                     : p_.least_power_gap * reaches[0];
    const double least = std::log(std::max({closest, 1e-12 * std::abs(end), 1e-40 * width()}));
    double step = (std::log(2 * width()) - least) / p_.warp_grid;
    double centre = least;
    double found = kImpossible;
    const auto try_gap = [&](double log_gap) {
      const double rival = log_gap < least ? kImpossible : score(warp_at(log_gap));
      if (rival > found) centre = log_gap;
      found = std::max(found, rival);
    };
    for (int k = 0; k <= p_.warp_grid; ++k) try_gap(least + (k * step));
    for (int k = 0; k < p_.warp_halvings && (k == 0 || found > promising); ++k) {
      step /= 2;
      for (const double log_gap : {centre - step, centre + step}) try_gap(log_gap);
    }
    return {warp_at(centre), found};
  }

  [[nodiscard]] double width() const {
    return std::max(range_.high, 0.0) - std::min(range_.low, 0.0);
  }

  const ValueParameters& p_;
  const FitContext& context_;
  int dimension_;
  Index size_;
  Range range_;
  double log_gamma_;
  Vector margins_;
  Point usual_{};             // the logs of the usual lengths
  std::vector<Matrix> gaps_;  // the squared gaps between the points, along each axis
  Matrix distances_;
  Matrix kernel_;
  Eigen::LLT<Matrix> factor_;
};

}  // namespace

void Regression::tune(std::span<const Measurement> measurements, const Range& range, int rivals,
                      const FitContext& context) {
  weights_.resize(0);
  if (measurements.empty()) return;
  const ValueParameters& p = context.parameters.value;
  const int stride = std::ssize(measurements) < p.min_warp_size ? 2 : 1;
  const double leading = std::ranges::max(tracks_, {}, &Settings::score).score;
  const std::uint64_t seed = context.random.next();
  in_parallel(std::ssize(tracks_), [&](Index place) {
    const auto track = static_cast<int>(place);
    Random random(seed + track);
    Settings& own = tracks_.at(track);
    const bool hopeful =
        own.score > leading - p.hopeless_lag || random.uniform() < p.hopeless_turns;
    if (track % stride != 0) {
      own.tuned = false;
      own.score = kImpossible;
      return;
    }
    Search search(measurements, range, context);
    own = search.polished(own.tuned ? own : search.initial(track),
                          own.tuned ? p.own_step : p.rival_step,
                          !own.tuned ? p.rival_steps
                          : hopeful  ? p.own_steps
                                     : 1);
    for (int k = 0; k < rivals && hopeful; ++k) {
      const Settings rival =
          search.polished(search.rival_of(own, track, random), p.rival_step, p.rival_steps);
      if (rival.score > own.score) own = rival;
    }
    own.tuned = own.score > kImpossible;
  });
  Search search(measurements, range, context);
  Settings best = std::ranges::max(tracks_, {}, &Settings::score);
  if (best.score == kImpossible || !search.factorise(best)) return;
  settings_ = best;
  std::tie(weights_, amplitude_) = search.solve(best.warp);
  sign_score_ = search.sign_score(best.warp);
  points_.clear();
  for (const Measurement& measurement : measurements) points_.push_back(measurement.x);
}

Hyperparameters Regression::hyperparameters() const {
  Hyperparameters result{.smoothness = settings_.smoothness,
                         .blur = std::exp(settings_.log_nugget / 2)};
  std::ranges::transform(settings_.log_lengths, result.length.begin(),
                         [](double log) { return std::exp(log); });
  return result;
}

double Regression::predict(const Point& x, const Metric& metric) const {
  const Point lengths = hyperparameters().length;
  const Matrix distances = Vector::NullaryExpr(weights_.size(), [&](Index i) {
    double sum = 0;
    for (int axis = 0; axis < metric.dimension; ++axis) {
      sum +=
          squared_gap(x[axis] - points_[i][axis], axis, metric) / (lengths[axis] * lengths[axis]);
    }
    return std::sqrt(sum);
  });
  return margin(kernel_at(distances, settings_.smoothness).col(0).dot(weights_));
}

}  // namespace s2learn
