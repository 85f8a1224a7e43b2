// What the norms and their gradients share.
#pragma once

#include <array>
#include <optional>

#include "ops/common/checks.h"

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

// Every norm, in NormGradient's arrangement.
struct Norm {
  View source;    // [N, C, A, B]
  View gradient;  // The output's, in the same shape.
  View mean;      // [N, G]
  View rstd;      // [N, G]
  View weight;    // [C]
  NormGradient::Statistics statistics;
};

// The gradients to compute. The source's is [N, C, A, B], and the others have any shape.
struct NormGradients {
  std::optional<View> source;
  std::optional<View> weight;
  std::optional<View> bias;
};

// The outputs that `mask` selects among the gradients of the source, the weight and the bias.
NormGradients wanted_gradients(const Dims& mask, const std::array<MaybeTensor, 3>& outputs,
                               const Tensor& source, const Dims& weight_shape);

void add_norm_gradients(PlanBuilder builder, const Norm& norm, const NormGradients& out);

}  // namespace foothill::ops
