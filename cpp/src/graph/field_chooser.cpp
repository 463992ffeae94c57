#include "s2learn/graph/field_chooser.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {

constexpr int kSmoothingSteps = 3;
constexpr Index kCandidates = 64;
constexpr Index kTargets = 192;
// What the first label in a component tells of those that have none, for each of their nodes. It
// falls as the cube of the components tried.
constexpr double kWorthOfAnExample = 0.4;
// Scores can be sure and wrong. So a label is worth this for each node of its component, over the
// number of answers, however little doubt is there.
constexpr double kWorthOfACheck = 0.15;

// A B, where A has a multiple of eight rows.
Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c(a.rows(), b.cols());
  for_each_span(b.cols(), 16, [&](Index first, Index end) {
    kernels().product({b.col(first).data(), b.rows()}, {a.data(), a.rows()},
                      {c.data() + (first * c.rows()), c.rows()}, end - first, a.cols(), a.rows());
  });
  return c;
}

}  // namespace

// The coverage as it will be once the pending nodes are answered. Variance does not depend on the
// label, so they can be learned with none.
class FieldChooser::Outlook {
 public:
  Outlook(const Field& field, std::span<const Node> components, std::span<const double> masses)
      : coverage_(&field.coverage()),
        answers_(static_cast<double>(field.answers())),
        tried_(static_cast<double>(coverage_->touched())) {
    bool touched = false;
    for (std::size_t node = 0; node < components.size(); ++node) {
      if (node == 0 || components[node] != components[node - 1]) {
        touched = coverage_->touches(components[node]);
      }
      if (!touched) untried_mass_ += masses[node];
    }
  }

  const Ridge& model(Node component) {
    const bool as_it_is = coverage_->touches(component) && !copies_.contains(component);
    return as_it_is ? coverage_->model_of(component) : copy(component);
  }

  void expect(Node component, const Vector& x) {
    if (untried(component)) ++tried_;
    ++answers_;
    expected_.insert(component);
    copy(component).learn(x.data(), 0, 0);
  }

  // What any label in a component of this size is worth, beyond the doubt that it settles.
  [[nodiscard]] double worth(Node component, double size) const {
    const double example = untried(component) ? untried_mass_ / std::pow(tried_ + 1, 3) : 0;
    return (kWorthOfAnExample * example) + (kWorthOfACheck * size / (answers_ + 1));
  }

 private:
  [[nodiscard]] bool untried(Node component) const {
    return !coverage_->touches(component) && !expected_.contains(component);
  }

  Ridge& copy(Node component) {
    if (!copies_.contains(component)) copies_.emplace(component, coverage_->copy_of(component));
    return copies_.at(component);
  }

  const ComponentRidge* coverage_;
  std::unordered_map<Node, Ridge> copies_;
  std::unordered_set<Node> expected_;
  double answers_;
  double tried_;
  double untried_mass_ = 0;
};

FieldChooser::FieldChooser(std::span<const double> degrees, std::span<const Node> components,
                           std::span<const double> masses, std::uint64_t seed)
    : degrees_(degrees.begin(), degrees.end()),
      masses_(masses.begin(), masses.end()),
      components_(components.begin(), components.end()),
      by_component_(degrees.size()),
      told_(degrees.size(), kNoAnswer),
      states_(degrees.size(), State::kFree),
      random_(seed) {
  require(components.size() == degrees.size() && masses.size() == degrees.size(),
          "every node needs a component and a mass");
  for (double& degree : degrees_) degree = std::max(degree, 1.0);  // so that a lone node is drawn
  std::iota(by_component_.begin(), by_component_.end(), 0);
  std::ranges::stable_sort(by_component_, {}, [&](Node node) { return components_[node]; });
}

std::vector<Node> FieldChooser::ask(const Field& field, const Embedding& pool,
                                    const Diffusion& diffusion, const NodeRows& pending,
                                    std::size_t count, Goal goal) {
  scores_ = diffusion.smooth(field.classes().scores({pool, components_}, std::move(scores_)), told_,
                             kSmoothingSteps);
  return ask(field, pool, scores_, pending, count, goal);
}

