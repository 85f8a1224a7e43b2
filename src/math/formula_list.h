// The elementwise formulas. This list fills every back end's kernel table.
#pragma once

#include <cstddef>
#include <cstdint>

// X(Name) stands for Formula::kName, and for the struct math::Name that formulas.h includes.
// clang-format off
#define FOOTHILL_FORMULAS(X)                                                                      \
  X(Reciprocal) X(Remainder)                                                                      \
  X(Add) X(AddScaled) X(Sub) X(SubScaled) X(Mul) X(Div) X(Addcdiv) X(Pow) X(Neg) X(Abs) X(Sign)   \
  X(Eq) X(Ne) X(Lt) X(Le) X(Gt) X(Ge) X(LogicalNot)                                               \
  X(Clamp) X(ClampMin) X(ClampMax) X(Threshold) X(MaskedFill)                                     \
  X(Sqrt) X(Rsqrt) X(Log) X(Exp) X(Sin) X(Cos) X(Tanh)                                            \
  X(Sigmoid) X(Silu) X(SwiGlu) X(Gelu) X(TanhGelu) X(Relu) X(LeakyRelu) X(Elu) X(Hardsigmoid)     \
  X(Hardswish) X(Softplus)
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
