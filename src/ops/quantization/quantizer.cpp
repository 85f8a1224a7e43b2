#include "ops/quantization/quantizer.h"

#include "math/formula_list.h"
#include "ops/common/int4_words.h"

namespace foothill::ops {
namespace {

constexpr QuantRange kInt4Range{-8, 7};

// Reduces x along the dimensions in which `shape` has size 1.
View reduced_to(PlanBuilder builder, Reduce::Kind kind, View x, const Dims& shape) {
  size_t rank = 0;
  for (size_t d = shape.size(); d-- > 0;) {
    if (shape[d] == 1) x = with_dim_moved(x, d, shape.size() - ++rank);
  }
  View result = builder.empty(shape);
  builder.add(Reduce{kind, DType::kF32, rank}, squeezed(result), x);
  return result;
}

struct PlainQuantization {
  Quantizer quantizer;
  View x;

  void list(RangeOperands& operands) {
    quantizer.list(operands);
    operands.read(x);
  }
  void add_steps(PlanBuilder builder) const { quantizer.add_steps(builder, x); }
};

}  // namespace

Codes Codes::of(const Tensor& out, const Dims& shape) {
  if (out.dtype == DType::kI32) return of_int4(out, shape);
  require_shape(out, shape, "the result's shape");
  return {out};
}

Codes Codes::of_int4(const Tensor& out, const Dims& shape) {
  const int64_t per_element = 2 * size_of(out.dtype);
  if (shape.empty() || shape.back() % per_element != 0) {
    refuse(
        "the result has shape {}; its last size must be a multiple of the {} int4 that each "
        "element of {} holds",
        to_string(shape), per_element, out.name);
  }
  Dims packed = shape;
  packed.back() /= per_element;
  require_shape(out, packed, "the shape of the result when it is packed as int4");
  return {out, kInt4Range, per_element};
}

Dims Codes::shape() const {
  Dims numbers = view.shape();
  if (per_element > 1) numbers.back() *= per_element;
  return numbers;
}

void Codes::store(PlanBuilder builder, FusedValues rounded) const {
  const View numbers = per_element > 1 ? builder.empty(DType::kI8, shape()) : view;
  builder.fuse([&](Fusion& fusion) { fusion.store(numbers, rounded(fusion)); });
  if (per_element > 1) add_int4_packing(builder, view, numbers);
}

void Quantizer::set_statistics(PlanBuilder builder, const View& scales, const MaybeView& offsets) {
  scale_out_ = scales;
  offset_out_ = offsets;
  if (out.view.count() > 0) return;
  // No range of rows will write these.
  add_zeros(builder, scales);
  if (offsets) add_zeros(builder, *offsets);
}

void Quantizer::set_row_scales(PlanBuilder builder, const Tensor& scales) {
  require_shape(scales, rows_of(out.shape()), "one element for each row");
  set_statistics(builder, unsqueezed(scales, scales.rank()));
}

void Quantizer::list(RangeOperands& operands) {
  operands.write(out.view);
  operands.write(scale_out_);
  operands.write(offset_out_);
  groups.list(operands);
  groups.list_table(operands, scale);
  groups.list_table(operands, offset);
}

void Quantizer::add_steps(PlanBuilder builder, FusedValues x) const {
  const MaybeView factors = groups.look_up(builder, scale);
  if (!scale_out_) {
    const StaticQuant quantize{factors.value_or(builder.constant(1)),
                               groups.look_up(builder, offset), divides, out.range};
    return out.store(builder, [&](Fusion& fusion) { return quantize(fusion, x(fusion)); });
  }
  const View smoothed = builder.empty(out.shape());
  builder.fuse([&](Fusion& fusion) {
    const Fusion::Value value = x(fusion);
    fusion.store(smoothed,
                 factors ? fusion.map(Formula::kMul, {value, fusion.load(*factors)}) : value);
  });
  add_dynamic_steps(builder, smoothed);
}

void Quantizer::add_steps(PlanBuilder builder, const View& x) const {
  if (scale_out_ && !scale) return add_dynamic_steps(builder, builder.cast(x));
  add_steps(builder, [&](Fusion& fusion) { return fusion.load(x); });
}

void Quantizer::add_dynamic_steps(PlanBuilder builder, const View& x) const {
  const Dims& shape = scale_out_->shape();
  const View largest = reduced_to(builder, Reduce::Kind::kMax, x, shape);
  const View smallest = reduced_to(builder, Reduce::Kind::kMin, x, shape);
  StaticQuant quantize{builder.empty(shape), std::nullopt, !gives_multiplier, out.range};
  builder.fuse([&](Fusion& fusion) {
    const auto number = [&](double value) { return fusion.load(builder.constant(value)); };
    const auto abs = [&](Fusion::Value value) { return fusion.map(Formula::kAbs, {value}); };
    const Fusion::Value high = fusion.load(largest);
    const Fusion::Value low = fusion.load(smallest);
    const Fusion::Value extent = offset_out_ ? abs(fusion.map(Formula::kSub, {high, low}))
                                             : fusion.map(Formula::kMaximum, {abs(high), abs(low)});
    const Fusion::Value room = number(offset_out_ ? out.range.highest - out.range.lowest
                                                  : out.range.highest * share_of_range);
    Fusion::Value factor = gives_multiplier ? fusion.map(Formula::kDiv, {room, extent})
                                            : fusion.map(Formula::kDiv, {extent, room});
    if (smallest_scale > 0) factor = fusion.map(Formula::kClampMin, {factor}, {smallest_scale});
    fusion.store(quantize.scale, factor);
    fusion.store(*scale_out_, factor);
    if (!offset_out_) return;
    const Fusion::Value shift = fusion.map(
        Formula::kSub, {number(out.range.highest), fusion.map(Formula::kDiv, {high, factor})});
    fusion.store(quantize.offset.emplace(builder.empty(shape)), shift);
    fusion.store(*offset_out_, shift);
  });
  out.store(builder, [&](Fusion& fusion) { return quantize(fusion, fusion.load(x)); });
}

void add_quantization(PlanBuilder builder, const Quantizer& quantizer, const View& x,
                      size_t row_rank) {
  add_in_ranges(builder, row_rank, PlainQuantization{quantizer, x});
}

}  // namespace foothill::ops
