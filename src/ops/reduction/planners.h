// Reductions, scans and sorts. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

enum class NaNs : uint8_t { kPassedOn, kLeftOut };
enum class Spread : uint8_t { kVariance, kDeviation };

// add_n.cpp
void plan_add_n(PlanBuilder builder, const Tensors& tensors, const Tensor& out);

// logical.cpp
void plan_any_or_all(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, const Dims& dims,
                     bool keep, const Tensor& out);
void plan_equal(PlanBuilder builder, const Tensor& self, const Tensor& other, const Tensor& out);
void plan_scalar_isin(PlanBuilder builder, const Tensor& element, const Tensor& tested, bool unique,
                      bool invert, const Tensor& out);
void plan_isin_scalar(PlanBuilder builder, const Tensor& elements, const Tensor& tested,
                      bool unique, bool invert, const Tensor& out);

// reductions.cpp
void plan_sum(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep, DType dtype,
              const Tensor& out);
void plan_mean(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep, DType dtype,
               const Tensor& out);
void plan_norm(PlanBuilder builder, const Tensor& self, const Tensor& p, const Dims& dims,
               bool keep, const Tensor& out);
inline void plan_whole_norm(PlanBuilder builder, const Tensor& self, const Tensor& p,
                            const Tensor& out) {
  plan_norm(builder, self, p, {}, false, out);
}
void plan_min_or_max(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, const Dims& dims,
                     bool keep, const Tensor& out);
void plan_argmin_or_argmax(PlanBuilder builder, Reduce::Kind kind, const Tensor& self, int64_t dim,
                           bool keep, const Tensor& out);
void plan_vector_norm(PlanBuilder builder, const Tensor& self, const Tensor& order,
                      const Dims& dims, bool keep, DType dtype, const Tensor& out);
void plan_min_or_max_of_all(PlanBuilder builder, Reduce::Kind kind, const Tensor& self,
                            const Tensor& out);
void plan_prod_of_all(PlanBuilder builder, const Tensor& self, DType dtype, const Tensor& out);
void plan_prod(PlanBuilder builder, const Tensor& self, int64_t dim, bool keep, DType dtype,
               const Tensor& out);
void plan_aminmax(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep,
                  const Tensor& least, const Tensor& greatest);
void plan_aminmax_of_all(PlanBuilder builder, const Tensor& self, const Tensor& least,
                         const Tensor& greatest);
void plan_aminmax_along(PlanBuilder builder, const Tensor& self, int64_t dim, bool keep,
                        const Tensor& least, const Tensor& greatest);
void plan_mean_or_copy(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep,
                       bool copies_without_dims, const Tensor& out);
void plan_global_average_pool(PlanBuilder builder, const Tensor& self, const Tensor& out);

// scans.cpp
void plan_scan(PlanBuilder builder, Scan::Kind kind, const Tensor& self, int64_t dim, DType dtype,
               const Tensor& out);
void plan_cumprod(PlanBuilder builder, const Tensor& self, const Tensor& dim, DType dtype,
                  const Tensor& out);
void plan_cummin_or_cummax(PlanBuilder builder, Scan::Kind kind, const Tensor& self, int64_t dim,
                           const Tensor& values, const Tensor& positions);

// sorting.cpp
void plan_min_or_max_with_indices(PlanBuilder builder, Reduce::Kind kind, const Tensor& self,
                                  int64_t dim, bool keep, const Tensor& values,
                                  const Tensor& positions);
void plan_topk(PlanBuilder builder, const Tensor& self, int64_t k, int64_t dim, bool largest,
               bool sorted, const Tensor& values, const Tensor& positions);
void plan_kthvalue(PlanBuilder builder, const Tensor& self, int64_t k, int64_t dim, bool keep,
                   const Tensor& values, const Tensor& positions);
void plan_median_along(PlanBuilder builder, NaNs nans_rule, const Tensor& self, int64_t dim,
                       bool keep, const Tensor& values, const Tensor& positions);
void plan_median(PlanBuilder builder, NaNs nans_rule, const Tensor& self, const Tensor& out);
void plan_search_sorted(PlanBuilder builder, const Tensor& sequence, const Tensor& self,
                        bool is_narrow, bool from_right, const MaybeTensor& sorter,
                        const Tensor& out);
void plan_argsort(PlanBuilder builder, const Tensor& self, int64_t dim, bool descending,
                  const Tensor& out);
void plan_sort(PlanBuilder builder, const Tensor& self, bool stable, int64_t dim, bool descending,
               const Tensor& values, const Tensor& indices);
void plan_bucketize(PlanBuilder builder, const Tensor& self, const Tensor& boundaries,
                    bool is_narrow, bool from_right, const Tensor& out);

// statistics.cpp
void plan_var_or_std(PlanBuilder builder, Spread spread, const Tensor& self, const Dims& dims,
                     int64_t correction, bool keep, const Tensor& out);
void plan_var_or_std_with_mean(PlanBuilder builder, Spread spread, const Tensor& self,
                               const Dims& dims, int64_t correction, bool keep, const Tensor& out,
                               const Tensor& mean_out);
void plan_log_sum_exp(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep,
                      const Tensor& out);
void plan_nansum(PlanBuilder builder, const Tensor& self, const Dims& dims, bool keep, DType dtype,
                 const Tensor& out);
void plan_bincount(PlanBuilder builder, const Tensor& self, const MaybeTensor& weights,
                   int64_t least_length, const Tensor& out);
void plan_histc(PlanBuilder builder, const Tensor& self, int64_t bins, const Tensor& min,
                const Tensor& max, const Tensor& out);

// unique.cpp
void plan_unique(PlanBuilder builder, const Tensor& self, bool sorted, bool inverts,
                 const DynamicTensor& out, const Tensor& inverse);
void plan_unique_with_counts(PlanBuilder builder, const Tensor& self, bool sorted, bool inverts,
                             bool counts, const DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths);
void plan_unique_consecutive(PlanBuilder builder, const Tensor& self, bool inverts, bool counts,
                             int64_t dim, DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths);
void plan_unique_dim(PlanBuilder builder, const Tensor& self, bool sorted, bool inverts,
                     int64_t dim, DynamicTensor& out, const Tensor& inverse,
                     const DynamicTensor& lengths);

}  // namespace foothill::ops
