// Operators that create, copy, pad or rearrange elements. A planner expects the dtypes that
// operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

enum class PadMode : uint8_t { kReflect, kReplicate };

// arange.cpp
void plan_arange(PlanBuilder builder, const Tensor& start, const Tensor& end, const Tensor& step,
                 const Tensor& out);
void plan_range(PlanBuilder builder, const Tensor& start, const Tensor& end, const Tensor& step,
                const Tensor& out);
void plan_linspace(PlanBuilder builder, const Tensor& start, const Tensor& end, int64_t steps,
                   const Tensor& out);
void plan_log_space(PlanBuilder builder, const Tensor& start, const Tensor& end, int64_t steps,
                    double base, const Tensor& out);

// confusion_transpose.cpp
void plan_confusion_transpose(PlanBuilder builder, const Tensor& x, const Dims& order,
                              const Dims& shape, bool transposes_first, const Tensor& out);

// pad.cpp
void plan_constant_pad(PlanBuilder builder, const Tensor& self, const Dims& pad,
                       const Tensor& value, const Tensor& out);
void plan_edge_pad(PlanBuilder builder, PadMode mode, size_t rank, const Tensor& self,
                   const Dims& padding, const Tensor& out);

// pad_backward.cpp
void plan_edge_pad_backward(PlanBuilder builder, PadMode mode, size_t rank, const Tensor& gradient,
                            const Tensor& self, const Dims& padding, const Tensor& out);

// rearrange.cpp
void plan_cat(PlanBuilder builder, const Tensors& tensors, int64_t dim, const Tensor& out);
void plan_stack(PlanBuilder builder, const Tensors& tensors, int64_t dim, const Tensor& out);
void plan_repeat(PlanBuilder builder, const Tensor& self, const Dims& repeats, const Tensor& out);
void plan_permute(PlanBuilder builder, const Tensor& self, const Dims& dims, const Tensor& out);
void plan_slice(PlanBuilder builder, const Tensor& self, int64_t dim, int64_t start, int64_t end,
                int64_t step, const Tensor& out);
void plan_flip(PlanBuilder builder, const Tensor& self, const Dims& dims, const Tensor& out);
void plan_roll(PlanBuilder builder, const Tensor& x, const Dims& shifts, const Dims& dims,
               const Tensor& out);
void plan_channel_shuffle(PlanBuilder builder, const Tensor& self, int64_t groups,
                          const Tensor& out);
void plan_slice_along_axes(PlanBuilder builder, const Tensor& self, const Dims& starts,
                           const Dims& ends, const Dims& axes, const Dims& steps,
                           const Tensor& out);
void plan_expand(PlanBuilder builder, const Tensor& self, const Dims& size, const Tensor& out);
void plan_flatten(PlanBuilder builder, const Tensor& self, int64_t axis, const Tensor& out);

// repeat_interleave.cpp
void plan_repeat_interleave_int_with_dim(PlanBuilder builder, const Tensor& self, int64_t repeats,
                                         int64_t dim, int64_t output_size, const Tensor& out);
void plan_repeat_interleave_int(PlanBuilder builder, const Tensor& self, int64_t repeats,
                                int64_t output_size, const Tensor& out);
void plan_repeat_interleave_with_dim(PlanBuilder builder, const Tensor& self, const Tensor& repeats,
                                     int64_t dim, int64_t total, const Tensor& out);
void plan_repeat_interleave(PlanBuilder builder, const Tensor& self, const Tensor& repeats,
                            int64_t total, const Tensor& out);
void plan_repeat_interleave_tensor(PlanBuilder builder, const Tensor& repeats, int64_t total,
                                   const Tensor& out);
void plan_repeat_interleave_grad(PlanBuilder builder, const Tensor& gradient, const Tensor& repeats,
                                 int64_t dim, const Tensor& out);

// split.cpp
void plan_split_with_size(PlanBuilder builder, const Tensor& self, const Dims& sizes, int64_t dim,
                          const Tensors& out);
void plan_split_evenly(PlanBuilder builder, const Tensor& self, uint64_t length, int64_t dim,
                       const Tensors& out);

// strided_slice.cpp
// Bit i of each mask is about entry i of begin, end and strides.
struct SliceMasks {
  int64_t begin;
  int64_t end;
  int64_t ellipsis;
  int64_t new_axis;
  int64_t shrink_axis;
};

void plan_strided_slice(PlanBuilder builder, const SliceMasks& masks, const Tensor& self,
                        const Dims& begin, const Dims& end, const Dims& strides, const Tensor& out);

// triangle.cpp
void plan_tril_or_triu(PlanBuilder builder, bool upper, const Tensor& self, int64_t diagonal,
                       const Tensor& out);
void plan_eye(PlanBuilder builder, int64_t rows, int64_t columns, const Tensor& out);
void plan_fill_diagonal(PlanBuilder builder, const Tensor& self, const Tensor& value, bool wraps);

// chunk_cat.cpp
void plan_chunk_cat(PlanBuilder builder, const Tensors& tensors, int64_t dim, int64_t chunk_count,
                    const Tensor& out);

}  // namespace foothill::ops
