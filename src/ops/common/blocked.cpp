#include "ops/common/blocked.h"

#include "acl/acl_base.h"

#include "ops/common/checks.h"

namespace foothill::ops {

Blocked::Blocked(PlanBuilder builder, const Blocking& blocking, const View& storage)
    : sizes_(blocking.sizes),
      padded_(builder.empty(storage.dtype, blocking.padded)),
      in_storage_(as_bits(storage)) {
  const size_t dim = blocking.blocked_dim;
  const View blocks = split(padded_, dim, blocking.padded[dim] / blocking.block, blocking.block);
  in_temporary_ = as_bits(permuted(blocks, blocking.order));
  in_storage_.layout = Layout::row_major(in_temporary_.shape());
}

View Blocked::elements(const Dims& shape) const {
  View view = padded_;
  view.layout.shape = sizes_;
  if (view.count() == 0) view.layout = Layout::row_major(shape);
  return reshaped(view, shape).value();
}

void Blocked::load(PlanBuilder builder) const { builder.store(in_temporary_, in_storage_); }

void Blocked::clear_padding(PlanBuilder builder) const {
  for (size_t d = 0; d < sizes_.size(); ++d) {
    const View rest = as_bits(sliced(padded_, d, sizes_[d], padded_.shape()[d] - sizes_[d]));
    builder.store(rest, filled(0, {}, rest.dtype));
  }
}

Step Blocked::store() const {
  Step step(Copy{}, in_storage_);
  step.set(Copy::kSource, in_temporary_);
  return step;
}

bool is_plain_format(int format) {
  switch (format) {
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NC:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NCDHW:
    case ACL_FORMAT_NDHWC: return true;
    default: return false;
  }
}

View as_bits(View view) {
  for (const DType bits : {DType::kU8, DType::kU16, DType::kU32, DType::kU64}) {
    if (size_of(bits) == size_of(view.dtype)) view.dtype = bits;
  }
  return view;
}

bool writes_temporary(const Plan& plan, uint32_t slot) {
  for (const Step& step : plan.steps) {
    for (size_t i = 0; i < step.output_count(); ++i) {
      const View& out = step.output_at(i);
      if (out.storage == View::Storage::kTemporary && out.slot == slot) return true;
    }
  }
  return false;
}

}  // namespace foothill::ops
