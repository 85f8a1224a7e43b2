// The elementwise formulas. This list fills every back end's kernel table.
#pragma once

#include <cstddef>
#include <cstdint>

// X(Name) stands for Formula::kName, and for the struct math::Name that formulas.h includes.
// clang-format off
#define FOOTHILL_ARITHMETIC_FORMULAS(X) \
  X(Reciprocal) X(Remainder) X(Add) X(AddScaled) X(Sub) X(SubScaled) X(Mul) X(Div) X(Addcdiv) \
  X(Addcmul) X(MulScaled) X(Lerp) X(Pow) X(Neg) X(Abs) X(Sign) X(Floor) X(Ceil) X(Trunc) X(Round) \
  X(Frac) X(RoundScaled) X(Fmod) X(TruncDiv) X(FloorDiv) X(BitwiseAnd) X(BitwiseOr) X(BitwiseXor) \
  X(BitwiseNot) X(LeftShift) X(RightShift) X(Gcd) X(Cartesian) X(Polar) X(Angle)

#define FOOTHILL_COMPARISON_FORMULAS(X) \
  X(Eq) X(Ne) X(Lt) X(Le) X(Gt) X(Ge) X(LogicalNot) X(LogicalAnd) X(LogicalOr) X(LogicalXor) \
  X(IsFinite) X(Signbit) X(IsClose) X(IsCloseOrBothNan) X(Maximum) X(Minimum) X(ClampBetween) \
  X(NanToNum) X(Clamp) X(ClampMin) X(ClampMax) X(Threshold) X(Where) X(MaskedFill)

#define FOOTHILL_ELEMENTARY_FORMULAS(X) \
  X(Sqrt) X(Rsqrt) X(Log) X(Exp) X(Sin) X(Cos) X(Tanh) X(Tan) X(Asin) X(Acos) X(Atan) X(Atanh) \
  X(Exp2) X(Expm1) X(Log2) X(Log10) X(Erf) X(Erfc) X(Atan2) X(Log1p) X(Asinh) X(Acosh) X(Sinh) \
  X(Cosh) X(Sinc) X(Erfinv) X(Logit) X(XLogY) X(LogAddExp) X(LogAddExp2)

#define FOOTHILL_ACTIVATION_FORMULAS(X) \
  X(Sigmoid) X(Silu) X(SwiGlu) X(Gelu) X(TanhGelu) X(Relu) X(LeakyRelu) X(Elu) X(Hardsigmoid) \
  X(Hardswish) X(Softplus) X(Glu) X(AddRelu) X(Prelu) X(LogSigmoid) X(Mish) X(Hardshrink) \
  X(Softshrink) X(ThresholdBackward) X(TanhBackward) X(SigmoidBackward) X(SiluBackward) \
  X(GeluBackward) X(TanhGeluBackward) X(HardtanhBackward) X(HardsigmoidBackward) \
  X(HardswishBackward) X(ShrinkBackward) X(PreluBackward) X(PreluSlopeBackward) X(EluDerivative) \
  X(EluDerivativeOfResult) X(SoftplusBackward) X(LogSigmoidBackward) X(MishBackward) \
  X(GluGateBackward) X(LogitBackward) X(FastGelu) X(FastGeluBackward)

#define FOOTHILL_INDEX_FORMULAS(X) X(WrapIndex)

#define FOOTHILL_RANDOM_FORMULAS(X) \
  X(Gaussian) X(KeepIfBit) X(RaceScore) X(SearchStep)

#define FOOTHILL_LAYER_FORMULAS(X) \
  X(WeightedSum) X(Affine) X(ScaledDeviation) X(CentredAffine) X(CentredProduct) \
  X(MeanResidual) X(NormGradient) X(LogSoftmaxGradient) X(AttentionWeight)

#define FOOTHILL_LOSS_FORMULAS(X) \
  X(NllTerm) X(SquaredError) X(SquaredErrorGradient) X(SmoothL1) X(SmoothL1Gradient) X(SoftMargin) \
  X(SoftMarginGradient) X(BinaryEntropy) X(BinaryEntropyGradient) X(LogitEntropy) \
  X(LogitEntropySlope) X(Divergence) X(DivergenceGradient) X(DivergenceTargetGradient) \
  X(RankingHinge) X(MergedPaths) X(FirstMoment) X(SecondMoment) X(AdamDirection) X(DecayAndStep)

#define FOOTHILL_FORMULAS(X) \
  FOOTHILL_ARITHMETIC_FORMULAS(X) FOOTHILL_COMPARISON_FORMULAS(X) FOOTHILL_ELEMENTARY_FORMULAS(X) \
  FOOTHILL_ACTIVATION_FORMULAS(X) FOOTHILL_INDEX_FORMULAS(X) FOOTHILL_RANDOM_FORMULAS(X) \
  FOOTHILL_LAYER_FORMULAS(X) FOOTHILL_LOSS_FORMULAS(X)
// clang-format on

namespace foothill {

enum class Formula : uint16_t {
#define FOOTHILL_ENUMERATOR(Name) k##Name,
  FOOTHILL_FORMULAS(FOOTHILL_ENUMERATOR)
#undef FOOTHILL_ENUMERATOR
      kCount
};

inline constexpr auto kFormulaCount = static_cast<size_t>(Formula::kCount);

inline const char* name(Formula formula) {
#define FOOTHILL_NAME(Name) #Name,
  static constexpr const char* kNames[] = {FOOTHILL_FORMULAS(FOOTHILL_NAME)};
#undef FOOTHILL_NAME
  return kNames[static_cast<size_t>(formula)];
}

}  // namespace foothill
