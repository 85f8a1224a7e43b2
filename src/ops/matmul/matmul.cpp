#include "ops/matmul/planners.h"
#include "ops/matmul/product_checks.h"

namespace foothill::ops {
namespace {

Matmul checked_product(const Tensor& a, const Tensor& b, const Tensor& out, int8_t cube_math_type) {
  require_dtype(a, kFloats | kComplexTypes | kCommonIntegers);
  for (const Tensor* other : {&b, &out}) {
    kFloats.contains(a.dtype) ? require_dtype(*other, kFloats) : require_same_dtype(*other, a);
  }
  require_cube_math_type(cube_math_type);
  require_matching_depth(a, b);
  require_countable(a, out);
  return {a.dtype == b.dtype ? a.dtype : promoted_dtype(a, b)};
}

// The dimensions before those of the matrices.
Dims batch_shape(const Tensor& a, const Tensor& b) {
  const auto leading = [](const Tensor& tensor) {
    return Dims(std::span(tensor.shape().data(), std::max<size_t>(tensor.rank(), 2) - 2));
  };
  const std::optional<Dims> shape = broadcast_shapes(leading(a), leading(b));
  if (!shape) {
    refuse(
        "{} has shape {} and {} has shape {}, whose batches do not broadcast; before the last two "
        "and counted from the end, sizes must be equal or 1",
        a.name, to_string(a.shape()), b.name, to_string(b.shape()));
  }
  return *shape;
}

void repeat_for_batch(View& matrices, Dims batch) {
  batch.append({matrices.shape().data() + matrices.rank() - 2, 2});
  matrices.layout.broadcast_to(batch);
}

}  // namespace

void plan_matmul(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& out,
                 int8_t cube_math_type) {
  require_rank(a, 1, kUsualMaxRank);
  require_rank(b, 1, kUsualMaxRank);
  const Matmul product = checked_product(a, b, out, cube_math_type);
  const Dims batch = a.rank() > 2 || b.rank() > 2 ? batch_shape(a, b) : Dims{};
  Dims shape = batch;
  if (a.rank() > 1) shape.push_back(a.shape()[a.rank() - 2]);
  if (b.rank() > 1) shape.push_back(b.shape()[b.rank() - 1]);
  require_shape(out, shape, "the product's shape");
  if (out.count() == 0) return;

  Step& step = builder.add(product, out, a, b);
  if (a.rank() == 1) {
    step.inputs[0] = unsqueezed(a, 0);
    step.output = unsqueezed(step.output, batch.size());
  }
  if (b.rank() == 1) {
    step.inputs[1] = unsqueezed(b, 1);
    step.output = unsqueezed(step.output, batch.size() + 1);
  }
  if (batch.empty()) return;
  for (View& input : step.inputs) repeat_for_batch(input, batch);
}

void plan_matmul_of_ranks(PlanBuilder builder, size_t left_rank, size_t right_rank, const Tensor& a,
                          const Tensor& b, const Tensor& out, int8_t cube_math_type) {
  require_rank(a, left_rank);
  require_rank(b, right_rank);
  plan_matmul(builder, a, b, out, cube_math_type);
}

}  // namespace foothill::ops
