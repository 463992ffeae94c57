#pragma once

#include <cstdint>
#include <optional>

#include "s2learn/box/ask_context.h"

namespace s2learn {

// Asks far from every other point, since no model sees a region that no answer has hit.
class Explorer {
 public:
  // Whether the next ask should explore, when one on the boundary would gain about this much.
  [[nodiscard]] bool is_due(double boundary_gain, const AskContext& context) const;

  // Gives nothing only when a box of integers has no point left.
  std::optional<Point> next(const AskContext& context);

  // Notes that the boundary has had a turn.
  void end_streak() { streak_ = 0; }

  [[nodiscard]] std::int64_t explored() const { return explored_; }
  void set_explored(std::int64_t count);

 private:
  std::int64_t explored_ = 0;
  std::int64_t streak_ = 0;  // exploring asks in a row
};

}  // namespace s2learn
