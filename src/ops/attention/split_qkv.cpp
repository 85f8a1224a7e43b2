// Splits a fused projection into the heads of queries, keys and values.
#include <cmath>

#include "math/formula_list.h"
#include "ops/attention/planners.h"
#include "ops/common/modes.h"

namespace foothill::ops {

void plan_split_qkv(PlanBuilder builder, const Tensor& qkv, const Tensor& bias, int64_t heads,
                    const Tensor& query, const Tensor& key, const Tensor& value) {
  require_rank(qkv, 3);
  const int64_t features = qkv.shape()[2];
  require_between("numHeads", heads, 1, kMaxSpanBytes);
  if (features % (3 * heads) != 0) {
    refuse("qkv has shape {}; its last size must be a multiple of 3 times numHeads, {}",
           to_string(qkv.shape()), heads);
  }
  require_same_dtype(bias, qkv);
  require_shape(bias, {features}, "qkv's last size");
  const int64_t head_size = features / 3 / heads;
  builder = builder.in(computed(qkv.dtype));
  int64_t start = 0;
  for (const Tensor* out : {&query, &key, &value}) {
    require_same_dtype(*out, qkv);
    require_shape(*out, {qkv.shape()[0], heads, qkv.shape()[1], head_size}, "[B, N, S, D]");
    const auto by_heads = [&](const View& all) {
      const View part = sliced(broadcast(all, qkv.shape()), 2, start, features / 3);
      return transposed(split(part, 2, heads, head_size), 1, 2);
    };
    builder.fuse([&](Fusion& fusion) {
      auto sum =
          fusion.map(Formula::kAdd, {fusion.load(by_heads(qkv)), fusion.load(by_heads(bias))});
      if (out == &query) {
        const View scale = builder.constant(1 / std::sqrt(static_cast<double>(head_size)));
        sum = fusion.map(Formula::kMul, {sum, fusion.load(scale)});
      }
      fusion.store(*out, sum);
    });
    start += features / 3;
  }
}

}  // namespace foothill::ops
