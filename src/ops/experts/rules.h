// Checks that the mixture-of-experts operators share.
#pragma once

#include <limits>

#include "ops/common/modes.h"

namespace foothill::ops::experts {

// `mode` completes the sentence: "with quantMode 1".
inline void require_absent(const MaybeTensor& tensor, const char* mode) {
  if (tensor) refuse("{} is given; {} it must be null", tensor->name, mode);
}

inline const Tensor& required(const MaybeTensor& tensor, const char* argument, const char* mode) {
  if (!tensor) refuse("{} is null; {} it is required", argument, mode);
  return *tensor;
}

// Rows are numbered in int32.
inline void require_int32_count(int64_t count, const char* argument) {
  if (count > std::numeric_limits<int32_t>::max()) {
    refuse("{} asks for {} rows; there must be fewer than 2^31", argument, count);
  }
}

// The output if the call asks for it. torch-npu also passes outputs that its flags turn off, and
// those get zeros, whatever their shape.
inline MaybeTensor if_wanted(PlanBuilder builder, const MaybeTensor& out, bool is_wanted) {
  if (out && !is_wanted) add_zeros(builder, *out);
  return is_wanted ? out : std::nullopt;
}

}  // namespace foothill::ops::experts