std::vector<Node> FieldChooser::ask(const Field& field, const Embedding& pool,
                                    const ScoresView& scores, const NodeRows& pending,
                                    std::size_t count, Goal goal) {
  field.coverage().check(pending);
  std::vector<double> doubt = field.doubts({pool, components_}, scores, goal);
  for (std::size_t node = 0; node < doubt.size(); ++node) {
    if (states_[node] != State::kFree) doubt[node] = 0;
  }
  Outlook outlook(field, components_, masses_);
  for (Index row = 0; row < pending.size(); ++row) {
    outlook.expect(pending.components[row], pending[row]);
  }
  std::vector<Node> asked;
  while (asked.size() < count) {
    check_for_interrupt();
    const std::optional<Node> node = choose(pool, doubt, outlook);
    if (!node) break;
    asked.push_back(*node);
    states_[*node] = State::kPending;
    doubt[*node] = 0;
    if (asked.size() < count) outlook.expect(components_[*node], pool.row(*node).cast<double>());
  }
  return asked;
}

// A stratified sample of `nodes`, with each one's chance in proportion to its doubt.
std::vector<Node> FieldChooser::draw(std::span<const Node> nodes, std::span<const double> doubts,
                                     bool favour_hubs, Index count) {
  const auto weight = [&](Node node) { return doubts[node] * (favour_hubs ? degrees_[node] : 1); };
  double stratum = 0;
  for (const Node node : nodes) stratum += weight(node);
  stratum /= static_cast<double>(count);
  std::vector<Node> drawn;
  double passed = 0;
  double next = random_.uniform() * stratum;
  for (const Node node : nodes) {
    for (passed += weight(node); passed > next && std::ssize(drawn) < count;) {
      drawn.push_back(node);
      next = (static_cast<double>(drawn.size()) + random_.uniform()) * stratum;
    }
  }
  return drawn;
}

FieldChooser::Targets FieldChooser::targets(Node component, Index width, const Embedding& pool,
                                            std::span<const double> doubts) {
  const auto component_of = [&](Node node) { return components_[node]; };
  const std::span<const Node> members{
      std::ranges::lower_bound(by_component_, component, {}, component_of),
      std::ranges::upper_bound(by_component_, component, {}, component_of)};
  const Index count = std::min(kTargets, std::ssize(members));
  const std::vector<Node> drawn = draw(members, doubts, false, count);
  Targets result{.features = Matrix::Zero(whole_lines<double>(std::ssize(drawn)), width)};
  for (Index i = 0; i < std::ssize(drawn); ++i) {
    result.features.row(i) = pool.row(drawn[i]).head(width).cast<double>();
  }
  for (const Node node : members) {
    result.doubt += doubts[node] * masses_[node];
    result.size += masses_[node];
  }
  result.doubt /= static_cast<double>(count);
  return result;
}

// A label at c takes (xᵀA⁻¹c)² / (1 + cᵀA⁻¹c) from the variance at x.
std::optional<Node> FieldChooser::choose(const Embedding& pool, std::span<const double> doubts,
                                         Outlook& outlook) {
  std::vector<Node> candidates = draw(by_component_, doubts, true, kCandidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  std::optional<Node> best;
  double most = -1;
  for (auto first = candidates.begin(); first != candidates.end();) {
    const Node component = components_[*first];
    const auto end = std::find_if(first, candidates.end(),
                                  [&](Node node) { return components_[node] != component; });
    const Ridge& model = outlook.model(component);
    const Index width = model.size();
    const Index count = end - first;
    const Targets sample = targets(component, width, pool, doubts);
    Matrix own(width, count);
    for (Index i = 0; i < count; ++i) own.col(i) = pool.row(first[i]).head(width).cast<double>();
    const Matrix images = product(model.inverse(), own);
    const Matrix covariances = product(sample.features, images);
    for (Index i = 0; i < count; ++i, ++first) {
      const double reduction =
          sample.doubt * covariances.col(i).squaredNorm() / (1 + own.col(i).dot(images.col(i)));
      const double gain = (reduction * doubts[*first] * std::pow(degrees_[*first], 0.15)) +
                          outlook.worth(component, sample.size);
      if (gain > most) {
        most = gain;
        best = *first;
      }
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
