#include "s2learn/graph/component_ridge.h"

#include <algorithm>

#include "s2learn/common/kernels.h"
#include "s2learn/common/threads.h"

namespace s2learn {

namespace {
constexpr Label kMostClasses = 65536;
}  // namespace

ComponentRidge::ComponentRidge(std::span<const Node> widths, double prior)
    : widths_(widths.begin(), widths.end()), prior_(prior) {
  require(std::ranges::all_of(widths, [](Node width) { return width > 0 && width % 8 == 0; }),
          "each width must be a multiple of eight");
}

void ComponentRidge::check(const NodeRows& rows) const {
  const auto fits = [&](Node component) {
    return component >= 0 && component < std::ssize(widths_) &&
           widths_[component] <= rows.features.cols();
  };
  require(rows.size() == std::ssize(rows.components) && std::ranges::all_of(rows.components, fits),
          "the features have the wrong shape");
}

void ComponentRidge::check(const NodeRows& rows, std::span<const Label> labels) const {
  check(rows);
  require(rows.size() == std::ssize(labels), "every node needs a label");
  for (const Label label : labels) require(label >= kNoAnswer && label < kMostClasses, "bad label");
}

void ComponentRidge::learn(const NodeRows& rows, std::span<const Label> labels) {
  check(rows, labels);
  std::unordered_map<Node, std::vector<Index>> members;
  for (Index row = 0; row < rows.size(); ++row) {
    if (labels[row] == kNoAnswer) continue;
    members[rows.components[row]].push_back(row);
    classes_ = std::max<Index>(classes_, labels[row] + 1);
  }
  for (const auto& [component, chosen] : members) {
    if (!touches(component)) models_.emplace(component, copy_of(component));
    Ridge& model = models_.at(component);
    Matrix columns(model.size(), chosen.size());
    std::vector<Label> outputs;
    for (const Index row : chosen) {
      columns.col(std::ssize(outputs)) = rows.features.row(row).head(model.size()).cast<double>();
      outputs.push_back(labels[row]);
      while (model.weights().cols() <= labels[row]) model.add_output();
    }
    model.learn_classes(Features(columns.data(), columns.cols(), columns.rows()), outputs);
  }
}

void ComponentRidge::unlearn(const NodeRows& rows, std::span<const Label> labels) {
  check(rows, labels);
  for (Index row = 0; row < rows.size(); ++row) {
    if (labels[row] == kNoAnswer) continue;
    require(touches(rows.components[row]), "that node was never learned");
    models_.at(rows.components[row]).unlearn(rows[row].data(), labels[row], 1);
  }
}

// Each run of rows in one component is a product of matrices.
Scores ComponentRidge::scores(const NodeRows& rows, Scores result) const {
  check(rows);
  constexpr Index kRowsAtOnce = 48;
  const Index padded = whole_lines<float>(classes_);
  std::unordered_map<Node, Scores> weights;
  for (const auto& [component, model] : models_) {
    Scores& own = weights[component] = Scores::Zero(model.size(), padded);
    own.leftCols(model.weights().cols()) = model.weights().cast<float>();
  }
  if (result.rows() != rows.size() || result.cols() != classes_) {
    result = new_block<float>(rows.size(), classes_);
  }
  for_each_span(rows.size(), 16 * kRowsAtOnce, [&](Index first, Index last) {
    check_for_interrupt();
    Scores products(kRowsAtOnce, padded);
    for (Index count = 0; first < last; first += count) {
      const Node component = rows.components[first];
      const Index most = std::min(kRowsAtOnce, last - first);
      for (count = 1; count < most && rows.components[first + count] == component;) ++count;
      const auto found = weights.find(component);
      if (found == weights.end()) {
        result.middleRows(first, count).setZero();
        continue;
      }
      kernels().single_product({rows.features.row(first).data(), rows.features.cols()},
                               {found->second.data(), padded}, {products.data(), padded}, count,
                               found->second.rows(), padded);
      result.middleRows(first, count) = products.topLeftCorner(count, classes_);
    }
  });
  return result;
}

std::vector<double> ComponentRidge::variances(const NodeRows& rows) const {
  check(rows);
  std::vector<double> result(rows.size());
  for_each_row(rows.size(),
               [&](Index row) { result[row] = variance(rows.components[row], rows[row]); });
  return result;
}

void ComponentRidge::score(Node component, const Vector& x, double* scores) const {
  std::fill_n(scores, classes_, 0.0);
  if (const auto found = models_.find(component); found != models_.end()) {
    const Matrix& weights = found->second.weights();
    kernels().multiply_transposed(weights.data(), x.data(), scores, weights.rows(), weights.cols());
  }
}

double ComponentRidge::variance(Node component, const Vector& x) const {
  const auto found = models_.find(component);
  return found != models_.end() ? found->second.variance(x.data())
                                : kernels().dot(x.data(), x.data(), widths_[component]) / prior_;
}

Ridge ComponentRidge::copy_of(Node component) const {
  const auto found = models_.find(component);
  return found != models_.end() ? found->second
                                : Ridge(Vector::Constant(widths_[component], prior_), 1, 0);
}

}  // namespace s2learn
