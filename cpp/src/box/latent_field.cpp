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
constexpr Index kBand = 16;           // points that are projected together

struct alignas(64) Scratch : std::array<double, kMostRank> {};

Index max_rank(int dimension, const FitParameters& parameters) {
  const double growth = std::pow(std::max(dimension - 1, 1), parameters.max_rank_exponent);
  return std::min(static_cast<Index>(parameters.max_rank * growth), kMostRank);
}

// Adds the variance that the centres miss to the belief that the weights give.
Belief whole_belief(const Belief& of_weights, double residual) {
  return {of_weights.mean, of_weights.variance + std::max(residual, 0.0) + kVarianceFloor};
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
  std::vector<Index> measured;
  for (Index i = 0; i < std::ssize(examples); ++i) {
    if (examples[i].target) measured.push_back(i);
  }
  visit(measured, examples, parameters);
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

  features_.resize(0, count);
  reserve_rank(std::ssize(pivots));
  features_.topRows(std::ssize(pivots)) =
      columns.topLeftCorner(count, std::ssize(pivots)).transpose();
  for (const Index pivot : pivots) {
    add_centre(examples[pivot].x, features_.col(pivot));
  }
  for (Index i = 0; i < count; ++i) sites_[i].residual = std::max(residuals[i], 0.0);
}

void LatentField::reserve_rank(Index rank) {
  const Index room = padded(rank);
  if (room <= factor_.size()) return;
  centres_.conservativeResizeLike(Matrix::Zero(room, dimension_));
  factor_.grow(room);
  reciprocals_.conservativeResizeLike(Vector::Zero(room));
  features_.conservativeResizeLike(Matrix::Zero(room, features_.cols()));
  weights_.grow(room);
}

// Its features are the next row of L.
void LatentField::add_centre(const Point& x, const VectorView& features) {
  const Point centre = scaled(x);
  for (int axis = 0; axis < dimension_; ++axis) centres_(rank_, axis) = centre[axis];
  factor_.above(rank_) = features.head(rank_).cwiseProduct(reciprocals_.head(rank_));
  reciprocals_[rank_] = 1 / features[rank_];
  ++rank_;
}

double LatentField::add(std::span<const Example> examples, const FitParameters& parameters) {
  const Index last = std::ssize(sites_);
  const auto& [x, y, target, bound] = examples[last];
  Vector features(factor_.size());
  double residual = project(x, features.data());
  const auto [mean, variance] = whole_belief(weights_.belief(features.data()), residual);
  const double noise = likelihood().noise_variance();
  const double chance =
      target ? 2 * normal_cdf(-std::abs(*target - mean) / std::sqrt(variance + noise))
             : likelihood().chance(y, {mean - bound, variance});

  if (rank_ < max_rank_ &&
      residual > kVarianceFloor + (parameters.new_centre_share * (variance + noise))) {
    // Earlier examples keep their features: what the new centre would add was negligible for them.
    reserve_rank(rank_ + 1);
    features.conservativeResizeLike(Vector::Zero(factor_.size()));
    features[rank_] = std::sqrt(std::exchange(residual, 0));
    add_centre(x, features);
  }
  if (last == features_.cols()) {
    features_.conservativeResize(Eigen::NoChange, last + 8 + (last / 8));
  }
  features_.col(last) = features;
  sites_.push_back({.residual = residual});

  visit(due_for_revisit(parameters), examples, parameters);
  update_coefficients();
  return chance;
}

// A new example puts out of date the sites of those most correlated with it. Others take turns.
std::vector<Index> LatentField::due_for_revisit(const FitParameters& parameters) {
  const Index last = std::ssize(sites_) - 1;
  const Vector direction = weights_.covariance_with(features_.col(last).data());
  Vector covariances(last);
  kernels().multiply_transposed(features_.data(), direction.data(), covariances.data(),
                                features_.rows(), last);
  std::vector<std::pair<double, Index>> related(last);
  for (Index i = 0; i < last; ++i) {
    const double closeness = std::max(1 - sites_[i].agreement, parameters.min_revisit_weight);
    const double relation = closeness * covariances[i] * covariances[i] / sites_[i].variance;
    related[i] = {relation > 0 && !sites_[i].exact ? -relation : 0, i};
  }
  const Index revisits = std::min<Index>(last, parameters.revisits);
  std::ranges::partial_sort(related, related.begin() + revisits);

  std::vector<Index> order{last};
  for (Index k = 0; k < revisits; ++k) {
    order.push_back(related[k].second);
    if (k % parameters.revisits_per_rotation != 0) continue;
    cursor_ = (cursor_ + 1) % last;
    order.push_back(cursor_);
  }
  order.push_back(last);
  std::erase_if(order, [&](Index i) { return sites_[i].exact; });
  return order;
}

