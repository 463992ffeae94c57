#include "s2learn/box/warp.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

bool Warp::covers(double margin) const { return kind != Kind::kOneSided || margin / scale > -1; }

double Warp::operator()(double margin) const {
  if (kind == Kind::kNone) return margin;
  const double log =
      kind == Kind::kOneSided ? std::log1p(margin / scale) : std::asinh(margin / scale);
  if (power == 0) return scale * log;
  return scale * (kind == Kind::kOneSided ? std::expm1(power * log) : std::sinh(power * log)) /
         power;
}

double Warp::log_slope(double margin) const {
  if (kind == Kind::kNone) return 0;
  if (kind == Kind::kOneSided) return (power - 1) * std::log1p(margin / scale);
  const double log = std::asinh(margin / scale);
  return std::log(std::cosh(power * log) / std::cosh(log));
}

double Warp::inverse(double warped) const {
  if (kind == Kind::kNone) return warped;
  const double u = warped / scale;
  if (kind == Kind::kCentred)
    return scale * std::sinh(power == 0 ? u : std::asinh(power * u) / power);
  return scale * std::expm1(power == 0 ? u : std::log1p(std::max(power * u, -1.0)) / power);
}

}  // namespace s2learn
