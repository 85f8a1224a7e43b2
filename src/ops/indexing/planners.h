// Operators that read or write at indices or masks. A planner expects the dtypes that
// operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// advanced.cpp
void plan_index(PlanBuilder builder, const Tensor& self, const Tensors& indices, const Tensor& out);
void plan_index_put(PlanBuilder builder, const Tensor& self, const Tensors& indices,
                    const Tensor& values, bool accumulate, bool unsafe);
void plan_put(PlanBuilder builder, const Tensor& self, const Tensor& index, const Tensor& source,
              bool accumulate);

// embedding.cpp
void plan_embedding_dense_backward(PlanBuilder builder, const Tensor& grad, const Tensor& indices,
                                   int64_t weights, int64_t padding, bool scales_by_frequency,
                                   const Tensor& out);
void plan_embedding_bag(PlanBuilder builder, const Tensor& weight, const Tensor& indices,
                        const Tensor& offsets, bool scales_by_frequency, int64_t mode, bool sparse,
                        const MaybeTensor& factors, bool has_last_offset, int64_t padding,
                        const Tensor& out, const Tensor& bag_out, const Tensor& size_out,
                        const Tensor& winners_out);
void plan_embedding_renorm(PlanBuilder builder, const Tensor& self, const Tensor& indices,
                           double limit, double order);

// masks.cpp
void plan_masked_select(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                        const DynamicTensor& out);
void plan_nonzero(PlanBuilder builder, const Tensor& self, const DynamicTensor& out);
void plan_nonzero_transposed(PlanBuilder builder, const Tensor& self, DynamicTensor& out);
void plan_masked_scatter(PlanBuilder builder, const Tensor& self, const Tensor& mask,
                         const Tensor& source);

// one_hot.cpp
void plan_one_hot(PlanBuilder builder, const Tensor& self, int64_t classes, const Tensor& on,
                  const Tensor& off, int64_t axis, const Tensor& out);

// scatter.cpp
void plan_scatter(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                  const Tensor& source, int64_t reduce, const Tensor& out);
void plan_scatter_add(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& source, const Tensor& out);
void plan_gather(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                 const Tensor& out);
void plan_scatter_reduce(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                         const Tensor& source, int64_t reduce, bool includes_self,
                         const Tensor& out);

// scatter_nd.cpp
void plan_scatter_nd(PlanBuilder builder, const Tensor& data, const Tensor& indices,
                     const Tensor& updates, const Tensor& out);

// slices.cpp
void plan_gather_slices(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                        const Tensor& out);
void plan_gather_in_mode(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                         int64_t mode, const Tensor& out);
void plan_index_select(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                       const Tensor& out);
void plan_embedding(PlanBuilder builder, const Tensor& weight, const Tensor& indices,
                    const Tensor& out);
void plan_index_copy(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& source, const Tensor& out);
void plan_index_fill_listed(PlanBuilder builder, const Tensor& self, int64_t dim, const Dims& index,
                            const Tensor& value, const Tensor& out);
void plan_index_add(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                    const Tensor& source, const Tensor& alpha, const Tensor& out);
void plan_index_fill(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& value, const Tensor& out);

// take.cpp
void plan_take(PlanBuilder builder, const Tensor& self, const Tensor& index, const Tensor& out);

// coalesce.cpp
void plan_coalesce_sparse(PlanBuilder builder, const Tensor& keys, const Tensor& places,
                          const Tensor& indices, const Tensor& values, const Tensor& new_indices,
                          const Tensor& new_values);

}  // namespace foothill::ops
