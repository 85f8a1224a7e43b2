// Checks that the mixture-of-experts operators share.
#pragma once

#include <limits>

#include "ops/common/checks.h"

namespace foothill::ops::experts {

inline void require_between(const char* argument, int64_t value, int64_t lowest, int64_t highest) {
  if (value < lowest || value > highest) {
    refuse("{} is {}; it must be from {} to {}", argument, value, lowest, highest);
  }
}

// For a value that selects a mode which Foothill lacks.
[[noreturn]] inline void refuse_mode(const char* argument, int64_t value, const char* accepted) {
  fail({Misuse::Kind::kMissingMode, argument}, ACLNN_ERR_PARAM_INVALID,
       "{} is {}; Foothill lacks that mode, so it must be {}", argument, value, accepted);
}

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

inline void add_zeros(PlanBuilder builder, const View& out) {
  builder.store(out, filled(0, {}, out.dtype));
}

// The output if the call asks for it. torch-npu also passes outputs that its flags turn off, and
// those get zeros, whatever their shape.
inline MaybeTensor if_wanted(PlanBuilder builder, const MaybeTensor& out, bool is_wanted) {
  if (out && !is_wanted) add_zeros(builder, *out);
  return is_wanted ? out : std::nullopt;
}

}  // namespace foothill::ops::experts
