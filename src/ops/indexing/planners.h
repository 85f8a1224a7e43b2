// Operators that read or write at indices or masks. A planner expects the dtypes that
// operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// advanced.cpp
void plan_index(Plan& plan, const Tensor& self, const Tensors& indices, const Tensor& out);
void plan_index_put(Plan& plan, const Tensor& self, const Tensors& indices, const Tensor& values,
                    bool accumulate, bool unsafe);
void plan_put(Plan& plan, const Tensor& self, const Tensor& index, const Tensor& source,
              bool accumulate);

// embedding.cpp
void plan_embedding_dense_backward(Plan& plan, const Tensor& grad, const Tensor& indices,
                                   int64_t weights, int64_t padding, bool scales_by_frequency,
                                   const Tensor& out);
void plan_embedding_bag(Plan& plan, const Tensor& weight, const Tensor& indices,
                        const Tensor& offsets, bool scales_by_frequency, int64_t mode, bool sparse,
                        const MaybeTensor& factors, bool has_last_offset, int64_t padding,
                        const Tensor& out, const Tensor& bag_out, const Tensor& size_out,
                        const Tensor& winners_out);
void plan_embedding_renorm(Plan& plan, const Tensor& self, const Tensor& indices, double limit,
                           double order);

// masks.cpp
void plan_masked_select(Plan& plan, const Tensor& self, const Tensor& mask,
                        const DynamicTensor& out);
void plan_nonzero(Plan& plan, const Tensor& self, const DynamicTensor& out);
void plan_nonzero_transposed(Plan& plan, const Tensor& self, DynamicTensor& out);
void plan_masked_scatter(Plan& plan, const Tensor& self, const Tensor& mask, const Tensor& source);

// one_hot.cpp
void plan_one_hot(Plan& plan, const Tensor& self, int64_t classes, const Tensor& on,
                  const Tensor& off, int64_t axis, const Tensor& out);

// scatter.cpp
void plan_scatter(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                  const Tensor& source, int64_t reduce, const Tensor& out);
void plan_scatter_add(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& source, const Tensor& out);
void plan_gather(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                 const Tensor& out);

// scatter_nd.cpp
void plan_scatter_nd(Plan& plan, const Tensor& data, const Tensor& indices, const Tensor& updates,
                     const Tensor& out);

// slices.cpp
void plan_gather_slices(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                        const Tensor& out);
void plan_index_select(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                       const Tensor& out);
void plan_embedding(Plan& plan, const Tensor& weight, const Tensor& indices, const Tensor& out);
void plan_index_copy(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& source, const Tensor& out);
void plan_index_fill_listed(Plan& plan, const Tensor& self, int64_t dim, const Dims& index,
                            const Tensor& value, const Tensor& out);
void plan_index_add(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                    const Tensor& source, const Tensor& alpha, const Tensor& out);
void plan_index_fill(Plan& plan, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& value, const Tensor& out);

// take.cpp
void plan_take(Plan& plan, const Tensor& self, const Tensor& index, const Tensor& out);

}  // namespace foothill::ops
