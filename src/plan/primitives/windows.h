// Convolution, pooling, resampling, and their gradients.
#pragma once

#include <optional>

#include "math/resampling.h"
#include "plan/primitives/facts.h"

namespace foothill {

// How a window moves along depth, height and width. The shapes imply the padding at the far end.
struct Window {
  using Numbers = std::array<int32_t, 3>;
  Numbers stride{1, 1, 1};
  Numbers padding{};
  Numbers dilation{1, 1, 1};
};

// The source is [N, C, D, H, W], the weight as PyTorch lays it out, and the optional bias
// [channels].
struct Convolution {
  static constexpr const char* kName = "Convolution";
  enum Role : uint8_t { kOut, kSource, kWeight, kBias };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole};
  Window window;
  int64_t groups;
  bool transposed;

  double cost(const Step& step) const;
};

// out = the gradient of a plain convolution's weight.
struct WeightGradient {
  static constexpr const char* kName = "WeightGradient";
  enum Role : uint8_t { kOut, kSource, kGradOutput };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  Window window;
  int64_t groups;

  double cost(const Step& step) const;
};

// Reduces each window of source [N, C, D, H, W]. The positions, which are optional, are the
// row-major ones of the maxima among D, H and W.
struct Pool {
  static constexpr const char* kName = "Pool";
  enum Role : uint8_t { kOut, kSource, kPositions };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten};
  enum class Kind : uint8_t { kMax, kMean, kMeanWithPadding };
  Kind kind;
  Window::Numbers size;
  Window window;
  int64_t divisor = 0;  // Replaces a mean's count, unless it is 0.
  // The shapes alone give the windows, as for adaptive pooling.
  bool is_adaptive = false;

  double cost(const Step& step) const;
};

// Adds up windows that overlap, which is the gradient of unfolding and of average pooling. Along
// `dim` the source has windows, and its extra last dimension has their taps. Tap t of window w is
// added to out at w * stride + t * dilation - padding, if out has that position.
struct OverlapAdd {
  static constexpr const char* kName = "OverlapAdd";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  // What each window is divided by first. Pooling has no dilation.
  enum class Divisor : uint8_t { kGiven, kTapsInside, kTapsInsidePadding };
  size_t dim;
  int64_t stride;
  int64_t dilation = 1;
  int64_t padding = 0;
  Divisor divisor = Divisor::kGiven;
  int64_t given_divisor = 1;
};

// Along `dim`, each element of out is a weighted sum of a few of the source's, which are floats.
// With `is_transposed` it is the gradient of the resampling from out's size to the source's.
struct Resample {
  static constexpr const char* kName = "Resample";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kWhole};
  size_t dim;
  math::Resampling resampling;
  bool is_transposed;

  double cost(const Step& step) const;
};

struct GridSampling {
  enum class Interpolation : uint8_t { kLinear, kNearest, kCubic };
  enum class Padding : uint8_t { kZeros, kBorder, kReflection };
  Interpolation interpolation;
  Padding padding;
  bool aligns_corners;
};

// out [N, C, Z, Y, X] = source [N, C, D, H, W] at the points of grid [N, Z, Y, X, 2 or 3]. If the
// points have two coordinates, D is 1.
struct GridSample {
  static constexpr const char* kName = "GridSample";
  enum Role : uint8_t { kOut, kSource, kGrid };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  GridSampling sampling;

  double cost(const Step& step) const;
};

// out = the gradient of GridSample's grid if the source is given, and else that of its source.
struct GridSampleGradient {
  static constexpr const char* kName = "GridSampleGradient";
  enum Role : uint8_t { kOut, kGradOutput, kGrid, kSource };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole};
  GridSampling sampling;

  double cost(const Step& step) const;
};

}  // namespace foothill
