#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "s2learn/box/point.h"
#include "s2learn/box/separator.h"
#include "s2learn/common/archive.h"
#include "s2learn/common/types.h"

namespace s2learn {

struct Answer {
  Point x;
  Label label;
};

// The model of one cell, fitted to the answers in and around it. Each pair of its classes has a
// separator, so that boundaries stay smooth where three classes meet.
//
// Classes are numbered locally, in the order that the patch met them.
class Patch {
 public:
  Patch() = default;
  // `relative` is a patch whose shapes make a good start, or null.
  Patch(std::vector<Answer> answers, const Patch* relative, int trials, const FitContext& context);

  // Returns whether the answer was a surprise.
  bool add(const Answer& answer, const FitContext& context);
  void obey(const FitContext& context);

  [[nodiscard]] std::span<const Answer> answers() const { return answers_; }
  [[nodiscard]] std::span<const Label> classes() const { return classes_; }
  [[nodiscard]] std::span<const Separator> separators() const { return separators_; }

  [[nodiscard]] bool noisy() const;

  // Where the separator of two classes is in separators(). It is positive for the later class.
  [[nodiscard]] static int pair(int a, int b) {
    return a > b ? (a * (a - 1) / 2) + b : (b * (b - 1) / 2) + a;
  }

  // The class that wins a knockout of the separators at x.
  [[nodiscard]] int winner(const Point& x) const;

  [[nodiscard]] Label predict(const Point& x) const {
    return classes_.empty() ? kNoAnswer : classes_[winner(x)];
  }

  // How sure it is that class a beats class b at x, in standard deviations.
  [[nodiscard]] double lead(int a, int b, const Point& x) const;

  // Writes the chance of each of its classes to `chances`, which is indexed by label.
  void write_chances(const Point& x, std::span<double> chances) const;

  void serialize(Archive& archive) { archive(answers_, classes_, separators_); }

 private:
  void add_class(Label label, const Patch* relative, int trials, const FitContext& context);
  [[nodiscard]] const Shape* shape_for(Label a, Label b) const;

  std::vector<Answer> answers_;
  std::vector<Label> classes_;
  std::vector<Separator> separators_;
};

}  // namespace s2learn
