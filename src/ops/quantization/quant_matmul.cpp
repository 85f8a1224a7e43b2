// The product of two quantised matrices.
#include <string>

#include "base/arithmetic.h"
#include "math/formula_list.h"
#include "ops/common/int4_words.h"
#include "ops/common/quantize.h"
#include "ops/matmul/product_checks.h"
#include "ops/quantization/dequantizer.h"
#include "ops/quantization/planners.h"

namespace foothill::ops {
namespace {

constexpr size_t kHighestRank = 6;

// Up to this depth, f32 holds every sum of products of int4.
constexpr int64_t kDeepestExactInt4Sum = int64_t{1} << 18;

// The NPU multiplies int4 weights by an int8 as two int4, which add up to this much less.
constexpr double kSplitBytesShortfall = 8;

// What turns the sums into the output.
struct Epilogue {
  View out;
  Dequantizer dequantizer = {};
  MaybeView sum_offset = {};
  MaybeView offset = {};  // Of an int8 output.
  std::optional<Formula> activation = {};

  void list(RangeOperands& operands) {
    operands.write(out);
    dequantizer.list(operands);
    operands.read(sum_offset);
    operands.read(offset);
  }

  void add_steps(PlanBuilder builder, const View& sums) const {
    const View biased = dequantizer.with_integer_bias(builder, sums);
    if (out.dtype == DType::kI32) return builder.store(out, biased);
    builder.fuse([&](Fusion& fusion) {
      Fusion::Value value = fusion.load(biased);
      if (sum_offset) value = fusion.map(Formula::kAdd, {value, fusion.load(*sum_offset)});
      value = dequantizer.scaled(fusion, value);
      if (activation) value = fusion.map(*activation, {value});
      if (offset) value = fusion.map(Formula::kAdd, {value, fusion.load(*offset)});
      if (out.dtype == DType::kI8) {
        value =
            fusion.map(Formula::kRoundSaturated, {value}, {kInt8Range.lowest, kInt8Range.highest});
      }
      fusion.store(out, value);
    });
  }
};

Dims batch_of(const View& matrices) { return rows_of(rows_of(matrices.shape())); }

struct ByteProduct {
  Epilogue epilogue;
  View a;
  View b;

  void list(RangeOperands& operands) {
    epilogue.list(operands);
    operands.read(a);
    operands.read(b, 2);
  }

  View with_whole_batch(const View& matrices) const {
    Dims shape = batch_of(epilogue.out);
    shape.append(std::span(matrices.shape()).last(2));
    return broadcast(matrices, shape);
  }

