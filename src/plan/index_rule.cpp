#include "plan/index_rule.h"

#include <algorithm>

namespace foothill {

IndexRule index_rule(const Step& step) {
  const Dims& shape = step.inputs[kIndexInput].shape();
  IndexRule rule{shape.size(), {}, 1, {}};
  std::copy(shape.begin(), shape.end(), rule.shape.begin());
  if (const auto* scatter = std::get_if<Scatter>(&step.primitive)) {
    rule.limits[0] = step.output.shape()[scatter->dim];
  } else if (std::holds_alternative<ScatterSlices>(step.primitive)) {
    rule.tuple_size = shape.back();
    std::copy_n(step.output.shape().begin(), rule.tuple_size, rule.limits.begin());
  } else {
    rule.limits[0] = step.inputs[0].count();
  }
  return rule;
}

}  // namespace foothill
