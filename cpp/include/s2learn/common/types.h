#pragma once

#include <cstdint>
#include <stdexcept>

namespace s2learn {

using Node = std::int32_t;

// Classes are numbered from 0 in the order first seen.
using Label = std::int32_t;
inline constexpr Label kNoAnswer = -1;

inline constexpr Node kMaxNodes = Node{1} << 27;

// What should count equally: every node or unit of volume, or every class.
enum class Goal : std::uint8_t { kAccuracy, kBalanced };

// Asks for memory that will be needed shortly.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// Every public entry point checks its input with this before it changes anything.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace s2learn
