// The dtypes that each formula accepts, for the operators on tensors and those on lists.
#pragma once

#include "ops/elementwise/elementwise.h"

namespace foothill::ops {

inline constexpr auto kReciprocal = Elementwise::of<math::Reciprocal>(kElementTypes);
inline constexpr auto kAdd = Elementwise::of<math::Add>(kOrderedTypes | kComplexTypes);
inline constexpr auto kAddScaled = Elementwise::of<math::AddScaled>(kOrderedTypes | kComplexTypes);
inline constexpr auto kSub = Elementwise::of<math::Sub>(kNumberTypes | kComplexTypes);
inline constexpr auto kSubScaled = Elementwise::of<math::SubScaled>(kNumberTypes | kComplexTypes);
inline constexpr auto kMul = Elementwise::of<math::Mul>(kOrderedTypes | kComplexTypes);
inline constexpr auto kDiv = Elementwise::of<math::Div>(kElementTypes);
inline constexpr auto kAddcdiv = Elementwise::of<math::Addcdiv>(kFloats);
inline constexpr auto kAddcmul = Elementwise::of<math::Addcmul>(kNumberTypes);
inline constexpr auto kMulScaled = Elementwise::of<math::MulScaled>(kFloats);
inline constexpr auto kLerp = Elementwise::of<math::Lerp>(kFloats);
inline constexpr auto kPow = Elementwise::of<math::Pow>(kNumberTypes);
inline constexpr auto kNeg = Elementwise::of<math::Neg>(kNumberTypes | kComplexTypes);
inline constexpr auto kAbs =
    Elementwise::of<math::Abs>(kOrderedTypes | kComplexTypes).real_valued();
inline constexpr auto kSign = Elementwise::of<math::Sign>(kOrderedTypes);
inline constexpr auto kFloor = Elementwise::of<math::Floor>(kOrderedTypes);
inline constexpr auto kCeil = Elementwise::of<math::Ceil>(kOrderedTypes);
inline constexpr auto kTrunc = Elementwise::of<math::Trunc>(kOrderedTypes);
inline constexpr auto kRound = Elementwise::of<math::Round>(kOrderedTypes);
inline constexpr auto kFrac = Elementwise::of<math::Frac>(kFloats);
inline constexpr auto kRoundScaled = Elementwise::of<math::RoundScaled>(kFloats);
inline constexpr auto kFmod = Elementwise::of<math::Fmod>(kNumberTypes);
inline constexpr auto kTruncDiv = Elementwise::of<math::TruncDiv>(kNumberTypes);
inline constexpr auto kFloorDiv = Elementwise::of<math::FloorDiv>(kNumberTypes);
inline constexpr auto kBitwiseAnd = Elementwise::of<math::BitwiseAnd>(kBoolType | kCommonIntegers);
inline constexpr auto kBitwiseOr = Elementwise::of<math::BitwiseOr>(kBoolType | kCommonIntegers);
inline constexpr auto kBitwiseXor = Elementwise::of<math::BitwiseXor>(kBoolType | kCommonIntegers);
inline constexpr auto kBitwiseNot = Elementwise::of<math::BitwiseNot>(kBoolType | kCommonIntegers);
inline constexpr auto kLeftShift = Elementwise::of<math::LeftShift>(kCommonIntegers);
inline constexpr auto kRightShift = Elementwise::of<math::RightShift>(kCommonIntegers);
inline constexpr auto kGcd = Elementwise::of<math::Gcd>(kCommonIntegers);
inline constexpr auto kAngle = Elementwise::of<math::Angle>(kElementTypes).real_valued();
inline constexpr auto kEq = Elementwise::of<math::Eq>(kOrderedTypes | kComplexTypes);
inline constexpr auto kNe = Elementwise::of<math::Ne>(kOrderedTypes | kComplexTypes);
inline constexpr auto kLt = Elementwise::of<math::Lt>(kOrderedTypes);
inline constexpr auto kLe = Elementwise::of<math::Le>(kOrderedTypes);
inline constexpr auto kGt = Elementwise::of<math::Gt>(kOrderedTypes);
inline constexpr auto kGe = Elementwise::of<math::Ge>(kOrderedTypes);
inline constexpr auto kLogicalNot = Elementwise::of<math::LogicalNot>(kOrderedTypes);
inline constexpr auto kLogicalAnd = Elementwise::of<math::LogicalAnd>(kOrderedTypes);
inline constexpr auto kLogicalOr = Elementwise::of<math::LogicalOr>(kOrderedTypes);
inline constexpr auto kLogicalXor = Elementwise::of<math::LogicalXor>(kOrderedTypes);
inline constexpr auto kIsFinite = Elementwise::of<math::IsFinite>(kElementTypes);
inline constexpr auto kSignbit = Elementwise::of<math::Signbit>(kRealTypes);
inline constexpr auto kIsClose = Elementwise::of<math::IsClose>(kRealTypes);
inline constexpr auto kIsCloseOrBothNan = Elementwise::of<math::IsCloseOrBothNan>(kRealTypes);
inline constexpr auto kMaximum = Elementwise::of<math::Maximum>(kOrderedTypes);
inline constexpr auto kMinimum = Elementwise::of<math::Minimum>(kOrderedTypes);
inline constexpr auto kClampBetween = Elementwise::of<math::ClampBetween>(kOrderedTypes);
inline constexpr auto kNanToNum = Elementwise::of<math::NanToNum>(kFloats);
inline constexpr auto kClamp = Elementwise::of<math::Clamp>(kNumberTypes).promoting_parameters();
inline constexpr auto kHardtanh = Elementwise::of<math::Clamp>(kNumberTypes);
inline constexpr auto kClampMin =
    Elementwise::of<math::ClampMin>(kNumberTypes).promoting_parameters();
inline constexpr auto kClampMax =
    Elementwise::of<math::ClampMax>(kNumberTypes).promoting_parameters();
inline constexpr auto kThreshold = Elementwise::of<math::Threshold>(kNumberTypes);
inline constexpr auto kWhere =
    Elementwise::of<math::Where>(kOrderedTypes | kComplexTypes).with_condition();
inline constexpr auto kSqrt = Elementwise::of<math::Sqrt>(kRealTypes);
inline constexpr auto kRsqrt = Elementwise::of<math::Rsqrt>(kRealTypes);
inline constexpr auto kLog = Elementwise::of<math::Log>(kRealTypes);
inline constexpr auto kExp = Elementwise::of<math::Exp>(kRealTypes);
inline constexpr auto kSin = Elementwise::of<math::Sin>(kRealTypes);
inline constexpr auto kCos = Elementwise::of<math::Cos>(kRealTypes);
inline constexpr auto kTanh = Elementwise::of<math::Tanh>(kRealTypes);
inline constexpr auto kTan = Elementwise::of<math::Tan>(kRealTypes);
inline constexpr auto kAsin = Elementwise::of<math::Asin>(kRealTypes);
inline constexpr auto kAcos = Elementwise::of<math::Acos>(kRealTypes);
inline constexpr auto kAtan = Elementwise::of<math::Atan>(kRealTypes);
inline constexpr auto kAtanh = Elementwise::of<math::Atanh>(kRealTypes);
inline constexpr auto kExp2 = Elementwise::of<math::Exp2>(kRealTypes);
inline constexpr auto kExpm1 = Elementwise::of<math::Expm1>(kRealTypes);
inline constexpr auto kLog2 = Elementwise::of<math::Log2>(kRealTypes);
inline constexpr auto kLog10 = Elementwise::of<math::Log10>(kRealTypes);
inline constexpr auto kErf = Elementwise::of<math::Erf>(kRealTypes);
inline constexpr auto kErfc = Elementwise::of<math::Erfc>(kRealTypes);
inline constexpr auto kAtan2 = Elementwise::of<math::Atan2>(kRealTypes);
inline constexpr auto kLog1p = Elementwise::of<math::Log1p>(kRealTypes);
inline constexpr auto kAsinh = Elementwise::of<math::Asinh>(kRealTypes);
inline constexpr auto kAcosh = Elementwise::of<math::Acosh>(kRealTypes);
inline constexpr auto kSinh = Elementwise::of<math::Sinh>(kRealTypes);
inline constexpr auto kCosh = Elementwise::of<math::Cosh>(kRealTypes);
inline constexpr auto kSinc = Elementwise::of<math::Sinc>(kRealTypes);
inline constexpr auto kErfinv = Elementwise::of<math::Erfinv>(kRealTypes);
inline constexpr auto kLogit = Elementwise::of<math::Logit>(kRealTypes);
inline constexpr auto kXLogY = Elementwise::of<math::XLogY>(kRealTypes);
inline constexpr auto kLogAddExp = Elementwise::of<math::LogAddExp>(kFloats);
inline constexpr auto kLogAddExp2 = Elementwise::of<math::LogAddExp2>(kFloats);
inline constexpr auto kSigmoid = Elementwise::of<math::Sigmoid>(kRealTypes);
inline constexpr auto kSilu = Elementwise::of<math::Silu>(kFloats);
inline constexpr auto kSwiGlu = Elementwise::of<math::SwiGlu>(kFloats);
inline constexpr auto kGelu = Elementwise::of<math::Gelu>(kFloats);
inline constexpr auto kTanhGelu = Elementwise::of<math::TanhGelu>(kFloats);
inline constexpr auto kRelu = Elementwise::of<math::Relu>(kNumberTypes);
inline constexpr auto kLeakyRelu = Elementwise::of<math::LeakyRelu>(kFloats);
inline constexpr auto kElu = Elementwise::of<math::Elu>(kFloats);
inline constexpr auto kHardsigmoid = Elementwise::of<math::Hardsigmoid>(kFloats);
inline constexpr auto kHardswish = Elementwise::of<math::Hardswish>(kFloats);
inline constexpr auto kSoftplus = Elementwise::of<math::Softplus>(kFloats);
inline constexpr auto kGlu = Elementwise::of<math::Glu>(kFloats);
inline constexpr auto kAddRelu = Elementwise::of<math::AddRelu>(kFloats | kIndexTypes);
inline constexpr auto kPrelu = Elementwise::of<math::Prelu>(kFloats);
inline constexpr auto kLogSigmoid = Elementwise::of<math::LogSigmoid>(kFloats);
inline constexpr auto kMish = Elementwise::of<math::Mish>(kFloats);
inline constexpr auto kHardshrink = Elementwise::of<math::Hardshrink>(kFloats);
inline constexpr auto kSoftshrink = Elementwise::of<math::Softshrink>(kFloats);
inline constexpr auto kThresholdBackward = Elementwise::of<math::ThresholdBackward>(kNumberTypes);
inline constexpr auto kTanhBackward = Elementwise::of<math::TanhBackward>(kFloats);
inline constexpr auto kSigmoidBackward = Elementwise::of<math::SigmoidBackward>(kFloats);
inline constexpr auto kSiluBackward = Elementwise::of<math::SiluBackward>(kFloats);
inline constexpr auto kGeluBackward = Elementwise::of<math::GeluBackward>(kFloats);
inline constexpr auto kTanhGeluBackward = Elementwise::of<math::TanhGeluBackward>(kFloats);
inline constexpr auto kHardtanhBackward = Elementwise::of<math::HardtanhBackward>(kFloats);
inline constexpr auto kHardsigmoidBackward = Elementwise::of<math::HardsigmoidBackward>(kFloats);
inline constexpr auto kHardswishBackward = Elementwise::of<math::HardswishBackward>(kFloats);
inline constexpr auto kShrinkBackward = Elementwise::of<math::ShrinkBackward>(kFloats);
inline constexpr auto kPreluBackward = Elementwise::of<math::PreluBackward>(kFloats);
inline constexpr auto kPreluSlopeBackward = Elementwise::of<math::PreluSlopeBackward>(kFloats);
inline constexpr auto kEluDerivative = Elementwise::of<math::EluDerivative>(kFloats);
inline constexpr auto kEluDerivativeOfResult =
    Elementwise::of<math::EluDerivativeOfResult>(kFloats);
inline constexpr auto kSoftplusBackward = Elementwise::of<math::SoftplusBackward>(kFloats);
inline constexpr auto kLogSigmoidBackward = Elementwise::of<math::LogSigmoidBackward>(kFloats);
inline constexpr auto kMishBackward = Elementwise::of<math::MishBackward>(kFloats);
inline constexpr auto kGluGateBackward = Elementwise::of<math::GluGateBackward>(kFloats);
inline constexpr auto kLogitBackward = Elementwise::of<math::LogitBackward>(kFloats);

void plan_add(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
void plan_sub(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& alpha,
              const Tensor& out);
// `exponent` is a scalar.
void plan_power(Plan& plan, const Tensor& self, const Tensor& exponent, const Tensor& out);
void plan_copy(Plan& plan, const Tensor& self, const Tensor& source);
void plan_zero(Plan& plan, const Tensor& self);

}  // namespace foothill::ops