// Returns the most that f moved at one of those examples, in deviations.
double LatentField::visit(std::span<const Index> order, std::span<const Example> examples,
                          const FitParameters& parameters) {
  double most = 0;
  Weights::Batch batch(weights_);
  while (!order.empty()) {
    const auto some = order.first(std::min<std::size_t>(order.size(), Weights::Batch::kSize));
    order = order.subspan(some.size());
    batch.open(features_, some);
    for (Index place = 0; place < std::ssize(some); ++place) {
      const Example& example = examples[some[place]];
      Site& site = sites_[some[place]];
      const Belief belief = batch.turn_to(place);
      if (!example.target) {
        most = std::max(most, propagate(site, example, belief, batch, parameters));
      } else if (!site.exact) {
        measure(site, *example.target, belief, batch);
      }
    }
    batch.close();
  }
  return most;
}

void LatentField::measure(Site& site, double target, const Belief& belief,
                          Weights::Batch& batch) const {
  const double noise = likelihood().noise_variance() + site.residual + kVarianceFloor;
  batch.absorb(1 / noise, (target - belief.mean) / (belief.variance + noise));
  site.exact = true;
}

// One step of expectation propagation. Returns how far it moved f at the example, in deviations.
double LatentField::propagate(Site& site, const Example& example, const Belief& belief,
                              Weights::Batch& batch, const FitParameters& parameters) {
  const double mean = belief.mean;
  const double variance = site.variance = belief.variance + 1e-30;

  // The cavity is the belief about f here without this example.
  const double kept = 1 - (site.precision * variance);
  if (!(kept > 1e-10)) return 0;
  const double cavity_variance = variance / kept;
  const double cavity_mean = (mean - (variance * site.shift)) / kept;
  const Belief excess{cavity_mean - example.bound, cavity_variance};
  const TiltedMoments tilted = likelihood().tilted_moments(example.y, excess, site.residual);
  site.cavity = {cavity_mean, cavity_variance};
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
    batch.absorb(precision, pull);
    log_mass_ += log_overlap(mean, variance, precision, shift);
    site.precision += precision;
    site.shift += shift;
  }
  return moved;
}

double LatentField::sweep(std::span<const Example> examples, const FitParameters& parameters) {
  std::vector<Index> order;
  for (Index i = 0; i < std::ssize(sites_); ++i) {
    if (!sites_[i].exact) order.push_back(i);
  }
  return visit(order, examples, parameters);
}

void LatentField::refine(std::span<const Example> examples, const FitParameters& parameters) {
  sweep(examples, parameters);
  update_coefficients();
}

bool LatentField::has_diverged(std::span<const Example> examples,
                               const FitParameters& parameters) const {
  Vector means(examples.size());
  kernels().multiply_transposed(features_.data(), weights_.mean().data(), means.data(),
                                features_.rows(), means.size());
  int crossed = 0;
  for (Index i = 0; i < means.size(); ++i) {
    const bool agreed = sites_[i].agreement > parameters.firm_agreement;
    crossed += agreed && !(examples[i].y * (means[i] + hyperparameters_.offset) > 0) ? 1 : 0;
  }
  return crossed > (hyperparameters_.noisy() ? parameters.contradictions_under_noise : 0);
}

double LatentField::evidence() const {
  double sum = log_mass_;
  for (const Site& site : sites_) {
    sum += site.log_chance -
           log_overlap(site.cavity.mean, site.cavity.variance, site.precision, site.shift);
  }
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
  coefficients_ = weights_.mean().cwiseProduct(reciprocals_);
  factor_.solve(coefficients_);
}

Point LatentField::scaled(const Point& x) const {
  Point result;
  for (int axis = 0; axis < kMaxDimension; ++axis) result[axis] = x[axis] * scales_[axis];
  return result;
}

void LatentField::prior_covariances(const Point& x, double* out) const {
  kernels().covariances(centres_.data(), scaled(x).data(), caps_.data(), out, centres_.rows(),
                        dimension_, hyperparameters_.smoothness);
}

// Writes φ(x), and returns the variance of f(x) that it leaves out.
double LatentField::project(const Point& x, double* features) const {
  prior_covariances(x, features);
  factor_.solve_transposed(features);
  Eigen::Map<Vector>(features, factor_.size()).array() *= reciprocals_.array();
  return std::max(kPriorVariance - kernels().dot(features, features, factor_.size()), 0.0);
}

