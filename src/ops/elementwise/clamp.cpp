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

void plan_clamp(Plan& plan, const Tensor& self, const MaybeTensor& lowest,
                const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClamp(plan, self, *lowest, *highest, out);
  if (lowest) return kClampMin(plan, self, *lowest, out);
  if (highest) return kClampMax(plan, self, *highest, out);
  refuse("clipValueMinOptional and clipValueMaxOptional are both null; pass at least one");
}

void plan_clamp_by_tensors(Plan& plan, const Tensor& self, const MaybeTensor& lowest,
                           const MaybeTensor& highest, const Tensor& out) {
  if (lowest && highest) return kClampBetween(plan, self, *lowest, *highest, out);
  if (lowest) return kMaximum(plan, self, *lowest, out);
  if (highest) return kMinimum(plan, self, *highest, out);
  refuse("minOptional and maxOptional are both null; pass at least one");
}

void plan_nan_to_num(Plan& plan, const Tensor& self, float nan, float posinf, float neginf,
                     const Tensor& out) {
  if (!kFloats.contains(self.dtype)) return kTrunc(plan, self, out);
  // PyTorch's default for f64 is the largest double, which the float parameter makes infinite.
  const auto replacement = [&](const char* name, double value) {
    const bool overflowed = self.dtype == DType::kF64 && std::isinf(value);
    return scalar_named(
        name, overflowed ? std::copysign(std::numeric_limits<double>::max(), value) : value);
  };
  kNanToNum(plan, self, scalar_named("nan", nan), replacement("posinf", posinf),
            replacement("neginf", neginf), out);
}

}  // namespace foothill::ops
