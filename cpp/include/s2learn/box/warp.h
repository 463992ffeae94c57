#pragma once

#include <cstdint>

namespace s2learn {

// A rising function of a margin, which is a value less its threshold. It keeps the sign, and may
// make a field far smoother: the logarithm of a quantity that spans decades, or the square of an
// onset.
struct Warp {
  enum class Kind : std::uint8_t {
    kNone,
    kOneSided,  // Box and Cox's, about the point −scale: scale·((1 + v/scale)^power − 1) / power
    kCentred,   // Jones and Pewsey's: scale·sinh(power·asinh(v/scale)) / power
  };

  Kind kind = Kind::kNone;
  double scale = 1;
  double power = 1;  // 0 stands for the limit, which is a logarithm

  [[nodiscard]] bool covers(double margin) const;
  [[nodiscard]] double operator()(double margin) const;
  [[nodiscard]] double log_slope(double margin) const;

  // Beyond the range of the warp, it gives the end of its domain.
  [[nodiscard]] double inverse(double warped) const;
};

}  // namespace s2learn
