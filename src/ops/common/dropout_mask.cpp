#include "ops/common/dropout_mask.h"

#include <algorithm>
#include <cstdlib>

#include "math/formula_list.h"
#include "plan/views.h"

namespace foothill::ops {

void add_masking(Plan& plan, const View& out, const View& source, const View& mask, int64_t first,
                 double keep_probability) {
  const DType dtype =
      category(source.dtype) < Category::kFloat ? DType::kF64 : computed(source.dtype);
  const auto number = [dtype](double value) { return Scalar::of(value).to(dtype); };
  for (int64_t done = 0; done < out.count();) {
    const auto [bit, byte] = std::div(first + done, mask.count());
    const int64_t length = std::min(mask.count() - byte, out.count() - done);
    plan.add(
        Map{Formula::kKeepIfBit, dtype, {number(0.5 / (1 << bit)), number(1 / keep_probability)}},
        sliced(out, 0, done, length), sliced(source, 0, done, length),
        sliced(mask, 0, byte, length));
    done += length;
  }
}

}  // namespace foothill::ops
