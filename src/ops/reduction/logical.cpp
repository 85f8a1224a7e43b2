// Reductions to a bool: any, all, equal and isin.
#include "ops/common/indices.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;

namespace {

// `kind` is kMax for any, and kMin for all.
void add_truth(PlanBuilder builder, Kind kind, const View& self, DimSet reduced,
               const Tensor& out) {
  require_dtype(out, {DType::kBool, DType::kU8});
  const View target = kept_output(out, self, reduced);
  if (self.count() > 0) return add_reduce(builder, kind, DType::kBool, self, reduced, target);
  builder.store(target, filled(kind == Kind::kMin ? 1 : 0, target.shape()));
}

void add_matches(PlanBuilder builder, const View& target, const Tensor& tensor,
                 const Tensor& scalar, bool invert) {
  require_dtype(tensor, kRealTypes);
  require_dtype(scalar, kRealTypes);
  // A narrow integer must not match what the scalar would wrap to.
  const DType promoted = promoted_dtype(tensor, scalar);
  const DType dtype = kFloats.contains(promoted) ? promoted : DType::kI64;
  builder.add(Map{invert ? Formula::kNe : Formula::kEq, dtype}, target, tensor,
              View::of_constant(scalar.constant.to(dtype), tensor.shape()));
}

}  // namespace

void plan_any_or_all(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, const Dims& dims,
                     bool /*keep*/, const Tensor& out) {
  add_truth(builder, kind, self, named_dims(dims, self, "dim"), out);
}

void plan_equal(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& out) {
  const DType dtype = promoted_dtype(self, other);
  if (self.shape() != other.shape()) return add_truth(builder, Kind::kMin, filled(0, {}), {}, out);
  const auto real_numbers = [&](const View& view) {
    const View cast = builder.cast(view, dtype);
    return kComplexTypes.contains(dtype) ? complex_parts(cast) : cast;
  };
  const View a = real_numbers(self);
  const View b = real_numbers(other);
  add_truth(builder, Kind::kMin,
            builder.add_temporary(Map{Formula::kEq, a.dtype}, DType::kBool, a.shape(), a, b),
            DimSet().set(), out);
}

void plan_scalar_isin(PlanBuilder builder, const Tensor& element, const Tensor& tested,
                      bool /*unique*/, bool invert, const Tensor& out) {
  const View matches = builder.empty(DType::kBool, tested.shape());
  add_matches(builder, matches, tested, element, invert);
  add_truth(builder, invert ? Kind::kMin : Kind::kMax, matches, DimSet().set(), out);
}

void plan_isin_scalar(PlanBuilder builder, const Tensor& elements, const Tensor& tested,
                      bool /*unique*/, bool invert, const Tensor& out) {
  require_same_shape(out, elements);
  add_matches(builder, out, elements, tested, invert);
}

}  // namespace foothill::ops
