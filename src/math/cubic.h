// The kernel of cubic interpolation (Keys, 1981).
#pragma once

namespace foothill::math {

// Its slope at distance 1. PyTorch takes the smooth one where it anti-aliases.
inline constexpr float kSharpCubic = -0.75F;
inline constexpr float kSmoothCubic = -0.5F;

template <class T>
constexpr T cubic_weight(T distance, T slope) {
  const T x = distance < 0 ? -distance : distance;
  if (x < 1) return ((slope + 2) * x - (slope + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * slope : 0;
}

// The derivative of cubic_weight by the distance.
template <class T>
constexpr T cubic_derivative(T distance, T slope) {
  const T x = distance < 0 ? -distance : distance;
  const T outward = x < 1   ? (3 * (slope + 2) * x - 2 * (slope + 3)) * x
                    : x < 2 ? ((3 * x - 10) * x + 8) * slope
                            : 0;
  return distance < 0 ? -outward : outward;
}

}  // namespace foothill::math
