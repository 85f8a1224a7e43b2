// Where along a resized dimension each element comes from, by PyTorch's rules.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/layout.h"
#include "math/cubic.h"

namespace foothill::math {

struct Resampling {
  enum class Mode : uint8_t {
    kNearest,
    kNearestExact,
    kLinear,
    kCubic,
    kAntialiasedLinear,
    kAntialiasedCubic,
    kAdaptiveMean,
  };

  Mode mode;
  double scale = 0;  // The caller's, which counts if it is positive.
  bool aligns_corners = false;
  bool is_wide = false;  // Whether positions are computed in f64. If not, they round as f32.

  bool is_nearest() const { return mode == Mode::kNearest || mode == Mode::kNearestExact; }
};

// The inputs of one of adaptive pooling's windows.
inline Range adaptive_window(int64_t window, int64_t windows, int64_t length) {
  const int64_t whole = length / windows;
  const int64_t rest = length % windows;
  return {window * whole + window * rest / windows,
          (window + 1) * whole + ((window + 1) * rest + windows - 1) / windows};
}

// The weights of a resampling from `inputs` elements to `outputs`. Neither is 0.
class Resampler {
 public:
  using Mode = Resampling::Mode;

  Resampler(const Resampling& how, int64_t inputs, int64_t outputs)
      : mode_(how.mode),
        aligns_corners_(how.aligns_corners && !how.is_nearest()),
        is_wide_(how.is_wide && !how.is_nearest()),
        last_(inputs - 1),
        outputs_(outputs),
        step_(is_wide_ ? step_of<double>(how.scale) : step_of<float>(how.scale)) {}

  bool is_identity() const {
    const bool filters = mode_ > Mode::kLinear && mode_ != Mode::kAdaptiveMean;
    return last_ + 1 == outputs_ && (!filters || step_ == 1);
  }

  // For the nearest modes.
  int64_t origin(int64_t output) const {
    if (last_ + 1 == outputs_) return output;
    const double centre = mode_ == Mode::kNearestExact ? 0.5 : 0;
    const auto place = static_cast<float>((static_cast<double>(output) + centre) * step_);
    return std::min(static_cast<int64_t>(place), last_);
  }

  // The inputs that an output may read. Neither end ever falls as the output grows.
  Range reach(int64_t output) const {
    switch (mode_) {
      case Mode::kNearest:
      case Mode::kNearestExact: return {origin(output), origin(output) + 1};
      case Mode::kLinear:
      case Mode::kCubic: {
        const int64_t left = split_place(output).left;
        return {clamped(left - 1), clamped(left + 2) + 1};
      }
      case Mode::kAdaptiveMean: return adaptive_window(output, outputs_, last_ + 1);
      default: {
        const double support = (mode_ == Mode::kAntialiasedCubic ? 2 : 1) * std::max(step_, 1.0);
        const double centre = centre_of(output);
        const auto rounded = [&](double place) {
          return std::clamp<int64_t>(std::llround(place), 0, last_ + 1);
        };
        return {rounded(centre - support), rounded(centre + support)};
      }
    }
  }

  // Calls visit(input, weight) for each term of an output. An input may come twice.
  template <class Visit>
  void for_each_tap(int64_t output, const Visit& visit) const {
    const auto add = [&](int64_t input, double weight) {
      if (weight != 0) visit(input, weight);
    };
    if (mode_ == Mode::kLinear) {
      const auto [left, share] = split_place(output);
      add(left, is_wide_ ? 1 - share : 1 - static_cast<float>(share));
      add(clamped(left + 1), share);
    } else if (mode_ == Mode::kCubic) {
      const auto [left, share] = split_place(output);
      for (int offset = -1; offset <= 2; ++offset) {
        add(clamped(left + offset), cubic_weight<double>(share - offset, kSharpCubic));
      }
    } else if (mode_ == Mode::kAntialiasedLinear || mode_ == Mode::kAntialiasedCubic) {
      add_filter(output, add);
    } else {
      const Range inputs = reach(output);
      const double weight = 1 / static_cast<double>(inputs.size());
      for (int64_t input = inputs.begin; input < inputs.end; ++input) add(input, weight);
    }
  }

 private:
  struct Place {
    int64_t left;  // The element at or before it.
    double share;  // Of the way to the next.
  };

  int64_t clamped(int64_t input) const { return std::clamp<int64_t>(input, 0, last_); }

  // How far the source moves for each element.
  template <class T>
  double step_of(double scale) const {
    constexpr double kLongest = 0x1p32;  // Keeps positions within int64.
    if (aligns_corners_)
      return outputs_ > 1 ? static_cast<T>(last_) / static_cast<T>(outputs_ - 1) : 0;
    return scale > 0 ? static_cast<T>(std::min(1 / scale, kLongest))
                     : static_cast<T>(last_ + 1) / static_cast<T>(outputs_);
  }

  template <class T>
  T centre_in(int64_t output) const {
    return static_cast<T>(step_) * (static_cast<T>(output) + T{0.5});
  }
  double centre_of(int64_t output) const {
    return is_wide_ ? centre_in<double>(output) : centre_in<float>(output);
  }

  template <class T>
  Place place_in(int64_t output) const {
    T place = aligns_corners_ ? static_cast<T>(step_) * static_cast<T>(output)
                              : centre_in<T>(output) - T{0.5};
    if (mode_ == Mode::kLinear) {
      place = last_ + 1 == outputs_ ? static_cast<T>(output) : std::max<T>(place, 0);
    }
    // No place is below -1, so this is the floor.
    const int64_t left = place < 0 ? -1 : std::min(static_cast<int64_t>(place), last_);
    return {left, std::clamp<T>(place - static_cast<T>(left), 0, 1)};
  }
  Place split_place(int64_t output) const {
    return is_wide_ ? place_in<double>(output) : place_in<float>(output);
  }

  // The filter widens as far as the source shrinks, and its weights inside add up to 1.
  template <class Add>
  void add_filter(int64_t output, const Add& add) const {
    const Range inputs = reach(output);
    const double centre = centre_of(output);
    const auto weight = [&](int64_t input) {
      const double distance =
          std::abs(static_cast<double>(input) + 0.5 - centre) / std::max(step_, 1.0);
      return mode_ == Mode::kAntialiasedCubic ? cubic_weight<double>(distance, kSmoothCubic)
                                              : std::max(1 - distance, 0.0);
    };
    double total = 0;
    for (int64_t input = inputs.begin; input < inputs.end; ++input) total += weight(input);
    for (int64_t input = inputs.begin; input < inputs.end && total != 0; ++input) {
      add(input, weight(input) / total);
    }
  }

  Mode mode_;
  bool aligns_corners_;
  bool is_wide_;
  int64_t last_;
  int64_t outputs_;
  double step_;
};

}  // namespace foothill::math
