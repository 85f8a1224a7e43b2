// What the norms and their gradients share.
#pragma once

#include <array>
#include <optional>

#include "ops/common/checks.h"
#include "ops/common/plan_builder.h"

namespace foothill::ops {

inline void require_epsilon(double epsilon, const char* argument) {
  if (!(epsilon >= 0)) refuse("{} is {}; it must be at least 0", argument, epsilon);
}

// A weight, a statistic or an output has the dtype of `source`, or is f32 if that has 16 bits.
inline void require_companion_dtype(const Tensor& tensor, const Tensor& source) {
  require_dtype(tensor, {source.dtype, computed(source.dtype)});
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
  View gradient;  // The output's gradient, in the same shape.
  View mean;      // [G, N, 1]
  View rstd;      // [G, N, 1]
  View weight;    // [G, 1, K]

  // Which statistics were computed from the source. Gradients flow only through those.
  enum class Statistics : uint8_t { kNone, kRstd, kBoth };
  Statistics statistics = Statistics::kBoth;
  DType saved_mean_dtype = DType::kF64;  // What the forward operator rounded the mean to.
};

// A mean as the sum of two numbers, since the standard deviation may be far below its last digit.
struct SplitMean {
  View rounded;
  View residual;
};

// Reduces a source [A, B, G, N, K] to an f64 temporary [G, N, 1].
View reduce_samples(PlanBuilder& builder, Reduce::Kind kind, const View& source);
SplitMean split_mean(PlanBuilder& builder, const View& source);

// The gradients to compute. The source's is [A, B, G, N, K], and the others have any shape.
struct NormGradients {
  std::optional<View> source;
  std::optional<View> weight;
  std::optional<View> bias;
};

// The outputs that `mask` selects among the gradients of the source, the weight and the bias.
NormGradients wanted_gradients(const Dims& mask, const std::array<MaybeTensor, 3>& outputs,
                               const Tensor& source, const Dims& weight_shape);

void add_norm_gradients(PlanBuilder& builder, const Norm& norm, const NormGradients& out);

// out = rstd * (gradient * weight - (slope * (source - mean) + offset)). The last term is what
// reaches the source through a sample's statistics.
void add_source_gradient(PlanBuilder& builder, const Norm& norm, const View& slope,
                         const View& offset, const View& out);

}  // namespace foothill::ops
