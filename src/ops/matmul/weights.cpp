#include "base/arithmetic.h"
#include "math/formula_list.h"
#include "ops/common/int4_words.h"
#include "ops/matmul/planners.h"
#include "ops/matmul/product_checks.h"

namespace foothill::ops {
namespace {

using Packing = QuantizedMatmul::Packing;

constexpr int kGroupUnit = 32;

// Makes a view of the weight one of its bytes.
Packing to_bytes(View& view, const Tensor& weight) {
  if (weight.dtype == DType::kI8 || weight.count() == 0) {
    view.dtype = DType::kI8;
    return Packing::kBytes;
  }
  Layout& layout = view.layout;
  const size_t along = layout.strides[0] == 1 ? 0 : 1;
  if (layout.strides[along] != 1 || layout.shape[along] % 2 != 0 ||
      layout.strides[1 - along] % 2 != 0 || view.offset % 2 != 0) {
    refuse(
        "{} is int4 with shape {}, strides {} and offset {}, which splits bytes; one dimension "
        "must have stride 1 and an even size, and the other stride and the offset must be even",
        weight.name, to_string(layout.shape), to_string(layout.strides), view.offset);
  }
  view.dtype = DType::kU8;
  view.offset /= 2;
  layout.shape[along] /= 2;
  layout.strides[1 - along] /= 2;
  return along == 0 ? Packing::kNibblesAlongK : Packing::kNibblesAlongN;
}

void require_row(const Tensor& tensor, int64_t columns, const char* others) {
  if (tensor.shape() != Dims{columns} && tensor.shape() != Dims{1, columns}) {
    refuse("{0} has shape {1}; it must be [{2}] or [1, {2}]{3}", tensor.name,
           to_string(tensor.shape()), columns, others);
  }
}

void check_scale(const Tensor& scale, const Tensor& weight, int group_size) {
  const int64_t columns = weight.shape()[1];
  if (group_size > 0) {
    require_shape(scale, {ceil_div(weight.shape()[0], group_size), columns},
                  "a row for each group");
  } else if (scale.count() != 1 || scale.rank() > 2) {
    require_row(scale, columns, ", or have one element, when antiquantGroupSize is 0");
  }
}

}  // namespace

void plan_weight_quant_matmul(PlanBuilder builder, const Tensor& x, const Tensor& given_weight,
                              const Tensor& scale, const MaybeTensor& offset,
                              const MaybeTensor& bias, int group_size, const Tensor& out) {
  require_same_dtype(scale, x);
  require_same_dtype(out, x);
  require_rank(x, 2);
  require_rank(given_weight, 2);
  require_rank(out, 2);
  std::optional<Int4Matrices> words;
  if (given_weight.dtype == DType::kI32) words.emplace(given_weight, x.shape()[1], out.shape()[1]);
  const Tensor weight = words ? words->described() : given_weight;
  require_matching_depth(x, weight);
  const int64_t depth = weight.shape()[0];
  const int64_t columns = weight.shape()[1];
  require_shape(out, {x.shape()[0], columns}, "the product's shape");
  require_countable(x, out);
  if (group_size < 0 || group_size % kGroupUnit != 0) {
    refuse("antiquantGroupSize is {}; it must be 0 or a positive multiple of {}", group_size,
           kGroupUnit);
  }
  check_scale(scale, weight, group_size);
  if (offset) {
    require_same_dtype(*offset, x);
    require_same_shape(*offset, scale);
  }
  if (bias) {
    require_dtype(*bias, {x.dtype, DType::kF32});
    require_row(*bias, columns, "");
  }

  const View product = bias ? builder.empty(DType::kF32, out.shape()) : View(out);
  View bytes = words ? words->bytes(builder) : View(weight);
  const QuantizedMatmul matmul{words ? words->packing() : to_bytes(bytes, weight),
                               group_size > 0 ? group_size : std::max<int64_t>(depth, 1)};
  Step& step = builder.add(matmul, product, x, bytes, scale);
  step.set(QuantizedMatmul::kOffset, offset);
  for (size_t i = 2; group_size == 0 && i < step.inputs.size(); ++i) {
    step.inputs[i].layout.broadcast_to({1, columns});
  }
  if (bias)
    builder.add(Map{Formula::kAdd, DType::kF32}, out, product, broadcast(*bias, out.shape()));
}

void plan_trans_matmul_weight(PlanBuilder /*builder*/, const Tensor& weight) {
  require_rank(weight, 2, kUsualMaxRank);
}

}  // namespace foothill::ops
