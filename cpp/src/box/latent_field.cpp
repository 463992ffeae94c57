#include "s2learn/box/latent_field.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "s2learn/common/kernels.h"
#include "s2learn/common/normal.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr double kPriorVariance = 2;  // a constant and a correlated part, of variance 1 each
constexpr Index kMostRank = 256;      // so that scratch space fits on the stack

struct alignas(64) Scratch : std::array<double, kMostRank> {};

Index padded(Index size) { return (size + 7) / 8 * 8; }

Index max_rank(int dimension, const FitParameters& parameters) {
  const double growth = std::pow(std::max(dimension - 1, 1), parameters.max_rank_exponent);
  return std::min(static_cast<Index>(parameters.max_rank * growth), kMostRank);
}

// log ∫ N(f; mean, variance) · exp(shift·f − precision·f²/2) df
double log_overlap(double mean, double variance, double precision, double shift) {
  const double growth = 1 + (precision * variance);
  const double exponent =
      (shift * shift * variance) + (2 * shift * mean) - (precision * mean * mean);
  return 0.5 * ((exponent / growth) - std::log(growth));
}

}  // namespace

LatentField::LatentField(const Hyperparameters& hyperparameters, const Metric& metric,
                         std::span<const Example> examples, const FitParameters& parameters)
    : hyperparameters_(hyperparameters),
      dimension_(metric.dimension),
      max_rank_(hyperparameters.measured > 0 ? kMostRank : max_rank(dimension_, parameters)),
      sites_(examples.size()) {
  for (int axis = 0; axis < dimension_; ++axis) {
    const double scale = 1 / hyperparameters.length[axis];
    scales_[axis] = metric.options[axis] ? Metric::kOptionStretch : scale;
    caps_[axis] = metric.options[axis] ? scale * scale : std::numeric_limits<double>::infinity();
  }
  choose_centres(examples, parameters);
  for (Index i = 0; i < std::ssize(examples); ++i) {
    if (const auto& target = examples[i].target) measure(i, *target);
  }
  if (hyperparameters.flip > 0) {
    // With flips there are several modes. Sharpening a blurred fit leads to the broadest.
    for (const double blur : parameters.annealing_blurs) {
      hyperparameters_.blur = blur;
      if (blur > hyperparameters.blur) sweep(examples, parameters);
    }
    hyperparameters_.blur = hyperparameters.blur;
  }
  for (int pass = 0; pass < parameters.max_sweeps; ++pass) {
    if (sweep(examples, parameters) < parameters.sweep_tolerance) break;
  }
  update_coefficients();
}

// Pivoted Cholesky: each centre is the example that those before it explain least.
void LatentField::choose_centres(std::span<const Example> examples,
                                 const FitParameters& parameters) {
  const Index count = std::ssize(examples);
  const Index rows = padded(count);
  Matrix points = Matrix::Zero(rows, dimension_);
  for (Index i = 0; i < count; ++i) {
    const Point x = scaled(examples[i].x);
    for (int axis = 0; axis < dimension_; ++axis) points(i, axis) = x[axis];
  }
  const double enough = kVarianceFloor + (parameters.residual_share_of_blur *
                                          hyperparameters_.blur * hyperparameters_.blur);
  Matrix columns(rows, std::min(count, max_rank_));
  Vector residuals = Vector::Constant(count, kPriorVariance);
  Vector explained(rows);
  std::vector<Index> pivots;
  for (Index pivot = 0;
       std::ssize(pivots) < columns.cols() && residuals.maxCoeff(&pivot) > enough;) {
    const Index j = std::ssize(pivots);
    const Vector known = columns.row(pivot).head(j);
    kernels().covariances(points.data(), scaled(examples[pivot].x).data(), caps_.data(),
                          columns.col(j).data(), rows, dimension_, hyperparameters_.smoothness);
    kernels().multiply(columns.data(), known.data(), explained.data(), rows, j);
    const double deviation = std::sqrt(residuals[pivot]);
    columns.col(j) = (columns.col(j) - explained) / deviation;
    for (const Index earlier : pivots) columns(earlier, j) = 0;
    columns(pivot, j) = deviation;
    residuals -= columns.col(j).head(count).cwiseAbs2();
    pivots.push_back(pivot);
  }

  rank_ = std::ssize(pivots);
  features_.resize(0, count);
  reserve_rank(rank_);
  features_.topRows(rank_) = columns.topLeftCorner(count, rank_).transpose();
  for (Index j = 0; j < rank_; ++j) {
    centres_.row(j) = points.row(pivots[j]);
    factor_.row(j) = features_.col(pivots[j]).transpose();
  }
  for (Index i = 0; i < count; ++i) sites_[i].residual = std::max(residuals[i], 0.0);
}

