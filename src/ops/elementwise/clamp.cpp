// Clamp and NanToNum.
#include <cmath>
#include <limits>

#include "ops/elementwise/planners.h"

namespace foothill::ops {
namespace {

constexpr Elementwise kClampBetween(Formula::kClampBetween, kOrderedTypes);
constexpr Elementwise kNanToNum(Formula::kNanToNum, kFloats);
constexpr auto kClamp = Elementwise(Formula::kClamp, kNumberTypes).promoting_parameters();

}  // namespace

void plan_clamp(PlanBuilder builder, const Tensor& self, const MaybeTensor& lowest,
                const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClamp(builder, self, *lowest, *highest, out);
  if (lowest) return kClampMin(builder, self, *lowest, out);
  if (highest) return kClampMax(builder, self, *highest, out);
  refuse("clipValueMinOptional and clipValueMaxOptional are both null; pass at least one");
}

void plan_clamp_by_tensors(PlanBuilder builder, const Tensor& self, const MaybeTensor& lowest,
                           const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClampBetween(builder, self, *lowest, *highest, out);
  if (lowest) return kMaximum(builder, self, *lowest, out);
  if (highest) return kMinimum(builder, self, *highest, out);
  refuse("minOptional and maxOptional are both null; pass at least one");
}

void plan_nan_to_num(PlanBuilder builder, const Tensor& self, float nan, float posinf, float neginf,
                     const Tensor& out) {
  if (!kFloats.contains(self.dtype)) return kTrunc(builder, self, out);
  // PyTorch's default for f64 is the largest double, which the float parameter makes infinite.
  const auto replacement = [&](const char* name, double value) {
    const bool overflowed = self.dtype == DType::kF64 && std::isinf(value);
    return scalar_named(
        name, overflowed ? std::copysign(std::numeric_limits<double>::max(), value) : value);
  };
  kNanToNum(builder, self, scalar_named("nan", nan), replacement("posinf", posinf),
            replacement("neginf", neginf), out);
}

}  // namespace foothill::ops
