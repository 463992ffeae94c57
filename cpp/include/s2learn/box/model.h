#pragma once

#include <optional>
#include <span>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/noise.h"
#include "s2learn/box/parameters.h"
#include "s2learn/box/patch_tree.h"
#include "s2learn/box/point_set.h"
#include "s2learn/box/probes.h"
#include "s2learn/box/region.h"
#include "s2learn/box/specks.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// The default model in a box: it fits answers, and gives predictions and doubt. It depends on the
// answers and their order alone, never on what was asked.
class BoxModel {
 public:
  BoxModel() = default;
  // `noise` is the flip rate, or negative if it is unknown. `probes` are draws from the region,
  // unless that is the whole cube. With a `level`, answers are yes or no by chance: each has one
  // infinite margin, and the classes are whether that chance is above the level.
  BoxModel(const Domain& domain, double noise, const BoxParameters& parameters = {},
           std::span<const Place> probes = {}, std::optional<double> level = {});

  // A label of kNoAnswer is a failure: the oracle was asked there, and gave no answer.
  void tell(std::span<const Answer> answers);

  [[nodiscard]] Label class_count() const { return class_count_; }
  [[nodiscard]] Label predict(const Point& x) const;

  // Both are indexed by label. The first leaves out the islands that no answer has met. In the
  // second, each class's chance is multiplied by its weight, if there are any.
  void write_fitted_chances(const Point& x, std::span<double> chances) const;
  void write_chances(const Point& x, std::span<double> chances,
                     std::span<const double> weights = {}) const;

  // Roughly how much of the region each class has.
  [[nodiscard]] std::vector<double> class_shares() const;

  // The expected share of the region that is misclassified, along the boundary or in hidden
  // islands.
  [[nodiscard]] double expected_error(const Region& region) const;

  // The part of that which is in hidden islands.
  [[nodiscard]] double hidden_share() const;

  // The chance that an island of this volume is still hidden, if there is one.
  [[nodiscard]] double chance_of_missing(double volume) const;

  // How much likelier the answer at this place in answers() is in an island than if this patch,
  // which predicts `label` there, is right.
  [[nodiscard]] double island_ratio(int place, const Patch& patch, Label label) const;

  // For each limit: the margin at x or, with a level, the chance of a yes; and the chance that it
  // is met.
  [[nodiscard]] std::size_t limit_count() const {
    return answers_.empty() ? 0 : answers_[0].margins.size();
  }
  void write_margins(const Point& x, std::span<double> margins) const;
  void write_limit_chances(const Point& x, std::span<double> chances) const;

  // The share of the answers that the fits put down to noise.
  [[nodiscard]] double noise_rate() const;

  [[nodiscard]] const BoxParameters& parameters() const { return parameters_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const Probes& probes() const { return probes_; }
  [[nodiscard]] const PatchTree& tree() const { return tree_; }
  [[nodiscard]] const NoiseInference& noise() const { return noise_; }

  // What it has been told: in order, and for searching by place.
  [[nodiscard]] std::span<const Answer> answers() const { return answers_; }
  [[nodiscard]] std::span<const Point> failures() const { return failures_; }
  [[nodiscard]] const PointSet& answered() const { return answered_; }
  [[nodiscard]] const PointSet& failed() const { return failed_; }

  void serialize(Archive& archive) {
    archive(parameters_, domain_, probes_, noise_, specks_, tree_, answers_, echoes_, failures_,
            answered_, failed_, class_count_, next_rival_, rival_lead_);
  }

 private:
  bool record(const Answer& answer);
  [[nodiscard]] bool have_same_margins(const Answer& a, const Answer& b) const;
  void weigh_noise();
  void fit(const Answer& answer);
  [[nodiscard]] double boundary_error(const Region& region) const;
  [[nodiscard]] bool is_beyond_fits(const Point& x) const;
  template <class Measure>
  [[nodiscard]] double average(const Measure& measure) const;

  Domain domain_;
  Probes probes_;
  NoiseInference noise_;
  BoxParameters parameters_;
  Specks specks_;
  PatchTree tree_;
  std::vector<Answer> answers_;
  std::vector<std::uint8_t> echoes_;  // whether each answer only repeats an earlier one
  std::vector<Point> failures_;
  PointSet answered_;  // tagged by place in answers_
  PointSet failed_;
  Label class_count_ = 0;
  std::size_t next_rival_ = 0;  // in answers
  double rival_lead_ = 0;
};

}  // namespace s2learn