void LatentField::reserve_rank(Index rank) {
  const Index room = padded(rank);
  if (room <= root_.rows()) return;
  centres_.conservativeResizeLike(Matrix::Zero(room, dimension_));
  factor_.conservativeResizeLike(Matrix::Zero(room, room));
  features_.conservativeResizeLike(Matrix::Zero(room, features_.cols()));
  root_.conservativeResizeLike(Matrix::Identity(room, room));
  weights_.conservativeResizeLike(Vector::Zero(room));
}

void LatentField::add_centre(const Point& x, const Vector& features, double residual) {
  reserve_rank(rank_ + 1);
  const Point centre = scaled(x);
  for (int axis = 0; axis < dimension_; ++axis) centres_(rank_, axis) = centre[axis];
  factor_.row(rank_).head(rank_) = features.head(rank_).transpose();
  factor_(rank_, rank_) = std::sqrt(residual);
  ++rank_;
}

double LatentField::add(std::span<const Example> examples, const FitParameters& parameters) {
  const Index last = std::ssize(sites_);
  const auto& [x, y, target, bound] = examples[last];
  const auto [mean, variance] = belief(x);
  const double noise = likelihood().noise_variance();
  const double chance =
      target ? 2 * normal_cdf(-std::abs(*target - mean) / std::sqrt(variance + noise))
             : likelihood().chance(y, {mean - bound, variance});

  Vector features(root_.rows());
  double residual = project(x, features.data());
  if (rank_ < max_rank_ &&
      residual > kVarianceFloor + (parameters.new_centre_share * (variance + noise))) {
    // Earlier examples keep their features: what the new centre would add was negligible for them.
    add_centre(x, features, std::exchange(residual, 0));
    features = factor_.row(rank_ - 1).transpose();
  }
  if (last == features_.cols()) {
    features_.conservativeResize(Eigen::NoChange, last + 8 + (last / 8));
  }
  features_.col(last) = features;
  sites_.push_back({.residual = residual});

  if (target) measure(last, *target);
  revisit_related(examples, parameters);
  update_coefficients();
  return chance;
}

// A new example puts out of date the sites of those most correlated with it. Others take turns.
void LatentField::revisit_related(std::span<const Example> examples,
                                  const FitParameters& parameters) {
  const Index last = std::ssize(sites_) - 1;
  const Index room = root_.rows();
  Scratch image;
  Scratch direction;
  Vector covariances(last);
  kernels().multiply(root_.data(), features_.col(last).data(), image.data(), room, room);
  kernels().multiply_transposed(root_.data(), image.data(), direction.data(), room, room);
  kernels().multiply_transposed(features_.data(), direction.data(), covariances.data(), room, last);
  std::vector<std::pair<double, Index>> related;
  for (Index i = 0; i < last; ++i) {
    const double closeness = std::max(1 - sites_[i].agreement, parameters.min_revisit_weight);
    const double relation = closeness * covariances[i] * covariances[i] / sites_[i].variance;
    related.emplace_back(relation > 0 && !sites_[i].exact ? -relation : 0, i);
  }
  const Index revisits = std::min<Index>(last, parameters.revisits);
  std::ranges::partial_sort(related, related.begin() + revisits);

  visit(last, examples, parameters);
  for (Index k = 0; k < revisits; ++k) {
    visit(related[k].second, examples, parameters);
    if (k % parameters.revisits_per_rotation != 0) continue;
    cursor_ = (cursor_ + 1) % last;
    visit(cursor_, examples, parameters);
  }
  visit(last, examples, parameters);
}

void LatentField::measure(Index example, double target) {
  const Index room = root_.rows();
  const double* features = features_.col(example).data();
  Scratch image;
  kernels().multiply(root_.data(), features, image.data(), room, room);
  const double variance = kernels().dot(image.data(), image.data(), room);
  const double noise = likelihood().noise_variance() + sites_[example].residual + kVarianceFloor;
  const double miss = target - kernels().dot(features, weights_.data(), room);
  absorb(image.data(), miss / (variance + noise), 1 / noise, 1 + (variance / noise));
  sites_[example].exact = true;
}

