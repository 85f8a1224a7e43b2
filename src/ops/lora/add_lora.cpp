// Each token goes through the two matrices of its own adapter: down to the rank, and up again.
#include "ops/common/indices.h"
#include "ops/common/token_indices.h"
#include "ops/lora/planners.h"

namespace foothill::ops {
namespace {

// The inputs are y, x, the adapters' numbers, and then each weight [adapters, outputs, inputs].
void add_adapted(PlanBuilder builder, const View& out, PlanBuilder::Views inputs, double scale) {
  const View& adapters = inputs[2];
  const View valid = builder.in(DType::kI64).map(Formula::kClampMin, {adapters}, {/*lowest=*/0});
  View product = unsqueezed(inputs[1], 1);
  for (const View& weights : inputs.subspan(3)) {
    const View own =
        builder.add_temporary(GatherSlices{0}, weights.dtype,
                              with_sizes_at(weights.shape(), 0, valid.shape()), weights, valid);
    // An NPU rounds each product to 16 bits.
    product = builder.cast(builder.matmul(product, matrices_transposed(own)), out.dtype);
  }
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value y = fusion.load(inputs[0]);
    const Fusion::Value sum =
        fusion.map(Formula::kAddScaled, {y, fusion.load(selected(product, 1, 0))}, {scale});
    const Fusion::Value has_none = fusion.map(
        Formula::kLt, {fusion.load(unsqueezed(adapters, 1)), fusion.load(builder.constant(0))});
    fusion.store(out, fusion.map(Formula::kWhere, {has_none, y, sum}));
  });
}

}  // namespace

void plan_add_lora(PlanBuilder builder, const Tensor& y, const Tensor& x, const Tensor& up,
                   const Tensor& indices, const MaybeTensor& down, int64_t layer, double scale,
                   int64_t first_column, int64_t columns, const Tensor& out) {
  require_rank(y, 2);
  require_rank(x, 2);
  require_rank(up, 4);
  require_same_dtype(x, y);
  require_same_dtype(up, y);
  require_like(out, y);
  const int64_t tokens = y.shape()[0];
  const Dims& sizes = up.shape();
  require_shape(indices, {tokens}, "an adapter for each row of yRef");
  require_shape(x, {tokens, down ? x.shape()[1] : sizes[3]}, "yRef's rows and the weights' inputs");
  if (down) {
    require_same_dtype(*down, y);
    require_shape(*down, {sizes[0], sizes[1], sizes[3], x.shape()[1]},
                  "weightB's adapters, layers and rank, and x's columns");
  }
  if (layer < 0 || layer >= sizes[1]) {
    refuse("layerIdx is {}; it must be in [0, {}), weightB's layers", layer, sizes[1]);
  }
  if (columns != sizes[2]) {
    refuse("ySliceSize is {}; it must be weightB's third size, {}", columns, sizes[2]);
  }
  if (first_column < 0 || first_column > y.shape()[1] - columns) {
    refuse("yOffset is {}; the {} columns from there on must lie within yRef's {}", first_column,
           columns, y.shape()[1]);
  }

  add_range_check(builder, indices, {sizes[0]}, NegativeIndex::kIsPadding);
  const View changed = sliced(y, 1, first_column, columns);
  std::vector<PlanBuilder::Items> inputs{{changed, 0}, {x, 0}, {indices, 0}};
  if (down) inputs.push_back({selected(*down, 1, layer), {}});
  inputs.push_back({selected(up, 1, layer), {}});
  if (sizes[0] > 0) {
    builder.for_each_range(
        {{changed, 0}}, inputs,
        [scale](PlanBuilder range, PlanBuilder::Views outs, PlanBuilder::Views ins) {
          add_adapted(range, outs[0], ins, scale);
        });
  }
  builder.store(out, read_back(y));
}

}  // namespace foothill::ops
