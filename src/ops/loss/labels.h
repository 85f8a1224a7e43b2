// Targets that are class indices.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// All have self's shape without its classes.
struct Labels {
  View ignored;
  View classes;  // 0 where ignored.
  View weights;  // Of those classes.
};

// A target that is out of range faults in the step that gathers the weights.
Labels add_labels(PlanBuilder builder, const Tensor& self, const Tensor& target,
                  const Tensor& weight, int64_t ignore_index);

}  // namespace foothill::ops
