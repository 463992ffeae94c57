#include "s2learn/graph/field_chooser.h"

#include <algorithm>
#include <cmath>

#include "s2learn/common/kernels.h"

namespace s2learn {

namespace {

constexpr int kCandidates = 64;
constexpr int kTargets = 192;

}  // namespace

FieldChooser::FieldChooser(std::span<const double> degrees, std::uint64_t seed)
    : degrees_(degrees.begin(), degrees.end()),
      told_(degrees.size(), kNoAnswer),
      states_(degrees.size(), State::kFree),
      random_(seed) {}

std::vector<Node> FieldChooser::ask(const Field& field, const Features& pool,
                                    const Diffusion& diffusion, const Features& pending,
                                    std::size_t count) {
  require(pending.cols() == pool.cols(), "the features have the wrong shape");
  std::vector<double> doubt = field.doubts(pool, diffusion, told_);
  for (std::size_t node = 0; node < doubt.size(); ++node) {
    if (states_[node] != State::kFree) doubt[node] = 0;
  }
  // Variance does not depend on the label, so a pending node can be learned with none.
  Ridge expected = field.coverage();
  for (Index row = 0; row < pending.rows(); ++row) expected.learn(pending.row(row).data(), 0, 0);
  std::vector<Node> asked;
  while (asked.size() < count) {
    const std::optional<Node> node = choose(pool, doubt, expected);
    if (!node) break;
    asked.push_back(*node);
    states_[*node] = State::kPending;
    doubt[*node] = 0;
    if (asked.size() < count) expected.learn(pool.row(*node).data(), 0, 0);
  }
  return asked;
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
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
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

void FieldChooser::tell(std::span<const Node> places, std::span<const Label> labels) {
  check(places);
  require(labels.size() == places.size(), "every node needs a label");
  for (std::size_t row = 0; row < places.size(); ++row) {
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
  require(std::ranges::all_of(places, [&](Node place) { return place < std::ssize(states_); }),
          "unknown node");
}

}  // namespace s2learn