// Potter's update: R −= γ (Rφ)(RᵀRφ)ᵀ shrinks the variance along φ by `growth`. `image` is Rφ.
void LatentField::absorb(const double* image, double pull, double precision, double growth) {
  const Index room = root_.rows();
  Scratch direction;
  const double gamma = precision / (growth + std::sqrt(growth));
  kernels().reflect(root_.data(), image, -gamma, direction.data(), room, room);
  for (Index j = 0; j < room; ++j) weights_[j] += pull * direction[j];
}

// One step of expectation propagation. Returns how far it moved f at the example, in deviations.
double LatentField::visit(Index example, std::span<const Example> examples,
                          const FitParameters& parameters) {
  if (sites_[example].exact) return 0;
  const Index room = root_.rows();
  const double* features = features_.col(example).data();
  Scratch image;
  kernels().multiply(root_.data(), features, image.data(), room, room);
  const double variance = kernels().dot(image.data(), image.data(), room) + 1e-30;
  const double mean = kernels().dot(features, weights_.data(), room);
  Site& site = sites_[example];
  site.variance = variance;

  // The cavity is the belief about f here without this example.
  const double kept = 1 - (site.precision * variance);
  if (!(kept > 1e-10)) return 0;
  const double cavity_variance = variance / kept;
  const double cavity_mean = (mean - (variance * site.shift)) / kept;
  const Belief excess{cavity_mean - examples[example].bound, cavity_variance};
  const TiltedMoments tilted =
      likelihood().tilted_moments(examples[example].y, excess, site.residual);
  site.agreement = tilted.agreement;
  site.log_chance = tilted.log_normaliser;

  // An outlier widens the belief, but only so far, or the other cavities would turn improper.
  const double narrowing = std::clamp(tilted.narrowing, -parameters.max_widening, 1 - 1e-8);
  const double curvature = narrowing / cavity_variance;
  const double damping = likelihood().floor() > 0 && site.shift != 0 ? parameters.damping : 1;
  const double precision = damping * ((curvature / (1 - narrowing)) - site.precision);
  const double shift =
      damping * (((tilted.slope + (curvature * cavity_mean)) / (1 - narrowing)) - site.shift);

  const double growth = 1 + (precision * variance);
  const double pull = (shift - (precision * mean)) / growth;
  const double moved = std::abs(pull * std::sqrt(variance)) + std::abs(growth - 1);
  if (moved > parameters.step_tolerance && growth > 1e-10 && std::isfinite(moved)) {
    absorb(image.data(), pull, precision, growth);
    log_mass_ += log_overlap(mean, variance, precision, shift);
    site.precision += precision;
    site.shift += shift;
  }
  site.log_scale =
      tilted.log_normaliser - log_overlap(cavity_mean, cavity_variance, site.precision, site.shift);
  return moved;
}

double LatentField::sweep(std::span<const Example> examples, const FitParameters& parameters) {
  double most = 0;
  for (Index i = 0; i < std::ssize(sites_); ++i) {
    most = std::max(most, visit(i, examples, parameters));
  }
  return most;
}

void LatentField::refine(std::span<const Example> examples, const FitParameters& parameters) {
  sweep(examples, parameters);
  update_coefficients();
}

bool LatentField::has_diverged(std::span<const Example> examples,
                               const FitParameters& parameters) const {
  Vector means(examples.size());
  kernels().multiply_transposed(features_.data(), weights_.data(), means.data(), features_.rows(),
                                means.size());
  int crossed = 0;
  for (Index i = 0; i < means.size(); ++i) {
    const bool agreed = sites_[i].agreement > parameters.firm_agreement;
    crossed += agreed && !(examples[i].y * (means[i] + hyperparameters_.offset) > 0) ? 1 : 0;
  }
  return crossed > (hyperparameters_.noisy() ? parameters.contradictions_under_noise : 0);
}

double LatentField::evidence() const {
  double sum = log_mass_;
  for (const Site& site : sites_) sum += site.log_scale;
  // Examples are better predicted by all the others than by those before them. Evidence well above
  // that comes from sites that flips have kept from settling.
  constexpr double kSlack = 3;
  const bool unsettled = likelihood().floor() > 0 && sum > leave_one_out() + kSlack;
  return std::isfinite(sum) && !unsettled ? sum : -1e300;
}

