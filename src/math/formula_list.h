// The elementwise formulas. This list fills every back end's kernel table.
#pragma once

#include <cstddef>
#include <cstdint>

// X(Name) stands for Formula::kName, and for the struct math::Name that formulas.h includes.
// clang-format off
#define FOOTHILL_ARITHMETIC_FORMULAS(X) \
  X(Reciprocal) X(Remainder) X(Add) X(AddScaled) X(Sub) X(SubScaled) X(Mul) X(Div) X(Addcdiv) \
  X(Pow) X(Neg) X(Abs) X(Sign)

#define FOOTHILL_COMPARISON_FORMULAS(X) \
  X(Eq) X(Ne) X(Lt) X(Le) X(Gt) X(Ge) X(LogicalNot) X(Clamp) X(ClampMin) X(ClampMax) X(Threshold) \
  X(MaskedFill) X(Where)

#define FOOTHILL_ELEMENTARY_FORMULAS(X) \
  X(Sqrt) X(Rsqrt) X(Log) X(Exp) X(Sin) X(Cos) X(Tanh)

#define FOOTHILL_ACTIVATION_FORMULAS(X) \
  X(Sigmoid) X(Silu) X(SwiGlu) X(Gelu) X(TanhGelu) X(Relu) X(LeakyRelu) X(Elu) X(Hardsigmoid) \
  X(Hardswish) X(Softplus)

#define FOOTHILL_INDEX_FORMULAS(X) X(WrapIndex)

#define FOOTHILL_RANDOM_FORMULAS(X) \
  X(Gaussian) X(KeepIfBit) X(RaceScore) X(SearchStep)

#define FOOTHILL_LAYER_FORMULAS(X) \
  X(WeightedSum) X(Affine) X(ScaledDeviation) X(LogSoftmaxGradient) X(AttentionWeight)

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
