// The rules and planners that several files use. A rule says what dtypes a formula accepts.
#pragma once

#include "ops/elementwise/elementwise.h"

namespace foothill::ops {

inline constexpr Elementwise kAdd(Formula::kAdd, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kSub(Formula::kSub, kNumberTypes | kComplexTypes);
inline constexpr Elementwise kMul(Formula::kMul, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kDiv(Formula::kDiv, kElementTypes);
inline constexpr Elementwise kAddcdiv(Formula::kAddcdiv, kFloats);
inline constexpr Elementwise kAddcmul(Formula::kAddcmul, kNumberTypes);
inline constexpr Elementwise kLerp(Formula::kLerp, kFloats);
inline constexpr Elementwise kPow(Formula::kPow, kNumberTypes);
inline constexpr Elementwise kNeg(Formula::kNeg, kNumberTypes | kComplexTypes);
inline constexpr auto kAbs =
    Elementwise(Formula::kAbs, kOrderedTypes | kComplexTypes).real_valued();
inline constexpr Elementwise kSign(Formula::kSign, kOrderedTypes | kComplexTypes);
inline constexpr Elementwise kFloor(Formula::kFloor, kOrderedTypes);
inline constexpr Elementwise kCeil(Formula::kCeil, kOrderedTypes);
inline constexpr Elementwise kTrunc(Formula::kTrunc, kOrderedTypes);
inline constexpr Elementwise kRound(Formula::kRound, kOrderedTypes);
inline constexpr Elementwise kFrac(Formula::kFrac, kFloats);
inline constexpr Elementwise kLogicalNot(Formula::kLogicalNot, kOrderedTypes);
inline constexpr Elementwise kMaximum(Formula::kMaximum, kOrderedTypes);
inline constexpr Elementwise kMinimum(Formula::kMinimum, kOrderedTypes);
inline constexpr auto kClampMin =
    Elementwise(Formula::kClampMin, kNumberTypes).promoting_parameters();
inline constexpr auto kClampMax =
    Elementwise(Formula::kClampMax, kNumberTypes).promoting_parameters();
inline constexpr Elementwise kSqrt(Formula::kSqrt, kRealTypes);
inline constexpr Elementwise kRsqrt(Formula::kRsqrt, kRealTypes);
inline constexpr Elementwise kLog(Formula::kLog, kRealTypes);
inline constexpr Elementwise kExp(Formula::kExp, kRealTypes);
inline constexpr Elementwise kSin(Formula::kSin, kRealTypes);
inline constexpr Elementwise kCos(Formula::kCos, kRealTypes);
inline constexpr Elementwise kTanh(Formula::kTanh, kRealTypes);
inline constexpr Elementwise kTan(Formula::kTan, kRealTypes);
inline constexpr Elementwise kAsin(Formula::kAsin, kRealTypes);
inline constexpr Elementwise kAcos(Formula::kAcos, kRealTypes);
inline constexpr Elementwise kAtan(Formula::kAtan, kRealTypes);
inline constexpr Elementwise kExpm1(Formula::kExpm1, kRealTypes);
inline constexpr Elementwise kLog2(Formula::kLog2, kRealTypes);
inline constexpr Elementwise kLog10(Formula::kLog10, kRealTypes);
inline constexpr Elementwise kErf(Formula::kErf, kRealTypes);
inline constexpr Elementwise kErfc(Formula::kErfc, kRealTypes);
inline constexpr Elementwise kLog1p(Formula::kLog1p, kRealTypes);
inline constexpr Elementwise kSinh(Formula::kSinh, kRealTypes);
inline constexpr Elementwise kCosh(Formula::kCosh, kRealTypes);
inline constexpr Elementwise kSigmoid(Formula::kSigmoid, kRealTypes);
inline constexpr Elementwise kGlu(Formula::kGlu, kFloats);

void plan_add(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
void plan_sub(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
// `exponent` is a scalar.
void plan_power(Plan& plan, const Tensor& self, const Tensor& exponent, const Tensor& out);
void plan_copy(Plan& plan, const Tensor& self, const Tensor& source);
void plan_zero(Plan& plan, const Tensor& self);

}  // namespace foothill::ops