double LatentField::leave_one_out() const {
  double sum = 0;
  for (const Site& site : sites_) sum += site.log_chance;
  return sum;
}

void LatentField::update_coefficients() {
  coefficients_ = weights_;
  for (Index j = rank_ - 1; j >= 0; --j) {
    const Index below = rank_ - j - 1;
    coefficients_[j] -=
        factor_.col(j).segment(j + 1, below).dot(coefficients_.segment(j + 1, below));
    coefficients_[j] /= factor_(j, j);
  }
}

Point LatentField::scaled(const Point& x) const {
  Point result{};
  for (int axis = 0; axis < dimension_; ++axis) result[axis] = x[axis] * scales_[axis];
  return result;
}

void LatentField::prior_covariances(const Point& x, double* out) const {
  kernels().covariances(centres_.data(), scaled(x).data(), caps_.data(), out, centres_.rows(),
                        dimension_, hyperparameters_.smoothness);
}

// Writes φ(x), and returns the variance of f(x) that it leaves out.
double LatentField::project(const Point& x, double* features) const {
  prior_covariances(x, features);
  kernels().solve_lower(factor_.data(), features, factor_.rows(), rank_);
  return std::max(kPriorVariance - kernels().dot(features, features, factor_.rows()), 0.0);
}

double LatentField::mean(const Point& x) const {
  Scratch covariances;
  prior_covariances(x, covariances.data());
  return kernels().dot(covariances.data(), coefficients_.data(), centres_.rows());
}

Belief LatentField::belief(const Point& x) const {
  const Index room = root_.rows();
  Scratch features;
  Scratch image;
  const double residual = project(x, features.data());
  kernels().multiply(root_.data(), features.data(), image.data(), room, room);
  return {kernels().dot(features.data(), weights_.data(), room),
          kernels().dot(image.data(), image.data(), room) + residual + kVarianceFloor};
}

Vector LatentField::loadings(const Point& x) const {
  const Index room = root_.rows();
  Vector result = Vector::Zero(2 * room);
  Scratch features;
  prior_covariances(x, features.data());
  const Index nearest =
      std::max_element(features.begin(), features.begin() + rank_) - features.begin();
  result[room + nearest] = std::sqrt(project(x, features.data()));
  kernels().multiply(root_.data(), features.data(), result.data(), room, room);
  return result;
}

// k(a, b) − φ(a)ᵀφ(b) + (Rφ(a))ᵀ(Rφ(b))
Matrix LatentField::covariance(std::span<const Point> points) const {
  const Index count = std::ssize(points);
  const Index rows = padded(count);
  const Index room = root_.rows();
  constexpr Index kBand = 32;  // of points
  Matrix places = Matrix::Zero(rows, dimension_);
  Matrix left = Matrix::Zero(rows, 2 * room);
  Matrix right(2 * room, count);
  for_each_span(count, kBand, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i) {
      const Point x = scaled(points[i]);
      for (int axis = 0; axis < dimension_; ++axis) places(i, axis) = x[axis];
      project(points[i], right.col(i).data());
    }
    auto band = right.middleCols(first, end - first);
    kernels().product({band.data(), 2 * room}, {root_.data(), room}, {band.data() + room, 2 * room},
                      band.cols(), room, room);
    left.middleRows(first, band.cols()) = band.transpose();
    band.topRows(room) *= -1;
  });
  // Each band of columns is worked out from the diagonal down, and mirrored.
  Matrix result(count, count);
  for_each_span(count, kBand, [&](Index first, Index end) {
    Matrix change(rows - first, end - first);
    Vector prior(rows);
    kernels().product({right.col(first).data(), 2 * room}, {left.data() + first, rows},
                      {change.data(), change.rows()}, change.cols(), 2 * room, change.rows());
    for (Index i = first; i < end; ++i) {
      kernels().covariances(places.data(), scaled(points[i]).data(), caps_.data(), prior.data(),
                            rows, dimension_, hyperparameters_.smoothness);
      result.col(i).tail(count - first) =
          (prior.tail(change.rows()) + change.col(i - first)).head(count - first);
      result(i, i) = std::max(result(i, i), 0.0) + kVarianceFloor;
    }
    result.block(first, end, end - first, count - end) =
        result.block(end, first, count - end, end - first).transpose();
  });
  return result;
}

}  // namespace s2learn
