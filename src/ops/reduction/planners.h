// Reductions, scans and sorts. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

enum class NaNs : uint8_t { kPassedOn, kLeftOut };
enum class Spread : uint8_t { kVariance, kDeviation };

// add_n.cpp
void plan_add_n(Plan& plan, const Tensors& tensors, const Tensor& out);

// logical.cpp
void plan_any_or_all(Plan& plan, Reduce::Kind kind, const Tensor& self, const Dims& dims, bool keep,
                     const Tensor& out);
void plan_equal(Plan& plan, const Tensor& self, const Tensor& other, const Tensor& out);
void plan_scalar_isin(Plan& plan, const Tensor& element, const Tensor& tested, bool unique,
                      bool invert, const Tensor& out);
void plan_isin_scalar(Plan& plan, const Tensor& elements, const Tensor& tested, bool unique,
                      bool invert, const Tensor& out);

// reductions.cpp
void plan_sum(Plan& plan, const Tensor& self, const Dims& dims, bool keep, DType dtype,
              const Tensor& out);
void plan_mean(Plan& plan, const Tensor& self, const Dims& dims, bool keep, DType dtype,
               const Tensor& out);
void plan_norm(Plan& plan, const Tensor& self, const Tensor& p, const Dims& dims, bool keep,
               const Tensor& out);
void plan_min_or_max(Plan& plan, Reduce::Kind kind, const Tensor& self, const Dims& dims, bool keep,
                     const Tensor& out);
void plan_argmin_or_argmax(Plan& plan, Reduce::Kind kind, const Tensor& self, int64_t dim,
                           bool keep, const Tensor& out);
void plan_vector_norm(Plan& plan, const Tensor& self, const Tensor& order, const Dims& dims,
                      bool keep, DType dtype, const Tensor& out);
void plan_min_or_max_of_all(Plan& plan, Reduce::Kind kind, const Tensor& self, const Tensor& out);
void plan_prod_of_all(Plan& plan, const Tensor& self, DType dtype, const Tensor& out);
void plan_prod(Plan& plan, const Tensor& self, int64_t dim, bool keep, DType dtype,
               const Tensor& out);
void plan_aminmax(Plan& plan, const Tensor& self, const Dims& dims, bool keep, const Tensor& least,
                  const Tensor& greatest);
void plan_aminmax_of_all(Plan& plan, const Tensor& self, const Tensor& least,
                         const Tensor& greatest);
void plan_aminmax_along(Plan& plan, const Tensor& self, int64_t dim, bool keep, const Tensor& least,
                        const Tensor& greatest);

// scans.cpp
void plan_scan(Plan& plan, math::Combine combine, const Tensor& self, int64_t dim, DType dtype,
               const Tensor& out);
void plan_cumprod(Plan& plan, const Tensor& self, const Tensor& dim, DType dtype,
                  const Tensor& out);
void plan_cummin_or_cummax(Plan& plan, Formula replaces, const Tensor& self, int64_t dim,
                           const Tensor& values, const Tensor& positions);

// sorting.cpp
void plan_min_or_max_with_indices(Plan& plan, Reduce::Kind kind, const Tensor& self, int64_t dim,
                                  bool keep, const Tensor& values, const Tensor& positions);
void plan_topk(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool largest, bool sorted,
               const Tensor& values, const Tensor& positions);
void plan_kthvalue(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool keep,
                   const Tensor& values, const Tensor& positions);
void plan_median_along(Plan& plan, NaNs nans_rule, const Tensor& self, int64_t dim, bool keep,
                       const Tensor& values, const Tensor& positions);
void plan_median(Plan& plan, NaNs nans_rule, const Tensor& self, const Tensor& out);
void plan_search_sorted(Plan& plan, const Tensor& sequence, const Tensor& self, bool is_narrow,
                        bool from_right, const MaybeTensor& sorter, const Tensor& out);
void plan_argsort(Plan& plan, const Tensor& self, int64_t dim, bool descending, const Tensor& out);
void plan_sort(Plan& plan, const Tensor& self, bool stable, int64_t dim, bool descending,
               const Tensor& values, const Tensor& indices);

// statistics.cpp
void plan_var_or_std(Plan& plan, Spread spread, const Tensor& self, const Dims& dims,
                     int64_t correction, bool keep, const Tensor& out);
void plan_var_or_std_with_mean(Plan& plan, Spread spread, const Tensor& self, const Dims& dims,
                               int64_t correction, bool keep, const Tensor& out,
                               const Tensor& mean_out);
void plan_log_sum_exp(Plan& plan, const Tensor& self, const Dims& dims, bool keep,
                      const Tensor& out);
void plan_nansum(Plan& plan, const Tensor& self, const Dims& dims, bool keep, DType dtype,
                 const Tensor& out);
void plan_bincount(Plan& plan, const Tensor& self, const MaybeTensor& weights, int64_t least_length,
                   const Tensor& out);
void plan_histc(Plan& plan, const Tensor& self, int64_t bins, const Tensor& min, const Tensor& max,
                const Tensor& out);

// unique.cpp
void plan_unique(Plan& plan, const Tensor& self, bool sorted, bool inverts,
                 const DynamicTensor& out, const Tensor& inverse);
void plan_unique_with_counts(Plan& plan, const Tensor& self, bool sorted, bool inverts, bool counts,
                             const DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths);
void plan_unique_consecutive(Plan& plan, const Tensor& self, bool inverts, bool counts, int64_t dim,
                             DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths);
void plan_unique_dim(Plan& plan, const Tensor& self, bool sorted, bool inverts, int64_t dim,
                     DynamicTensor& out, const Tensor& inverse, const DynamicTensor& lengths);

}  // namespace foothill::ops
