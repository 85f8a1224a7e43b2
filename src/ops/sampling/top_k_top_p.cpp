// Top-k and top-p (nucleus) filtering, and sampling from what they keep.
#include "ops/sampling/planners.h"

namespace foothill::ops {
namespace {

void require_logits(const Tensor& logits) {
  require_rank(logits, 2);
  if (logits.shape()[1] > UINT32_MAX) {
    refuse("logits has shape {}; a row must have fewer than 2^32 tokens",
           to_string(logits.shape()));
  }
}

void require_one_for_each_row(const Tensor& tensor, const Tensor& logits) {
  require_shape(tensor, {logits.shape()[0]}, "one element for each row of logits");
}

}  // namespace

void plan_apply_top_k_top_p(PlanBuilder builder, const Tensor& logits, const MaybeTensor& p,
                            const MaybeTensor& k, const Tensor& out) {
  require_logits(logits);
  require_like(out, logits);
  if (p) require_same_dtype(*p, logits);
  if (p) require_one_for_each_row(*p, logits);
  if (k) require_one_for_each_row(*k, logits);
  builder.add(TopKTopP{}, out, logits).set(TopKTopP::kK, k).set(TopKTopP::kP, p);
}

}  // namespace foothill::ops
