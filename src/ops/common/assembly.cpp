#include "ops/common/assembly.h"

#include <algorithm>
#include <utility>

namespace foothill::ops {

View in_shape(Plan& plan, const View& view, const Dims& shape) {
  if (const std::optional<View> same = reshaped(view, shape)) return *same;
  View copy = plan.temporary(view.dtype, view.shape());
  plan.add(Copy{}, copy, view);
  copy.layout = Layout::row_major(shape);
  return copy;
}

void write_in_shape(Plan& plan, const View& out, const Dims& shape,
                    FunctionRef<void(const View&)> write) {
  if (const std::optional<View> same = reshaped(out, shape)) return write(*same);
  View result = plan.temporary(out.dtype, shape);
  write(result);
  result.layout = Layout::row_major(out.shape());
  plan.add(Copy{}, out, result);
}

View add_literal(Plan& plan, std::vector<int64_t> values) {
  View vector = plan.temporary(DType::kI64, {std::ssize(values)});
  plan.add(Literal{std::make_shared<const std::vector<int64_t>>(std::move(values))}, vector);
  return vector;
}

void add_constant_pad(Plan& plan, View target, View source, const Dims& before,
                      const Scalar& value) {
  const auto fill = [&](const View& part) {
    add_copy(plan, part, View::of_constant(value, part.shape()));
  };
  for (size_t d = 0; d < target.rank(); ++d) {
    const int64_t size = target.shape()[d];
    const int64_t begin = std::clamp<int64_t>(before[d], 0, size);
    const int64_t end = std::clamp(before[d] + source.shape()[d], begin, size);
    if (begin > 0) fill(sliced(target, d, 0, begin));
    if (end < size) fill(sliced(target, d, end, size - end));
    target = sliced(target, d, begin, end - begin);
    source = sliced(source, d, begin - before[d], end - begin);
  }
  add_copy(plan, target, source);
}

}  // namespace foothill::ops
