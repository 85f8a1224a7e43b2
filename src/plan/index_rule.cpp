#include "plan/index_rule.h"

#include <algorithm>

namespace foothill {

IndexRule index_rule(const Step& step) {
  const Dims& shape = step.inputs[kIndexInput].shape();
  IndexRule rule{shape.size(), {}, 1, {}};
  std::copy(shape.begin(), shape.end(), rule.shape.begin());
  if (const auto* scatter = std::get_if<Scatter>(&step.primitive)) {
    rule.limits[0] = step.output.shape()[scatter->dim];
  } else if (std::holds_alternative<Gather>(step.primitive)) {
    rule.limits[0] = step.inputs[0].count();
  } else if (const auto* gather = std::get_if<GatherSlices>(&step.primitive)) {
    rule.limits[0] = step.inputs[0].shape()[gather->dim];
  } else {
    if (std::get<ScatterSlices>(step.primitive).single_indices) --rule.rank;
    rule.tuple_size = shape.back();
    std::copy_n(step.inputs[0].shape().begin(), rule.tuple_size, rule.limits.begin());
  }
  return rule;
}

}  // namespace foothill
