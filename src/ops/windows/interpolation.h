// Where along a resized dimension each element comes from, by PyTorch's rules.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "math/cubic.h"
#include "ops/windows/linear_map.h"
#include "ops/windows/planners.h"

namespace foothill::ops::interpolation {

// How far the source moves for each element. The caller's scale counts if it is positive.
template <class T>
T source_step(int64_t from, int64_t to, double scale) {
  constexpr double kLongest = 0x1p32;  // Keeps positions within int64.
  return scale > 0 ? static_cast<T>(std::min(1 / scale, kLongest))
                   : static_cast<T>(from) / static_cast<T>(to);
}

// Where each element of a dimension comes from.
class Nearest {
 public:
  Nearest(int64_t from, int64_t to, double scale, bool is_exact)
      : from_(from),
        to_(to),
        step_(source_step<float>(from, to, scale)),
        centre_(is_exact ? 0.5 : 0) {}

  int64_t origin(int64_t position) const {
    if (from_ == to_) return position;
    const auto place = static_cast<float>((static_cast<double>(position) + centre_) * step_);
    return std::min(static_cast<int64_t>(place), from_ - 1);
  }

  // Rounding can spoil this even where the sizes divide.
  bool repeats_evenly() const {
    if (to_ % from_ != 0) return false;
    const int64_t repeats = to_ / from_;
    for (int64_t i = 0; i < from_; ++i) {
      if (origin(i * repeats) != i || origin((i + 1) * repeats - 1) != i) return false;
    }
    return true;
  }

  std::vector<int64_t> origins() const {
    std::vector<int64_t> all(to_);
    for (int64_t i = 0; i < to_; ++i) all[i] = origin(i);
    return all;
  }

 private:
  int64_t from_;
  int64_t to_;
  float step_;
  double centre_;
};

// Weights along one dimension. Positions are computed in T, and so rounded as PyTorch's are.
template <class T>
class Interpolation {
 public:
  Interpolation(LinearMap& map, bool aligns_corners, double scale)
      : map_(map),
        last_(map.inputs() - 1),
        aligns_corners_(aligns_corners),
        step_(aligns_corners
                  ? static_cast<T>(last_) / static_cast<T>(std::max<int64_t>(map.outputs() - 1, 1))
                  : source_step<T>(map.inputs(), map.outputs(), scale)) {
    if (aligns_corners && map.outputs() == 1) step_ = 0;
  }

  void add(UpsampleMode mode) const {
    for (int64_t i = 0; i < map_.outputs(); ++i) {
      const T centre = step_ * (static_cast<T>(i) + T{0.5});
      const T place = aligns_corners_ ? step_ * static_cast<T>(i) : centre - T{0.5};
      if (mode == UpsampleMode::kLinear) {
        add_linear(i, last_ + 1 == map_.outputs() ? static_cast<T>(i) : std::max<T>(place, 0));
      } else if (mode == UpsampleMode::kCubic) {
        add_cubic(i, place);
      } else {
        add_smooth(i, centre, mode == UpsampleMode::kAntialiasedCubic);
      }
    }
  }

 private:
  // The element at or before a place, and the share of the way to the next.
  std::pair<int64_t, T> split_place(T place) const {
    const int64_t left = std::min(static_cast<int64_t>(std::floor(place)), last_);
    return {left, std::clamp<T>(place - static_cast<T>(left), 0, 1)};
  }

  void add_linear(int64_t i, T place) const {
    const auto [left, share] = split_place(place);
    map_.add(i, left, 1 - share);
    map_.add(i, std::min(left + 1, last_), share);
  }

  void add_cubic(int64_t i, T place) const {
    const auto [left, share] = split_place(place);
    for (const int offset : {-1, 0, 1, 2}) {
      map_.add(i, std::clamp<int64_t>(left + offset, 0, last_),
               math::cubic_weight<double>(double{share} - offset, math::kSharpCubic));
    }
  }

  // The filter widens as far as the source shrinks, and its weights inside add up to 1.
  void add_smooth(int64_t i, double centre, bool is_cubic) const {
    const double width = std::max<double>(step_, 1);
    const double support = is_cubic ? 2 * width : width;
    const int64_t begin = std::max<int64_t>(std::llround(centre - support), 0);
    const int64_t end = std::min<int64_t>(std::llround(centre + support), last_ + 1);
    const auto weight = [&](int64_t j) {
      const double distance = std::abs(static_cast<double>(j) + 0.5 - centre) / width;
      return is_cubic ? math::cubic_weight<double>(distance, math::kSmoothCubic)
                      : std::max(1 - distance, 0.0);
    };
    double total = 0;
    for (int64_t j = begin; j < end; ++j) total += weight(j);
    for (int64_t j = begin; j < end && total != 0; ++j) map_.add(i, j, weight(j) / total);
  }

  LinearMap& map_;
  int64_t last_;
  bool aligns_corners_;
  T step_;
};

}  // namespace foothill::ops::interpolation
