// The elementwise planners that several declarations or planners share. An operator whose formula
// nothing else uses names it in its declaration instead.
#pragma once

#include "ops/elementwise/elementwise.h"

namespace foothill::ops {

inline constexpr auto kAbs =
    Elementwise(Formula::kAbs, kOrderedTypes | kComplexTypes).real_valued();
inline constexpr Elementwise kAdd(Formula::kAdd, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kAddcdiv(Formula::kAddcdiv, kFloats);
inline constexpr Elementwise kAddcmul(Formula::kAddcmul, kNumberTypes);
inline constexpr auto kAngle = Elementwise(Formula::kAngle, kElementTypes).real_valued();
inline constexpr Elementwise kCeil(Formula::kCeil, kOrderedTypes);
inline constexpr auto kClampMax =
    Elementwise(Formula::kClampMax, kNumberTypes).promoting_parameters();
inline constexpr auto kClampMin =
    Elementwise(Formula::kClampMin, kNumberTypes).promoting_parameters();
inline constexpr Elementwise kDiv(Formula::kDiv, kElementTypes);
inline constexpr Elementwise kElu(Formula::kElu, kFloats);
inline constexpr Elementwise kEq(Formula::kEq, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kFloor(Formula::kFloor, kOrderedTypes);
inline constexpr Elementwise kFloorDiv(Formula::kFloorDiv, kNumberTypes);
inline constexpr Elementwise kFrac(Formula::kFrac, kFloats);
inline constexpr Elementwise kGlu(Formula::kGlu, kFloats);
inline constexpr Elementwise kLogSigmoid(Formula::kLogSigmoid, kFloats);
inline constexpr Elementwise kLogSigmoidBackward(Formula::kLogSigmoidBackward, kFloats);
inline constexpr Elementwise kLogicalNot(Formula::kLogicalNot, kOrderedTypes);
inline constexpr Elementwise kMaximum(Formula::kMaximum, kOrderedTypes);
inline constexpr Elementwise kMinimum(Formula::kMinimum, kOrderedTypes);
inline constexpr Elementwise kMul(Formula::kMul, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kPow(Formula::kPow, kNumberTypes | kComplexTypes);
inline constexpr Elementwise kRound(Formula::kRound, kOrderedTypes);
inline constexpr Elementwise kRsqrt(Formula::kRsqrt, kElementTypes);
inline constexpr Elementwise kSqrt(Formula::kSqrt, kElementTypes);
inline constexpr Elementwise kSub(Formula::kSub, kNumberTypes | kComplexTypes);
inline constexpr Elementwise kTanhGelu(Formula::kTanhGelu, kFloats);
inline constexpr Elementwise kTanhGeluBackward(Formula::kTanhGeluBackward, kFloats);
inline constexpr Elementwise kTrunc(Formula::kTrunc, kOrderedTypes);
inline constexpr auto kWhere =
    Elementwise(Formula::kWhere, kOrderedTypes | kComplexTypes).with_condition();

}  // namespace foothill::ops
