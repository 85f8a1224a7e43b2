#include "plan/index_fault.h"

#include <fmt/format.h>

namespace foothill {

int64_t index_limit(const Step& step, int64_t position) {
  if (const auto* scatter = std::get_if<Scatter>(&step.primitive)) {
    return step.output.shape()[scatter->dim];
  }
  if (std::holds_alternative<ScatterSlices>(step.primitive)) {
    return step.output.shape()[position % step.inputs[kIndexInput].shape().back()];
  }
  return step.inputs[0].count();
}

Error index_fault(const Step& step, BadIndex bad) {
  const Dims coordinates = coordinates_of(bad.position, step.inputs[kIndexInput].shape());
  return {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
          fmt::format("the index at position {} is {}, outside the valid range [0, {})",
                      to_string(coordinates), bad.value, index_limit(step, bad.position))};
}

}  // namespace foothill
