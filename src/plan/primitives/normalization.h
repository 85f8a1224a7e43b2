// The norms and softmax, their statistics and their gradients.
#pragma once

#include "math/norm.h"
#include "plan/primitives/facts.h"

namespace foothill {

// Reduces each slice along `dim` to a factor, and scales the slice by it.
struct ScaleSlices {
  static constexpr const char* kName = "ScaleSlices";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kAligned};
  size_t dim;
  math::NormLimit limit;
};

// A row is the last `row_rank` dimensions; each is reduced, and then mapped while it is in cache.
// The weight and the bias have the output's shape. They and the rows' statistics are optional.
struct Normalize {
  static constexpr const char* kName = "Normalize";
  enum Role : uint8_t { kOut, kSource, kWeight, kBias, kMean, kRstd };
  static constexpr std::array kAccess{kWritten, kAligned, kWhole, kWhole, kWritten, kWritten};
  enum class Kind : uint8_t { kSoftmax, kLogSoftmax, kRootMeanSquare, kStandard };
  Kind kind;
  size_t row_rank = 1;
  double epsilon = 0;
};

// The mean and the biased variance of each channel of source [1, C, A, B]. The outputs are f64 [C].
// The deviation may be far below the mean's last digit, so the mean is rounded to the type that the
// source is computed in, and the residual is what it then lacks.
struct Moments {
  static constexpr const char* kName = "Moments";
  enum Role : uint8_t { kMean, kSource, kResidual, kVariance };
  static constexpr std::array kAccess{kWritten, kWhole, kWritten, kWritten};
};

// The gradients of (source - mean) * rstd * weight + bias. The source and both of its gradients are
// [N, C, A, B], and the last of them is optional. The mean and rstd are [N, G], for G groups of
// neighbouring channels; they and the weight [C] are of the type that the source is computed in.
// The output is f64 [2, C]: the weight's gradient, and the bias's.
struct NormGradient {
  static constexpr const char* kName = "NormGradient";
  enum Role : uint8_t { kGradParameters, kSource, kGradOutput, kMean, kRstd, kWeight, kGradSource };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole, kWhole, kWhole, kWritten};
  // Which statistics were computed from the source. Gradients flow only through those.
  enum class Statistics : uint8_t { kNone, kRstd, kBoth };
  Statistics statistics;
  // A mean within this relative distance of the source's is taken for its rounding.
  double mean_roundoff;
};

}  // namespace foothill
