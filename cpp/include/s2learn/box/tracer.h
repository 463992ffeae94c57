#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "s2learn/box/domain.h"
#include "s2learn/box/doubt.h"
#include "s2learn/box/patch_tree.h"
#include "s2learn/box/point_set.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// The default method in a box. Each ask does one of three things:
//
// - traces: asks where an answer is expected to put the most volume right;
// - explores: asks far from every other point, since no model sees a region that it never hit;
// - checks: asks again beside a suspect answer, until it is clear whether answers can be wrong.
//
// The model depends on the answers and their order alone, never on what was asked.
class Tracer {
 public:
  Tracer() = default;
  // `noise` is the flip rate, or negative if it is unknown.
  Tracer(const Domain& domain, double noise, std::uint64_t seed);

  [[nodiscard]] int dimension() const { return domain_.dimension; }

  // How many asks have explored. The answers do not show it, so a rebuilt tracer must be told.
  [[nodiscard]] std::int64_t explored() const { return explored_; }
  void set_explored(std::int64_t count) { explored_ = count; }

  std::vector<Point> ask(std::size_t count);
  void tell(std::span<const Answer> answers);
  void hold(const Point& x);
  void release(const Point& x);

  [[nodiscard]] Label predict(const Point& x) const;
  void write_chances(const Point& x, std::span<double> chances) const;
  [[nodiscard]] Label class_count() const { return class_count_; }

  // The expected share of the cube that is misclassified.
  [[nodiscard]] double expected_error() const;

  // The share of the answers that the fits put down to noise.
  [[nodiscard]] double noise_rate() const;

  void serialize(Archive& archive) {
    archive(domain_, tree_, answers_, answered_, failed_, pending_, plans_, agenda_, suspect_,
            random_, class_count_, last_gain_, explored_, streak_);
  }

 private:
  // A node's candidates, best last. A node with none left is surveyed again when its turn comes.
  struct Plan {
    std::vector<Candidate> candidates;
    double priority = 0;

    void serialize(Archive& archive) { archive(candidates, priority); }
  };

  void record(const Answer& answer);
  void pick_suspect(const Point& near);
  std::optional<Point> check();
  std::optional<Point> trace(std::size_t wanted);
  std::optional<Point> explore();
  [[nodiscard]] std::optional<Point> first_unasked() const;
  [[nodiscard]] bool exploring_is_due() const;
  void plan(int node, std::size_t wanted);
  void drop_plan(int node);
  void schedule(int node, double priority);
  [[nodiscard]] double distance_to_asked(const Point& x) const;
  [[nodiscard]] double success_chance(const Point& x) const;
  [[nodiscard]] double unseen_volume() const;
  [[nodiscard]] bool askable(const Point& x) const;
  [[nodiscard]] const Patch& patch_at(const Point& x) const;

  Domain domain_;
  PatchTree tree_;
  std::vector<Answer> answers_;
  PointSet answered_;  // tagged by place in answers_
  PointSet failed_;
  PointSet pending_;
  std::vector<Plan> plans_;                        // by node
  std::map<std::pair<double, int>, bool> agenda_;  // nodes by priority
  std::optional<Point> suspect_;
  Random random_;
  Label class_count_ = 0;
  double last_gain_ = 1;  // of the latest ask on the boundary
  std::int64_t explored_ = 0;
  int streak_ = 0;  // exploring asks in a row
};

}  // namespace s2learn
