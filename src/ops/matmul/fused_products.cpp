// Matrix products that transpose their operands, or that finish with an elementwise operation.
#include <algorithm>
#include <array>

#include "math/formula_list.h"
#include "ops/matmul/planners.h"
#include "ops/matmul/product_checks.h"

namespace foothill::ops {
namespace {

using enum Formula;

Tensor in_order(const Tensor& tensor, const Dims& order, const char* argument) {
  require_rank(tensor, 3);
  if (!std::ranges::is_permutation(order, std::array<int64_t, 3>{0, 1, 2})) {
    refuse("{} is {}; it must hold 0, 1 and 2 in some order", argument, to_string(order));
  }
  return with_view(tensor, permuted(tensor, order));
}

// What FusedMatmul does with the product.
struct Epilogue {
  std::string_view name;
  std::optional<Formula> formula = {};
  bool takes_x3 = false;
  bool widens = false;
};

const Epilogue& epilogue_named(std::string_view name) {
  static constexpr std::array<Epilogue, 7> kEpilogues{{{""},
                                                       {"16cast32", {}, false, true},
                                                       {"add", kAdd, true},
                                                       {"mul", kMul, true},
                                                       {"relu", kRelu},
                                                       {"gelu_erf", kGelu},
                                                       {"gelu_tanh", kTanhGelu}}};
  const auto* found = std::ranges::find(kEpilogues, name, &Epilogue::name);
  if (found == kEpilogues.end()) {
    refuse(R"(fusedOpType is "{}"; it must be empty, or 16cast32, add, mul, relu, gelu_erf or )"
           "gelu_tanh",
           name);
  }
  return *found;
}

// With the batch that the two broadcast to.
Dims product_shape(const Tensor& a, const Tensor& b) {
  require_rank(a, 2, kUsualMaxRank);
  require_rank(b, 2, kUsualMaxRank);
  require_matching_depth(a, b);
  std::optional<Dims> shape = broadcast_shapes(a.layout.dimensions(0, a.rank() - 2).shape,
                                               b.layout.dimensions(0, b.rank() - 2).shape);
  if (!shape) {
    refuse("{} has shape {} and {} has shape {}; the sizes before their last two must broadcast",
           a.name, to_string(a.shape()), b.name, to_string(b.shape()));
  }
  shape->push_back(a.shape()[a.rank() - 2]);
  shape->push_back(b.shape().back());
  return *shape;
}

View with_batch_of(const View& matrices, Dims shape) {
  std::copy_n(matrices.shape().end() - 2, 2, shape.end() - 2);
  return broadcast(matrices, shape);
}

}  // namespace

void plan_transpose_batch_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                                 const Dims& order1, const Dims& order2, const Dims& out_order,
                                 int8_t cube_math_type, int64_t parts, const Tensor& out) {
  require_same_dtype(x2, x1);
  require_same_dtype(out, x1);
  const Tensor a = in_order(x1, order1, "permX1");
  const Tensor b = in_order(x2, order2, "permX2");
  if (out_order != Dims{1, 0, 2}) refuse("permY is {}; it must be [1, 0, 2]", to_string(out_order));
  const int64_t batch = a.shape()[0];
  const int64_t rows = a.shape()[1];
  const int64_t columns = b.shape()[2];
  require_shape(b, {batch, a.shape()[2], columns}, "x1's batch and depth, in the order of permX2");
  const int64_t width = size_product(batch, columns, "x2");
  if (parts < 1 || width % parts != 0) {
    refuse("batchSplitFactor is {}; it must be a positive divisor of the {} results in a row",
           parts, width);
  }
  const Dims shape{rows, batch, columns};
  require_shape(out, parts == 1 ? shape : Dims{parts, rows, width / parts}, "the product's shape");
  const View product = parts == 1 ? View(out) : builder.empty(out.dtype, shape);
  plan_matmul(builder, a, b, with_view(out, transposed(product, 0, 1)), cube_math_type);
  if (parts == 1) return;
  builder.store(transposed(out, 0, 1), builder.reshape(product, {rows, parts, width / parts}));
}

void plan_fused_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                       const MaybeTensor& bias, const MaybeTensor& x3, std::string_view operation,
                       int8_t cube_math_type, const Tensor& out) {
  const Epilogue& epilogue = epilogue_named(operation);
  require_same_dtype(x2, x1);
  epilogue.widens ? require_dtype(out, {DType::kF32}) : require_same_dtype(out, x1);
  require_cube_math_type(cube_math_type);
  const Dims shape = product_shape(x1, x2);
  require_shape(out, shape, "the product's shape");
  require_countable(x1, out);
  if (x3.has_value() != epilogue.takes_x3) {
    refuse(R"(fusedOpType is "{}"; x3Optional must be given for add and mul, and else null)",
           operation);
  }
  if (x3) require_same_dtype(*x3, x1);
  if (bias) require_dtype(*bias, {x1.dtype, DType::kF32});
  const View offsets = bias ? reshaped_output(*bias, {shape.back()}, "one element for each column")
                            : builder.constant(0);
  const View other = x3 ? broadcast_input(*x3, shape, "the product's shape")
                        : broadcast(builder.constant(0), shape);

  // An NPU rounds the product before the operation, unless cubeMathType asks for f32 there.
  constexpr int8_t kUseFp32Add = 4;
  const DType product_dtype = cube_math_type == kUseFp32Add ? DType::kF32 : x1.dtype;
  const size_t dim = longest_dim(shape, shape.size() - 1);
  const auto batch_dim = dim + 2 < shape.size() ? std::optional(dim) : std::nullopt;
  builder.for_each_range({{out, dim}},
                         {{with_batch_of(x1, shape), dim},
                          {with_batch_of(x2, shape), batch_dim},
                          {offsets, {}},
                          {other, dim}},
                         [epilogue, product_dtype, has_bias = bias.has_value()](
                             PlanBuilder range, auto outs, auto in) {
                           const View product = range.matmul(in[0], in[1]);
                           if (has_bias) range.store(product, kAdd, {product, in[2]});
                           if (!epilogue.formula) return range.store(outs[0], product);
                           const View rounded = range.cast(product, product_dtype);
                           if (!epilogue.takes_x3)
                             return range.store(outs[0], *epilogue.formula, {rounded});
                           range.store(outs[0], *epilogue.formula, {rounded, in[3]});
                         });
}

}  // namespace foothill::ops
