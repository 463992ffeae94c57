#include "s2learn/graph/field_chooser.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "s2learn/common/kernels.h"

namespace s2learn {

namespace {

constexpr int kCandidates = 64;
constexpr int kTargets = 192;
constexpr int kSmoothingSteps = 3;
constexpr double kTemperature = 0.15;  // in the end
constexpr double kCovering = 20;       // answers, by which it has fallen to twice that

}  // namespace

FieldChooser::FieldChooser(Diffusion pool, std::span<const double> degrees, Index rank,
                           std::uint64_t seed)
    : diffusion_(std::move(pool)),
      degrees_(degrees.begin(), degrees.end()),
      told_(degrees.size(), kNoAnswer),
      states_(degrees.size(), State::kFree),
      random_(seed) {
  require(std::ssize(degrees) == diffusion_.size(), "every node needs a degree");
  require(rank > 0 && rank % 8 == 0, "the rank must be a multiple of eight");
  model_ = Ridge(Vector::Ones(rank), 1, 1);
}

std::vector<Node> FieldChooser::ask(const Features& pool, const Features& pending,
                                    std::size_t count) {
  require(pool.rows() == diffusion_.size() && pool.cols() == model_.size() &&
              pending.cols() == model_.size(),
          "the features have the wrong shape");
  std::vector<double> doubt = doubts(pool);
  // Variance does not depend on the label, so a pending node can be learned with none.
  Ridge planned = model_;
  for (Index row = 0; row < pending.rows(); ++row) planned.learn(pending.row(row).data(), 0, 0);
  std::vector<Node> asked;
  while (asked.size() < count) {
    const std::optional<Node> node = choose(pool, doubt, planned);
    if (!node) break;
    asked.push_back(*node);
    states_[*node] = State::kPending;
    doubt[*node] = 0;
    if (asked.size() < count) planned.learn(pool.row(*node).data(), 0, 0);
  }
  return asked;
}

std::vector<double> FieldChooser::doubts(const Features& pool) const {
  const Matrix& weights = model_.weights();
  const Index classes = weights.cols() - 1;
  Scores field(pool.rows(), classes);
  std::vector<double> doubt(pool.rows());
  Vector scores(weights.cols());
  for (Index node = 0; node < pool.rows(); ++node) {
    kernels().multiply_transposed(weights.data(), pool.row(node).data(), scores.data(),
                                  weights.rows(), weights.cols());
    field.row(node) = scores.tail(classes).cast<float>();
    // Where the oracle has been failing, it will probably fail again.
    const double success = std::clamp(1 - (2 * scores[0]), 0.01, 1.0);
    doubt[node] = states_[node] == State::kFree ? success * success : 0;
  }
  field = diffusion_.smooth(std::move(field), told_, kSmoothingSteps);

  const double youth = kCovering / static_cast<double>(answers_ + 1);
  const auto coldness = static_cast<float>(1 / (kTemperature * (1 + (youth * youth))));
  for (Index node = 0; node < pool.rows(); ++node) {
    float first = 0;
    float second = 0;
    for (const float score : field.row(node)) {
      second = std::max(second, std::min(first, score));
      first = std::max(first, score);
    }
    doubt[node] *= std::exp(coldness * (second - first));
  }
  return doubt;
}

// A stratified sample, with each node's chance in proportion to its doubt.
std::vector<Node> FieldChooser::draw(std::span<const double> doubts, bool favour_hubs, int count) {
  const auto weight = [&](Node node) { return doubts[node] * (favour_hubs ? degrees_[node] : 1); };
  double total = 0;
  for (Node node = 0; node < std::ssize(doubts); ++node) total += weight(node);
  std::vector<Node> drawn;
  double passed = 0;
  double next = random_.uniform() * total / count;
  for (Node node = 0; node < std::ssize(doubts); ++node) {
    for (passed += weight(node); passed > next && std::ssize(drawn) < count;) {
      drawn.push_back(node);
      next = (static_cast<double>(drawn.size()) + random_.uniform()) * total / count;
    }
  }
  return drawn;
}

// A label at c takes (xᵀA⁻¹c)² / (1 + cᵀA⁻¹c) from the variance at x.
std::optional<Node> FieldChooser::choose(const Features& pool, std::span<const double> doubts,
                                         const Ridge& model) {
  const Index rank = model.size();
  const std::vector<Node> targets = draw(doubts, false, kTargets);
  Matrix features(rank, targets.size());
  for (Index i = 0; i < features.cols(); ++i) features.col(i) = pool.row(targets[i]);

  std::vector<Node> candidates = draw(doubts, true, kCandidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  std::optional<Node> best;
  double most = -1;
  Vector image(rank);
  Vector covariances(features.cols());
  for (const Node node : candidates) {
    const double* x = pool.row(node).data();
    kernels().multiply(model.inverse().data(), x, image.data(), rank, rank);
    kernels().multiply_transposed(features.data(), image.data(), covariances.data(), rank,
                                  features.cols());
    const double reduction = covariances.squaredNorm() / (1 + kernels().dot(x, image.data(), rank));
    const double gain = reduction * doubts[node] * std::pow(degrees_[node], 0.15);
    if (gain > most) {
      most = gain;
      best = node;
    }
  }
  return best;
}

void FieldChooser::tell(const Features& features, std::span<const Node> places,
                        std::span<const Label> labels) {
  check(places);
  require(features.rows() == std::ssize(places) && labels.size() == places.size() &&
              features.cols() == model_.size(),
          "the features have the wrong shape");
  require(
      std::ranges::all_of(labels, [](Label label) { return label >= kNoAnswer && label < 65536; }),
      "bad label");
  for (Index row = 0; row < features.rows(); ++row, ++answers_) {
    while (model_.weights().cols() <= labels[row] + 1) model_.add_output();
    model_.learn(features.row(row).data(), labels[row] + 1, 1);
    if (places[row] < 0) continue;
    states_[places[row]] = State::kAnswered;
    if (labels[row] != kNoAnswer) told_[places[row]] = labels[row];
  }
}

void FieldChooser::set_pending(std::span<const Node> places, bool pending) {
  check(places);
  for (const Node place : places) {
    if (place < 0 || states_[place] == State::kAnswered) continue;
    states_[place] = pending ? State::kPending : State::kFree;
  }
}

void FieldChooser::check(std::span<const Node> places) const {
  require(std::ranges::all_of(places, [&](Node place) { return place < diffusion_.size(); }),
          "unknown node");
}

}  // namespace s2learn
