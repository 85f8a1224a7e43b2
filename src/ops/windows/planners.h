// Convolution, pooling and resampling. A planner expects the dtypes that operators.toml declares.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "ops/common/checks.h"

namespace foothill::ops {

using UpsampleMode = math::Resampling::Mode;

struct UpsampleOptions {
  UpsampleMode mode;
  size_t rank;  // The number of dimensions that are resized.
  std::array<double, 3> scales{};
  bool aligns_corners = false;
};

// convolution.cpp
void plan_convolution(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                      const MaybeTensor& bias, const Dims& stride, const Dims& padding,
                      const Dims& dilation, bool is_transposed, const Dims& output_padding,
                      int64_t groups, const Tensor& out);
void plan_depthwise_convolution(PlanBuilder builder, const Tensor& self, const Tensor& weight,
                                const Dims& kernel, const MaybeTensor& bias, const Dims& stride,
                                const Dims& padding, const Dims& dilation, const Tensor& out);
void plan_convolution_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                               const Tensor& weight, const Dims& stride, const Dims& padding,
                               const Dims& dilation, bool is_transposed, const Dims& output_padding,
                               int64_t groups, const Dims& mask, const MaybeTensor& grad_input,
                               const MaybeTensor& grad_weight, const MaybeTensor& grad_bias);
void plan_conv_tbc(PlanBuilder builder, const Tensor& self, const Tensor& weight,
                   const Tensor& bias, int64_t pad, const Tensor& out);
void plan_conv_tbc_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& input,
                            const Tensor& weight, const Tensor& bias, int64_t pad,
                            const Tensor& grad_input, const Tensor& grad_weight,
                            const Tensor& grad_bias);

// folding.cpp
void plan_im2col(PlanBuilder builder, const Tensor& self, const Dims& kernel, const Dims& dilations,
                 const Dims& paddings, const Dims& strides, const Tensor& out);
void plan_im2col_backward(PlanBuilder builder, const Tensor& gradient, const Dims& sizes,
                          const Dims& kernel, const Dims& dilations, const Dims& paddings,
                          const Dims& strides, const Tensor& out);
void plan_unfold_grad(PlanBuilder builder, const Tensor& gradient, const Dims& sizes,
                      int64_t given_dim, int64_t size, int64_t step, const Tensor& out);

// grid.cpp
void plan_grid_sample(PlanBuilder builder, size_t rank, const Tensor& input, const Tensor& grid,
                      int64_t interpolation, int64_t padding, bool aligns_corners,
                      const Tensor& out);
void plan_grid_sample_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                               const Tensor& input, const Tensor& grid, int64_t interpolation,
                               int64_t padding, bool aligns_corners, const Dims& mask,
                               const MaybeTensor& grad_input, const MaybeTensor& grad_grid);
void plan_affine_grid(PlanBuilder builder, const Tensor& theta, const Dims& size,
                      bool aligns_corners, const Tensor& out);

// max_pooling.cpp
void plan_max_pool(PlanBuilder builder, const Tensor& self, const Dims& kernel, const Dims& strides,
                   int64_t auto_pad, const Dims& pads, const Dims& dilations, int64_t ceil_mode,
                   const Tensor& out);
void plan_max_pool_with_indices(PlanBuilder builder, size_t rank, const Tensor& self,
                                const Dims& kernel, const Dims& stride, const Dims& padding,
                                const Dims& dilation, bool ceil_mode, const Tensor& out,
                                const Tensor& indices);
void plan_max_pool_with_indices_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                         const Tensor& self, const Tensor& indices,
                                         const Dims& kernel, const Dims& stride,
                                         const Dims& padding, const Dims& dilation, bool ceil_mode,
                                         const Tensor& out);
void plan_max_pool_with_mask(PlanBuilder builder, const Tensor& self, const Dims& kernel,
                             const Dims& stride, const Dims& padding, const Dims& dilation,
                             bool ceil_mode, const Tensor& out, const Tensor& indices);
void plan_max_pool_with_mask_backward(PlanBuilder builder, const Tensor& gradient,
                                      const Tensor& self, const Tensor& indices, const Dims& kernel,
                                      const Dims& stride, const Dims& padding, const Dims& dilation,
                                      bool ceil_mode, const Tensor& out);
void plan_adaptive_max_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out, const Tensor& indices);
void plan_adaptive_max_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& indices, const Tensor& out);
void plan_max_unpool(PlanBuilder builder, size_t rank, const Tensor& self, const Tensor& indices,
                     const Dims& sizes, const Tensor& out);

// pooling.cpp
void plan_avg_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& kernel,
                   const Dims& strides, const Dims& paddings, bool ceil_mode, bool counts_padding,
                   int64_t divisor, const Tensor& out);
void plan_avg_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                            const Tensor& self, const Dims& kernel, const Dims& strides,
                            const Dims& paddings, bool ceil_mode, bool counts_padding,
                            int64_t divisor, const Tensor& out);
void plan_adaptive_avg_pool(PlanBuilder builder, size_t rank, const Tensor& self, const Dims& sizes,
                            const Tensor& out);
void plan_adaptive_avg_pool_backward(PlanBuilder builder, size_t rank, const Tensor& gradient,
                                     const Tensor& self, const Tensor& out);

// upsample.cpp
void plan_upsample(PlanBuilder builder, const UpsampleOptions& options, const Tensor& self,
                   const Dims& sizes, const Tensor& out);
void plan_upsample_backward(PlanBuilder builder, const UpsampleOptions& options,
                            const Tensor& gradient, const Dims& sizes, const Dims& input_shape,
                            const Tensor& out);
void plan_resize(PlanBuilder builder, const Tensor& self, const std::vector<float>& scales,
                 std::string_view mode, const Tensor& out);

}  // namespace foothill::ops
