// Reductions to a bool: any, all, equal and isin.
#include "ops/common/steps.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;
using namespace steps;

namespace {

// `kind` is kMax for any, and kMin for all.
void add_truth(Plan& plan, Kind kind, const View& self, DimSet reduced, const Tensor& out) {
  require_dtype(out, {DType::kBool, DType::kU8});
  const View target = kept_output(out, self, reduced);
  if (self.count() > 0) return add_reduce(plan, kind, DType::kBool, self, reduced, target);
  add_copy(plan, target, filled(kind == Kind::kMin ? 1 : 0, target.shape()));
}

void add_matches(Plan& plan, const View& target, const Tensor& tensor, const Tensor& scalar,
                 bool invert) {
  require_dtype(tensor, kRealTypes);
  require_dtype(scalar, kRealTypes);
  // A narrow integer must not match what the scalar would wrap to.
  const DType promoted = promoted_dtype(tensor, scalar);
  const DType dtype = kFloats.contains(promoted) ? promoted : DType::kI64;
  plan.add(Map{invert ? Formula::kNe : Formula::kEq, dtype}, target, tensor,
           View::of_constant(scalar.constant.to(dtype), tensor.shape()));
}

}  // namespace

void plan_any_or_all(Plan& plan, Reduce::Kind kind, const Tensor& self, const Dims& dims,
                     bool /*keep*/, const Tensor& out) {
  add_truth(plan, kind, self, named_dims(dims, self, "dim"), out);
}

void plan_equal(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& out) {
  const DType dtype = promoted_dtype(self, other);
  if (self.shape() != other.shape()) return add_truth(plan, Kind::kMin, filled(0, {}), {}, out);
  const auto real_numbers = [&](const View& view) {
    const View cast = as_dtype(plan, view, dtype);
    return kComplexTypes.contains(dtype) ? complex_parts(cast) : cast;
  };
  const View a = real_numbers(self);
  const View b = real_numbers(other);
  add_truth(plan, Kind::kMin,
            result_of(plan, Map{Formula::kEq, a.dtype}, DType::kBool, a.shape(), a, b),
            DimSet().set(), out);
}

void plan_scalar_isin(Plan& plan, const Tensor& element, const Tensor& tested, bool /*unique*/,
                      bool invert, const Tensor& out) {
  const View matches = plan.temporary(DType::kBool, tested.shape());
  add_matches(plan, matches, tested, element, invert);
  add_truth(plan, invert ? Kind::kMin : Kind::kMax, matches, DimSet().set(), out);
}

void plan_isin_scalar(Plan& plan, const Tensor& elements, const Tensor& tested, bool /*unique*/,
                      bool invert, const Tensor& out) {
  require_same_shape(out, elements);
  add_matches(plan, out, elements, tested, invert);
}

}  // namespace foothill::ops
