// The 64-bit form of a scale. Bits 13 to 31 are those of an f32, bits 37 to 45 are a signed offset,
// and bit 46 is set.
#include "math/formula_list.h"
#include "ops/quantization/dequantizer.h"
#include "ops/quantization/planners.h"

namespace foothill::ops {
namespace {

constexpr int64_t kDroppedBits = 13;
constexpr int64_t kScaleMask = 0xFFFFE000;
constexpr int64_t kFirstOffsetBit = 37;
constexpr int64_t kOffsetBits = 9;
constexpr int64_t kMarker = int64_t{1} << 46;

View combined(PlanBuilder builder, Formula formula, const View& bits, int64_t number) {
  return builder.map({formula, DType::kI64}, bits, constant(number));
}

// What makes dropping the low bits round to the nearest, and to the even one of two.
View with_carry(PlanBuilder builder, const View& bits) {
  const View is_odd = combined(builder, Formula::kBitwiseAnd,
                               combined(builder, Formula::kRightShift, bits, kDroppedBits), 1);
  return combined(builder, Formula::kAdd, builder.map({Formula::kAdd, DType::kI64}, bits, is_odd),
                  (int64_t{1} << (kDroppedBits - 1)) - 1);
}

View offset_field(PlanBuilder builder, const View& offset) {
  constexpr int64_t kValues = int64_t{1} << kOffsetBits;
  constexpr double kHalf = kValues / 2.0;
  const View whole = builder.map(Formula::kRoundSaturated, {offset}, {-kHalf, kHalf - 1});
  return combined(builder, Formula::kLeftShift,
                  combined(builder, Formula::kBitwiseAnd, whole, kValues - 1), kFirstOffsetBit);
}

}  // namespace

View float_scale(PlanBuilder builder, const View& scale) {
  if (!is_packed_scale(scale)) return scale;
  View floats =
      builder.map({Formula::kBitwiseAnd, DType::kI32}, scale, filled(kScaleMask, {}, DType::kI32));
  floats.dtype = DType::kF32;
  return floats;
}

View packed_offset(PlanBuilder builder, const View& scale) {
  const View on_top =
      combined(builder, Formula::kLeftShift, scale, 64 - kFirstOffsetBit - kOffsetBits);
  return builder.cast(combined(builder, Formula::kRightShift, on_top, 64 - kOffsetBits));
}

void plan_trans_quant_param(PlanBuilder builder, int64_t round_mode, const Tensor& scale,
                            const MaybeTensor& offset, const Tensor& out) {
  require_between("roundMode", round_mode, 0, 1);
  require_rank(scale, 1, 2);
  const bool repeats_scale = offset && offset->rank() == 1 && scale.shape() == Dims{1};
  const Dims& shape = repeats_scale ? offset->shape() : scale.shape();
  if (offset) broadcast_input(*offset, shape, "scale's shape");
  require_shape(out, shape, "the operands' broadcast shape");

  View bits = scale;
  bits.dtype = DType::kU32;
  if (round_mode == 1) bits = with_carry(builder, bits);
  const View kept = combined(builder, Formula::kBitwiseAnd, bits, kScaleMask);
  const View upper =
      offset ? combined(builder, Formula::kBitwiseOr, offset_field(builder, *offset), kMarker)
             : constant(kMarker);
  builder.in(DType::kI64).store(out, Formula::kBitwiseOr, {kept, upper});
}

}  // namespace foothill::ops
