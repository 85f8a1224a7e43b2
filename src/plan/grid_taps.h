// The elements that a point of a grid reads, and their weights.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "base/portable.h"
#include "math/cubic.h"
#include "plan/primitives/windows.h"

namespace foothill::grid {

using Interpolation = GridSampling::Interpolation;
using Padding = GridSampling::Padding;

// The elements along one dimension that a point reads. Those outside the source are left out.
template <class T>
struct Taps {
  int count = 0;
  std::array<int64_t, 4> offsets;
  std::array<T, 4> weights;
  std::array<T, 4> slopes;  // The weights' derivatives by the point's coordinate.
};

// Finds the taps along one dimension.
template <class T>
class Ruler {
 public:
  Ruler(const GridSampling& how, const Layout& images, size_t dim)
      : how_(how),
        length_(images.shape[dim]),
        size_(static_cast<T>(length_)),
        stride_(images.strides[dim]) {}

  FOOTHILL_PORTABLE void find(Taps<T>& taps, T coordinate) const {
    const T scale = (how_.aligns_corners ? size_ - 1 : size_) / 2;
    const T x = (coordinate + 1) * scale - (how_.aligns_corners ? 0 : T{0.5});
    taps.count = 0;
    if (how_.interpolation == Interpolation::kNearest) {
      add(taps, std::nearbyint(padded(x).value), 1, 0);
    } else if (how_.interpolation == Interpolation::kLinear) {
      const auto [inside, slope] = padded(x);
      const T left = std::floor(inside);
      add(taps, left, 1 - (inside - left), -slope * scale);
      add(taps, left + 1, inside - left, slope * scale);
    } else {
      const T left = std::floor(x);
      for (const T step : {T{-1}, T{0}, T{1}, T{2}}) {
        const T distance = x - left - step;
        add(taps, padded(left + step).value, math::cubic_weight(distance, T{math::kSharpCubic}),
            math::cubic_derivative(distance, T{math::kSharpCubic}) * scale);
      }
    }
  }

 private:
  struct Sloped {
    T value;
    T slope;
  };

  FOOTHILL_PORTABLE Sloped padded(T x) const {
    if (how_.padding == Padding::kZeros) return {x, 1};
    const Sloped y = how_.padding == Padding::kReflection ? reflected(x) : Sloped{x, 1};
    if (y.value > 0 && y.value < size_ - 1) return y;
    return {y.value > 0 ? size_ - 1 : 0, 0};
  }

  FOOTHILL_PORTABLE Sloped reflected(T x) const {
    const T edge = how_.aligns_corners ? 0 : T{-0.5};
    const T period = 2 * (how_.aligns_corners ? size_ - 1 : size_);
    if (period == 0) return {0, 0};
    const T phase = std::fmod(std::abs(x - edge), period);
    const bool rises = (phase < period - phase) == (x >= edge);
    return {std::min(phase, period - phase) + edge, rises ? T{1} : T{-1}};
  }

  FOOTHILL_PORTABLE void add(Taps<T>& taps, T position, T weight, T slope) const {
    if (!(position >= 0 && position < size_)) return;
    taps.offsets[taps.count] = std::min(static_cast<int64_t>(position), length_ - 1) * stride_;
    taps.slopes[taps.count] = slope;
    taps.weights[taps.count++] = weight;
  }

  GridSampling how_;
  int64_t length_;
  T size_;
  int64_t stride_;
};

// In the order of a point's coordinates: along W, H and D.
template <class T>
using Point = std::array<Taps<T>, 3>;

}  // namespace foothill::grid
