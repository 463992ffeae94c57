#pragma once

#include <chrono>
#include <utility>

namespace s2learn {

// While one lasts, long loops in its thread call `check` now and then, which throws to stop them.
// An object that was being changed must then be thrown away, unless it says otherwise.
class Interruptible {
 public:
  explicit Interruptible(void (*check)()) : check_(check), outer_(std::exchange(current(), this)) {}
  ~Interruptible() { current() = outer_; }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  friend void check_for_interrupt();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  static Interruptible*& current() {
    thread_local Interruptible* innermost = nullptr;
    return innermost;
  }

  void (*check_)();
  Interruptible* outer_;
  Clock::time_point due_ = Clock::now() + kInterval;
};

inline void check_for_interrupt() {
  Interruptible* scope = Interruptible::current();
  if (scope == nullptr || Interruptible::Clock::now() < scope->due_) return;
  scope->check_();
  scope->due_ = Interruptible::Clock::now() + Interruptible::kInterval;
}

}  // namespace s2learn
