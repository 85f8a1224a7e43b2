// Reductions of one pass: sums, means, norms, products, minima and maxima.
#include <cmath>

#include "ops/common/indices.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;

namespace {

void reduce_into(PlanBuilder builder, Kind kind, DType dtype, const View& self, DimSet reduced,
                 const Tensor& out, double order = 2) {
  add_reduce(builder, kind, dtype, self, reduced, kept_output(out, self, reduced), order);
}

void add_norm(PlanBuilder builder, const Tensor& self, const Tensor& p, const Dims& dims,
              const Tensor& out) {
  const double order = real_value(p);
  if (std::isnan(order)) refuse("{} is {}; it must be a number or an infinity", p.name, order);
  const DimSet reduced = named_dims(dims, self, "dim");
  if (order < 0 || std::isinf(order)) require_elements(self, reduced);
  const View source = kFloats.contains(self.dtype)
                          ? View(self)
                          : reduced_to(builder, DType::kF64, Kind::kNorm, complex_parts(self),
                                       DimSet().set(self.rank()));
  reduce_into(builder, Kind::kNorm, source.dtype, source, reduced, out, order);
}

// Reduce treats the two parts of a complex number separately, which suits only sums. So a complex
// product is the last of Scan's running products.
void add_complex_product(PlanBuilder builder, const View& self, DimSet reduced,
                         const View& target) {
  if (self.count() == 0) {
    return builder.store(target, filled(1, {}, target.dtype));
  }
  Dims order;
  for (const bool is_reduced : {false, true}) {
    for (size_t d = 0; d < self.rank(); ++d) {
      if (reduced[d] == is_reduced) order.push_back(static_cast<int64_t>(d));
    }
  }
  const int64_t length = self.count() / target.count();
  const View rows = builder.reshape(permuted(self, order), {target.count(), length});
  const View running = builder.add_temporary(Scan{Scan::Kind::kProduct, target.dtype}, target.dtype,
                                             rows.shape(), rows);
  builder.store(target, builder.reshape(sliced(running, 1, length - 1, 1), target.shape()));
}

void add_product(PlanBuilder builder, const Tensor& self, DimSet reduced, DType dtype,
                 const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  if (kComplexTypes.contains(dtype)) {
    return add_complex_product(builder, self, reduced, kept_output(out, self, reduced));
  }
  reduce_into(builder, Kind::kProduct, dtype, self, reduced, out);
}

}  // namespace

void plan_sum(PlanBuilder builder, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
              const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  reduce_into(builder, Kind::kSum, dtype, self, named_dims(dims, self, "dims"), out);
}

void plan_mean(PlanBuilder builder, const Tensor& self, const Dims& dims, bool /*keep*/,
               DType dtype, const Tensor& out) {
  require_result_dtype(self, dtype, out, kFloats | kComplexTypes);
  reduce_into(builder, Kind::kMean, dtype, self, named_dims(dims, self, "dim"), out);
}

void plan_norm(PlanBuilder builder, const Tensor& self, const Tensor& p, const Dims& dims,
               bool /*keep*/, const Tensor& out) {
  add_norm(builder, self, p, dims, out);
}

void plan_min_or_max(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, const Dims& dims,
                     bool /*keep*/, const Tensor& out) {
  require_dtype(self, kSortableTypes);
  require_same_dtype(out, self);
  const DimSet reduced = named_dims(dims, self, "dim");
  require_elements(self, reduced);
  reduce_into(builder, kind, self.dtype, self, reduced, out);
}

void plan_argmin_or_argmax(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, int64_t dim,
                           bool /*keep*/, const Tensor& out) {
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(out, self, along);
  const DimSet reduced = DimSet().set(along);
  require_elements(self, reduced);
  reduce_into(builder, kind, self.dtype, self, reduced, out);
}

void plan_vector_norm(PlanBuilder builder, const Tensor& self, const Tensor& order,
                      const Dims& dims, bool /*keep*/, DType dtype, const Tensor& out) {
  // torch-npu gives the norm of complex numbers their own dtype.
  require_result_dtype(out, dtype, out,
                       kComplexTypes.contains(self.dtype) ? kFloats | kComplexTypes : kFloats);
  add_norm(builder, self, order, dims, out);
}

void plan_min_or_max_of_all(PlanBuilder builder, Reduce::Kind kind, const Tensor& self,
                            const Tensor& out) {
  plan_min_or_max(builder, kind, self, {}, false, out);
}

void plan_prod_of_all(PlanBuilder builder, const Tensor& self, DType dtype, const Tensor& out) {
  add_product(builder, self, DimSet().set(), dtype, out);
}

void plan_prod(PlanBuilder builder, const Tensor& self, int64_t dim, bool /*keep*/, DType dtype,
               const Tensor& out) {
  add_product(builder, self, DimSet().set(wrap_dim_of_any_rank(dim, self)), dtype, out);
}

void plan_aminmax(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep,
                  const Tensor& least, const Tensor& greatest) {
  plan_min_or_max(builder, Kind::kMin, self, dims, keep, least);
  plan_min_or_max(builder, Kind::kMax, self, dims, keep, greatest);
}

void plan_aminmax_of_all(PlanBuilder builder, const Tensor& self, const Tensor& least,
                         const Tensor& greatest) {
  plan_aminmax(builder, self, {}, false, least, greatest);
}

void plan_aminmax_along(PlanBuilder builder, const Tensor& self, int64_t dim, bool keep,
                        const Tensor& least, const Tensor& greatest) {
  plan_aminmax(builder, self, {dim}, keep, least, greatest);
}

void plan_mean_or_copy(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep,
                       bool copies_without_dims, const Tensor& out) {
  if (!dims.empty() || !copies_without_dims) {
    return plan_mean(builder, self, dims, keep, out.dtype, out);
  }
  builder.store(reshaped_output(out, self.shape(), "self's shape"), self);
}

void plan_global_average_pool(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  require_rank(self, 3, kUsualMaxRank);
  Dims spatial;
  for (size_t d = 2; d < self.rank(); ++d) spatial.push_back(static_cast<int64_t>(d));
  plan_mean(builder, self, spatial, true, out.dtype, out);
}

}  // namespace foothill::ops
