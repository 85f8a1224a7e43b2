// What the norms and their gradients share.
#pragma once

#include <array>
#include <optional>

#include "ops/common/checks.h"
#include "ops/common/workbench.h"

namespace foothill::ops {

inline void require_epsilon(double epsilon, const char* argument) {
  if (!(epsilon >= 0)) refuse("{} is {}; it must be at least 0", argument, epsilon);
}

inline void require_floats_like(const Tensor& tensor, const Tensor& model) {
  require_dtype(tensor, kFloats);
  require_same_shape(tensor, model);
}

void require_row_shape(const Dims& row, const Tensor& input);
void require_gamma_shape(const Tensor& gamma, const Tensor& x);
void require_groups(const Tensor& self, int64_t batch, int64_t channels, int64_t area,
                    int64_t groups);

// Every norm, in one arrangement. Each of G groups has K weights. Each of its N samples has a mean
// and an rstd, which all K weights share, and each weight applies to A * B elements of a sample.
struct Norm {
  View source;    // [A, B, G, N, K]
  View gradient;  // Of the output; the same.
  View mean;      // [G, N, 1]
  View rstd;      // The same.
  View weight;    // [G, 1, K]

  // Which statistics are those of the source, and so pass gradients on.
  enum class Measures : uint8_t { kNone, kRstd, kBoth };
  Measures measures = Measures::kBoth;
  DType saved_mean_dtype = DType::kF64;  // What the forward operator rounded the mean to.
};

// A mean in two parts, since the deviation may be far smaller than its last place.
struct SplitMean {
  View rounded;
  View residual;
};

// Reduces a source [A, B, G, N, K] to an f64 temporary [G, N, 1].
View reduce_samples(Workbench& bench, Reduce::Kind kind, const View& source);
SplitMean split_mean(Workbench& bench, const View& source);

// Those that are wanted. The source's has its arrangement, and the others any shape.
struct NormGradients {
  std::optional<View> source;
  std::optional<View> weight;
  std::optional<View> bias;
};

// Of the source's, the weight's and the bias's, those that a mask of three flags asks for.
NormGradients wanted_gradients(const Dims& mask, const std::array<MaybeTensor, 3>& outputs,
                               const Tensor& source, const Dims& weight_shape);

void add_norm_gradients(Workbench& bench, const Norm& norm, const NormGradients& out);

// out = rstd * (gradient * weight - (slope * (source - mean) + offset)). The last term is what
// reaches the source through a sample's statistics.
void add_source_gradient(Workbench& bench, const Norm& norm, const View& slope, const View& offset,
                         const View& out);

}  // namespace foothill::ops
