#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "base/arithmetic.h"
#include "descriptors/tables.h"
#include "math/formula_list.h"
#include "ops/common/operator.h"
#include "ops/matmul/product_checks.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

using Packing = QuantizedMatmul::Packing;

constexpr int kGroupUnit = 32;
constexpr DTypeSet kPreparedTypes = kFloatsUpTo32 | DTypeSet{DType::kI8};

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

void require_absent(const MaybeTensor& tensor) {
  if (tensor)
    refuse("{} is given, but a quantised output is not supported; pass null", tensor->name);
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

void weight_quant_matmul(Plan& plan, const Tensor& x, const Tensor& weight, const Tensor& scale,
                         const MaybeTensor& offset, const MaybeTensor& quant_scale,
                         const MaybeTensor& quant_offset, const MaybeTensor& bias, int group_size,
                         const Tensor& out) {
  require_absent(quant_scale);
  require_absent(quant_offset);
  require_dtype(x, kFloatsUpTo32);
  require_dtype(weight, {DType::kI8, DType::kI4});
  require_same_dtype(scale, x);
  require_same_dtype(out, x);
  require_rank(x, 2);
  require_rank(weight, 2);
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

  const View product = bias ? plan.temporary(DType::kF32, out.shape()) : View(out);
  Step& step = plan.add(QuantizedMatmul{}, product, x, weight, scale);
  if (offset) step.inputs.push_back(*offset);
  step.primitive = QuantizedMatmul{to_bytes(step.inputs[1], weight),
                                   group_size > 0 ? group_size : std::max<int64_t>(depth, 1)};
  for (size_t i = 2; group_size == 0 && i < step.inputs.size(); ++i) {
    step.inputs[i].layout.broadcast_to({1, columns});
  }
  if (bias) plan.add(Map{Formula::kAdd, DType::kF32}, out, product, broadcast(*bias, out.shape()));
}

void leave_weight(Plan& /*plan*/, const Tensor& weight) {
  require_dtype(weight, kPreparedTypes);
  require_rank(weight, 2, kUsualMaxRank);
}

uint64_t weight_bytes(const Dims& shape, DType dtype) {
  if (!kPreparedTypes.contains(dtype)) {
    refuse("dataType is {}; it must be {}", name(dtype), to_string(kPreparedTypes));
  }
  int64_t bytes = size_of(dtype);
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes) || bytes > kMaxSpanBytes) {
      refuse("tensorShape is {}; no size may be negative, and the limit is {} bytes",
             to_string(shape), kMaxSpanBytes);
    }
  }
  return bytes;
}

}  // namespace

aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(
    const aclTensor* x, const aclTensor* weight, const aclTensor* antiquantScale,
    const aclTensor* antiquantOffsetOptional, const aclTensor* quantScaleOptional,
    const aclTensor* quantOffsetOptional, const aclTensor* biasOptional, int antiquantGroupSize,
    aclTensor* yOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnWeightQuantBatchMatmulV2", weight_quant_matmul, {workspaceSize, executor},
                 In{"x", x}, In{"weight", weight}, In{"antiquantScale", antiquantScale},
                 Optional{In{"antiquantOffsetOptional", antiquantOffsetOptional}},
                 Optional{In{"quantScaleOptional", quantScaleOptional}},
                 Optional{In{"quantOffsetOptional", quantOffsetOptional}},
                 Optional{In{"biasOptional", biasOptional}}, antiquantGroupSize, Out{"yOut", yOut});
}
FOOTHILL_PHASE_TWO(aclnnWeightQuantBatchMatmulV2)

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* mmWeightRef, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnTransMatmulWeight", leave_weight, {workspaceSize, executor},
                 InOut{"mmWeightRef", mmWeightRef});
}
FOOTHILL_PHASE_TWO(aclnnTransMatmulWeight)

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                             uint64_t* weightTensorSize) {
  return guarded("aclnnCalculateMatmulWeightSizeV2", [&] {
    uint64_t& size = required("weightTensorSize", weightTensorSize, ACLNN_ERR_PARAM_NULLPTR);
    const auto& shape = find(int_arrays, "tensorShape", tensorShape);
    if (shape.size() < 2 || shape.size() > kUsualMaxRank) {
      refuse("tensorShape has {} sizes; it must have 2 to {}", shape.size(), kUsualMaxRank);
    }
    size = weight_bytes(Dims(std::span<const int64_t>(shape)),
                        Call::resolve(DTypeIn{"dataType", dataType}));
  });
}
