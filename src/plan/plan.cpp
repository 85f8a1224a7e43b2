#include "plan/plan.h"

#include <algorithm>

namespace foothill {

Access Step::access(size_t input) const {
  if (std::holds_alternative<Random>(primitive)) return Access::kWhole;
  if (std::holds_alternative<Gather>(primitive)) {
    // The index is read a second time to report a fault, so the output must not replace it.
    return input == 0 ? Access::kIndexed : Access::kWhole;
  }
  const bool scatters = std::holds_alternative<Scatter>(primitive) ||
                        std::holds_alternative<ScatterSlices>(primitive);
  return scatters && input > 0 ? Access::kWhole : Access::kAligned;
}

View Plan::temporary(DType dtype, const Dims& shape) {
  const auto slot = static_cast<uint32_t>(temporary_bytes.size());
  temporary_bytes.push_back(element_count(shape) * size_of(dtype));
  return {View::Storage::kTemporary, dtype, slot, 0, Layout::row_major(shape), {}};
}

int64_t Plan::cost() const {
  constexpr int64_t kEnough = int64_t{1} << 40;  // Keeps the sum from overflowing.
  int64_t total = 0;
  for (const Step& step : steps) {
    int64_t largest = step.output.count();
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      if (step.access(i) != Access::kIndexed) largest = std::max(largest, step.inputs[i].count());
    }
    total += std::min(largest, kEnough);
  }
  return total;
}

}  // namespace foothill
