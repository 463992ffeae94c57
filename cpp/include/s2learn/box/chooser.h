#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "s2learn/box/ask_context.h"
#include "s2learn/box/candidate_queue.h"
#include "s2learn/box/model.h"
#include "s2learn/common/archive.h"

namespace s2learn {

// The default chooser in a box. Each ask is the first of these that is due:
//
// - a check beside a suspect answer, until it is clear whether answers vary;
// - an exploring ask, where the answers leave the most room for an island;
// - an ask on the boundary, where an answer is expected to put the most volume right.
//
// It keeps no pointer to its model. Each call must be handed that model, or a copy of it, and
// always the same region.
class BoxChooser {
 public:
  BoxChooser() = default;
  BoxChooser(const BoxModel& model, std::uint64_t seed, Goal goal = Goal::kAccuracy,
             const BoxParameters& parameters = {});

  // Catches up with whatever the model has been told since the last call.
  void update(const BoxModel& model);

  // Updates, and picks points, which become pending. There are fewer than `count` only when a grid
  // runs out.
  std::vector<Point> ask(const BoxModel& model, const Region& region, std::size_t count);

  // A point is pending from when it is asked or held until it is released, even if it is answered.
  void hold(const Point& x) { pending_.insert(x); }
  void release(const Point& x) { pending_.erase(x, kRounding); }

  [[nodiscard]] const Domain& domain() const { return domain_; }

  // What the next ask on the boundary is expected to put right.
  double boundary_gain(const BoxModel& model, const Region& region);

  // While the boundary has no more than this to give, every ask explores.
  void set_negligible_gain(double gain) { negligible_gain_ = gain; }

  void serialize(Archive& archive) {
    archive(parameters_, domain_, seen_, stakes_, pending_, suspect_, negligible_gain_, queue_,
            random_);
  }

 private:
  static constexpr double kRounding = 1e-4;  // on the way to the user's units and back

  // How far it has caught up with the model.
  struct Seen {
    std::size_t answers = 0;
    std::size_t failures = 0;
    std::int64_t revision = 0;
    Answer last_answer{};

    void serialize(Archive& archive) { archive(answers, failures, revision, last_answer); }
  };

  [[nodiscard]] bool recognises(const BoxModel& model) const;
  std::optional<Point> next(std::size_t wanted, const AskContext& context);

  BoxParameters parameters_;
  Domain domain_;
  Seen seen_;
  Stakes stakes_;
  PointSet pending_;
  std::optional<Point> suspect_;
  double negligible_gain_ = 0;
  CandidateQueue queue_;
  Random random_;
};

}  // namespace s2learn
