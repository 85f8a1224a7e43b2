// Arguments that choose what an operator does.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// For a mode that some NPU has. The checker's summary lists it among what Foothill lacks.
template <class Given>
[[noreturn]] void refuse_mode(const char* argument, const Given& given, std::string_view accepted) {
  fail({Misuse::Kind::kMissingMode, argument}, ACLNN_ERR_PARAM_INVALID,
       "{} is {}; Foothill lacks that mode, so it must be {}", argument, given, accepted);
}

// A mode that is not given is the accepted one.
inline void require_mode(const char* argument, std::optional<std::string_view> given,
                         std::string_view accepted) {
  if (!given || given == accepted) return;
  refuse_mode(argument, fmt::format(R"("{:.32}")", *given), fmt::format(R"("{}")", accepted));
}

inline void require_between(const char* argument, int64_t given, int64_t lowest, int64_t highest) {
  if (given < lowest || given > highest) {
    refuse("{} is {}; it must be in [{}, {}]", argument, given, lowest, highest);
  }
}

// For an output that a mode has no use for.
inline void add_zeros(PlanBuilder builder, const View& out) {
  builder.store(out, filled(0, {}, out.dtype));
}

// For an output that an NPU is not known to write, but that torch-npu hands to autograd.
inline void add_nans(PlanBuilder builder, const View& out) {
  builder.store(out, builder.in(out.dtype).constant(std::numeric_limits<double>::quiet_NaN()));
}

}  // namespace foothill::ops