  void add_steps(PlanBuilder builder) const {
    epilogue.add_steps(builder,
                       builder.add_temporary(Matmul{DType::kI32}, DType::kI32, epilogue.out.shape(),
                                             with_whole_batch(a), with_whole_batch(b)));
  }
};

[[noreturn]] void refuse_dtypes(const QuantProduct& call, const char* rule) {
  std::string dtypes;
  for (const MaybeTensor& each : std::initializer_list<MaybeTensor>{
           call.x1, call.x2, call.x1_scale, call.x2_offset, call.y_offset, call.bias, call.out}) {
    if (!each) continue;
    dtypes += fmt::format("{}{} is {}", dtypes.empty() ? "" : ", ", each->name, name(each->dtype));
  }
  refuse("{}; {}", dtypes, rule);
}

void check_dtypes(const QuantProduct& call) {
  const bool is_mixed = call.x1.dtype != call.x2.dtype;
  if (is_mixed && call.x1.dtype == DType::kI32) refuse_dtypes(call, "an int4 x1 needs an int4 x2");
  if (is_mixed != call.y_offset.has_value()) {
    refuse_dtypes(call, "an int8 x1 with an int4 x2 needs a yOffset, and nothing else takes one");
  }
  const bool shifts_weight = call.x2_offset && call.x2_offset->dtype == DType::kF16;
  if (shifts_weight && call.x1.dtype != DType::kI32) {
    refuse_dtypes(call, "a float16 x2Offset needs an int4 x1");
  }
  if (call.x2_offset && !shifts_weight && call.out.dtype != DType::kI8) {
    refuse_dtypes(call, "a float32 x2Offset needs an int8 out");
  }
  if ((is_mixed || shifts_weight) && (call.bias || !kFloats.contains(call.out.dtype))) {
    refuse_dtypes(call, "that mode needs a float out, and takes no bias");
  }
  if (call.out.dtype == DType::kI32 &&
      (call.x1_scale || (call.bias && call.bias->dtype != DType::kI32))) {
    refuse_dtypes(call, "an int32 out takes no x1Scale, and only an int32 bias");
  }
}

// The rows of x2 that share a scale, or 0 for all. groupSize has 16 bits for each of M, N and K.
int64_t group_depth(const QuantProduct& call, int64_t group_size) {
  constexpr int64_t kField = 0x10000;
  const int64_t depth = group_size % kField;
  if (group_size < 0 || group_size / kField % kField > 1 || group_size / kField / kField > 1 ||
      (depth > 0 && call.x2.dtype != DType::kI32)) {
    refuse_mode("groupSize", fmt::format("{:#x}", group_size),
                "0, or group only an int4 x2's rows");
  }
  if (depth > 0 && (call.bias || !kFloats.contains(call.out.dtype))) {
    refuse("groupSize is {:#x}; groups need a float out, and take no bias", group_size);
  }
  return depth;
}

// `a` and `b` have the shapes of their numbers.
void check_shapes(const Tensor& a, const Tensor& b, const Tensor& out) {
  require_matching_depth(a, b);
  std::optional<Dims> shape = broadcast_shapes(batch_of(a), batch_of(b));
  if (!shape) {
    refuse("{} has shape {} and {} has shape {}; their batches must broadcast", a.name,
           to_string(a.shape()), b.name, to_string(b.shape()));
  }
  shape->push_back(a.shape()[a.rank() - 2]);
  shape->push_back(b.shape().back());
  require_shape(out, *shape, "the product's shape");
  require_countable(a, out);
}

Dims matrix_shape(const View& out) { return Dims(std::span(out.shape()).last(2)); }

// Without x2's scale.
Epilogue epilogue_of(const QuantProduct& call) {
  const Dims& shape = call.out.shape();
  Epilogue epilogue{.out = call.out,
                    .sum_offset = along_last_dim(call.y_offset, matrix_shape(call.out)),
                    .activation = call.activation};
  if (call.x1_scale) {
    epilogue.dequantizer.row_scale = along_dim(*call.x1_scale, matrix_shape(call.out), 0);
  }
  if (call.bias) {
    const bool has_batch = shape.size() == 3 && call.bias->rank() == 3;
    require_shape(*call.bias, has_batch ? Dims{shape[0], 1, shape[2]} : Dims{shape.back()},
                  "one element for each column");
    epilogue.dequantizer.bias = *call.bias;
  }
  return epilogue;
}

// A scale in the 64-bit form has the offset too. torch-npu passes it in both places.
void set_column_scales(PlanBuilder builder, Epilogue& epilogue, const QuantProduct& call) {
  const View scale = along_dim(call.x2_scale, matrix_shape(call.out), 1);
  epilogue.offset = along_last_dim(call.x2_offset, matrix_shape(call.out));
  if (call.out.dtype == DType::kI32) return;
  epilogue.dequantizer.scale = float_scale(builder, scale);
  if (call.out.dtype == DType::kI8 && is_packed_scale(scale)) {
    epilogue.offset = packed_offset(builder, scale);
  }
}

// a [..., K] @ ((b + offset) * scale), without unpacking b.
View int4_sums(PlanBuilder builder, DType dtype, const Dims& shape, const View& a,
               const Int4Matrices& b, int64_t group, const View& scale, const MaybeView& offset) {
  const int64_t rows = element_count(rows_of(shape));
  const int64_t depth = a.shape().back();
  const View flat = builder.reshape(a, {rows, depth});
  const View bytes = b.bytes(builder);
  const View sums = builder.empty(dtype, {rows, shape.back()});
  builder
      .add(QuantizedMatmul{b.packing(), group > 0 ? group : std::max<int64_t>(depth, 1)}, sums,
           flat, bytes, broadcast(scale, {group > 0 ? scale.shape()[0] : 1, shape.back()}))
      .set(QuantizedMatmul::kOffset, offset);
  return reshaped(sums, shape).value();
}

// For the modes that scale the weights before they are summed, which is then in f32.
View scaled_int4_sums(PlanBuilder builder, const QuantProduct& call, View a, const Int4Matrices& b,
                      int64_t group) {
  require_rank(b.words, 2);
  const Dims& shape = call.out.shape();
  if (group > 0) {
    require_shape(call.x2_scale, {ceil_div(a.shape().back(), group), shape.back()},
                  "a row for each group");
  }
  const View scale =
      group > 0 ? View(call.x2_scale) : along_dim(call.x2_scale, matrix_shape(call.out), 1);
  MaybeView offset;
  if (call.x2_offset) {
    if (group == 0) refuse("groupSize is 0; a float16 x2OffsetOptional needs groups");
    require_same_shape(*call.x2_offset, call.x2_scale);
    offset = builder.map(Formula::kNeg, {*call.x2_offset});
  }
  if (call.y_offset) a = builder.map(Formula::kSub, {a, builder.constant(kSplitBytesShortfall)});
  return int4_sums(builder, DType::kF32, shape, a, b, group, float_scale(builder, scale), offset);
}

void add_int4_product(PlanBuilder builder, const QuantProduct& call, int64_t group) {
  Tensor a = call.x1;
  if (a.dtype == DType::kI32) {
    size_product(a.shape().back(), kInt4PerWord, a.name);
    a = with_view(a, unpacked_int4(builder, a, a.rank() - 1));
  }
  const Int4Matrices b(call.x2, a.shape().back(), call.out.shape().back());
  check_shapes(a, b.described(), call.out);
  Epilogue epilogue = epilogue_of(call);
  if (group > 0 || call.y_offset || (call.x2_offset && call.x2_offset->dtype == DType::kF16)) {
    return epilogue.add_steps(builder, scaled_int4_sums(builder, call, a, b, group));
  }
  set_column_scales(builder, epilogue, call);
  if (b.words.rank() > 2 || a.shape().back() > kDeepestExactInt4Sum) {
    return add_in_ranges(builder, 1,
                         ByteProduct{epilogue, a, unpacked_int4(builder, b.words, b.dim)});
  }
  epilogue.add_steps(builder, int4_sums(builder, DType::kI32, call.out.shape(), a, b, 0,
                                        builder.constant(1), std::nullopt));
}

}  // namespace

void plan_quant_matmul(PlanBuilder builder, QuantProduct call, bool transposes_x1,
                       bool transposes_x2, int64_t group_size) {
  check_dtypes(call);
  const int64_t group = group_depth(call, group_size);
  for (const Tensor* each : {&call.x1, &call.x2, &call.out}) require_rank(*each, 2, kHighestRank);
  if (transposes_x1) {
    if (call.x1.dtype == DType::kI32) refuse("transposeX1 is true; it must be false for int4");
    call.x1 = with_view(call.x1, matrices_transposed(call.x1));
  }
  if (transposes_x2) call.x2 = with_view(call.x2, matrices_transposed(call.x2));
  if (call.x2.dtype == DType::kI32) return add_int4_product(builder, call, group);
  check_shapes(call.x1, call.x2, call.out);
  Epilogue epilogue = epilogue_of(call);
  set_column_scales(builder, epilogue, call);
  add_in_ranges(builder, 1, ByteProduct{epilogue, call.x1, call.x2});
}

}  // namespace foothill::ops
