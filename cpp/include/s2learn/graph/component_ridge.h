#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/ridge.h"
#include "s2learn/graph/diffusion.h"

namespace s2learn {

// Some nodes' features, and the number of each one's component.
struct NodeRows {
  Embedding features;
  std::span<const Node> components;

  [[nodiscard]] Index size() const { return features.rows(); }
  [[nodiscard]] Vector operator[](Index row) const { return features.row(row).cast<double>(); }
};

// Ridge regression from features to classes, apart in each component of a graph.
//
// A label says nothing of another component, so all of them keep their features in the same
// columns: the first `widths[component]`, a multiple of eight. Only those with labels take memory.
class ComponentRidge {
 public:
  ComponentRidge() = default;
  ComponentRidge(std::span<const Node> widths, double prior);

  [[nodiscard]] Index classes() const { return classes_; }
  [[nodiscard]] Index touched() const { return std::ssize(models_); }
  [[nodiscard]] bool touches(Node component) const { return models_.contains(component); }

  void check(const NodeRows& rows) const;

  // Rows whose label is kNoAnswer are left out.
  void learn(const NodeRows& rows, std::span<const Label> labels);
  void forget() { models_.clear(); }
  // Takes back rows that were learned.
  void unlearn(const NodeRows& rows, std::span<const Label> labels);

  // It writes over `result`, if that has the right shape.
  [[nodiscard]] Scores scores(const NodeRows& rows, Scores result = {}) const;
  [[nodiscard]] std::vector<double> variances(const NodeRows& rows) const;

  // These take a row that has been checked. `score` writes one number for each class.
  void score(Node component, const Vector& x, double* scores) const;
  [[nodiscard]] double variance(Node component, const Vector& x) const;
  [[nodiscard]] const Ridge& model_of(Node touched) const { return models_.at(touched); }
  [[nodiscard]] Ridge copy_of(Node component) const;

  void serialize(Archive& archive) { archive(widths_, models_, prior_, classes_); }

 private:
  void check(const NodeRows& rows, std::span<const Label> labels) const;

  std::vector<Node> widths_;
  std::unordered_map<Node, Ridge> models_;
  double prior_ = 1;
  Index classes_ = 0;
};

}  // namespace s2learn