// A block with a row for each of a few points: φ, and then its loadings.
Matrix LatentField::project_block(std::span<const Point> points) const {
  const Index room = factor_.size();
  Matrix block(padded(std::ssize(points)), 2 * room);
  auto features = block.leftCols(room);
  Scratch covariances;
  for (Index i = 0; i < block.rows(); ++i) {
    if (i < std::ssize(points)) prior_covariances(points[i], covariances.data());
    features.row(i) = Eigen::Map<Vector>(covariances.data(), room);
  }
  factor_.solve_block(features.data(), block.rows());
  features = features * reciprocals_.asDiagonal();
  weights_.write_loadings(features.data(), block.col(room).data(), block.rows());
  return block;
}

double LatentField::mean(const Point& x) const {
  Scratch covariances;
  prior_covariances(x, covariances.data());
  return kernels().dot(covariances.data(), coefficients_.data(), centres_.rows());
}

Belief LatentField::belief(const Point& x) const {
  Scratch features;
  const double residual = project(x, features.data());
  return whole_belief(weights_.belief(features.data()), residual);
}

std::vector<Belief> LatentField::beliefs(std::span<const Point> points) const {
  constexpr std::size_t kWorthABlock = 3;
  const Index room = factor_.size();
  std::vector<Belief> found;
  while (points.size() >= kWorthABlock) {
    const auto some = points.first(std::min<std::size_t>(points.size(), kBand));
    points = points.subspan(some.size());
    const Matrix block = project_block(some);
    Eigen::Matrix<double, kBand, 1> means;
    kernels().multiply(block.data(), weights_.mean().data(), means.data(), block.rows(), room);
    const Vector known = block.leftCols(room).rowwise().squaredNorm();
    const Vector explained = block.rightCols(room).rowwise().squaredNorm();
    for (Index i = 0; i < std::ssize(some); ++i) {
      found.push_back(whole_belief({means[i], explained[i]}, kPriorVariance - known[i]));
    }
  }
  for (const Point& x : points) found.push_back(belief(x));
  return found;
}

Point LatentField::slope(const Point& x) const {
  Scratch scratch;
  Point result{};
  kernels().slopes(centres_.data(), scaled(x).data(), caps_.data(), coefficients_.data(),
                   scratch.data(), result.data(), centres_.rows(), dimension_,
                   hyperparameters_.smoothness);
  return scaled(result);
}

Vector LatentField::loadings(const Point& x) const {
  const Index room = factor_.size();
  Vector result = Vector::Zero(2 * room);
  Scratch features;
  prior_covariances(x, features.data());
  const Index nearest =
      std::max_element(features.begin(), features.begin() + rank_) - features.begin();
  result[room + nearest] = std::sqrt(project(x, features.data()));
  result.head(room) = weights_.loadings(features.data());
  return result;
}

// k(a, b) − φ(a)ᵀφ(b) + the product of their loadings
Matrix LatentField::covariance(std::span<const Point> points) const {
  const Index count = std::ssize(points);
  const Index rows = padded(count);
  const Index room = factor_.size();
  Matrix places = Matrix::Zero(rows, dimension_);
  Matrix opposite(2 * room, count);
  std::vector<Matrix> blocks((count / kBand) + 1);
  for_each_span(count, kBand, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i) {
      const Point x = scaled(points[i]);
      for (int axis = 0; axis < dimension_; ++axis) places(i, axis) = x[axis];
    }
    Matrix& block = blocks[first / kBand] = project_block(points.subspan(first, end - first));
    opposite.middleCols(first, end - first) = block.topRows(end - first).transpose();
    block.leftCols(room) *= -1;
  });
  // Each band is worked out from the diagonal on, and mirrored.
  Matrix result(count, count);
  for_each_span(count, kBand, [&](Index first, Index end) {
    const Matrix& block = blocks[first / kBand];
    Matrix change(block.rows(), count - first);
    Vector prior(rows);
    kernels().product({opposite.col(first).data(), 2 * room}, {block.data(), block.rows()},
                      {change.data(), block.rows()}, change.cols(), 2 * room, block.rows());
    for (Index i = first; i < end; ++i) {
      kernels().covariances(places.data(), scaled(points[i]).data(), caps_.data(), prior.data(),
                            rows, dimension_, hyperparameters_.smoothness);
      result.col(i).tail(count - first) =
          prior.segment(first, count - first) + change.row(i - first).transpose();
      result(i, i) = std::max(result(i, i), 0.0) + kVarianceFloor;
    }
    result.block(first, end, end - first, count - end) =
        result.block(end, first, count - end, end - first).transpose();
  });
  return result;
}

}  // namespace s2learn
