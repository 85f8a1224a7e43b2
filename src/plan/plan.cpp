#include "plan/plan.h"

#include <algorithm>

namespace foothill {

const char* name(const Primitive& primitive) {
  return std::visit([](const auto& kind) { return kind.kName; }, primitive);
}

Access Step::access(size_t input) const {
  return std::visit(
      [input]<class Kind>(const Kind&) {
        if constexpr (requires { Kind::access; }) return Kind::access(input);
        return Access::kWhole;
      },
      primitive);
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
