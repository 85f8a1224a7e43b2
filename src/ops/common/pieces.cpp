#include "ops/common/pieces.h"

#include <algorithm>

namespace foothill::ops {

void add_constant_pad(PlanBuilder builder, View target, View source, const Dims& before,
                      const Scalar& value) {
  const View fill = View::of_constant(value);
  for (size_t d = 0; d < target.rank(); ++d) {
    const int64_t size = target.shape()[d];
    const int64_t begin = std::clamp<int64_t>(before[d], 0, size);
    const int64_t end = std::clamp(before[d] + source.shape()[d], begin, size);
    if (begin > 0) builder.store(sliced(target, d, 0, begin), fill);
    if (end < size) builder.store(sliced(target, d, end, size - end), fill);
    target = sliced(target, d, begin, end - begin);
    source = sliced(source, d, begin - before[d], end - begin);
  }
  builder.store(target, source);
}

}  // namespace foothill::ops
