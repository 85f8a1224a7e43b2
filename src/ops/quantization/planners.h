// Quantisation, and the operators that are fused with it. A planner expects the dtypes that
// operators.toml declares.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// activations.cpp
struct SwiGluMode {
  bool activates_left;
  int64_t dim = -1;
  int64_t kind = 0;
  double limit = 0;
  double alpha = 0;
  double bias = 0;
};

void plan_dequant_swiglu_quant(PlanBuilder builder, const SwiGluMode& mode, DType dst_type,
                               std::string_view round_mode, const Tensor& x,
                               const MaybeTensor& weight_scale, const MaybeTensor& activation_scale,
                               const MaybeTensor& bias, const MaybeTensor& quant_scale,
                               const MaybeTensor& quant_offset, const MaybeTensor& group_index,
                               std::string_view quant_mode, const Tensor& y, const Tensor& scale);
void plan_swiglu_quant(PlanBuilder builder, const Tensor& x, const MaybeTensor& smooth_scales,
                       const MaybeTensor& offsets, const MaybeTensor& group_index,
                       bool activates_left, std::string_view quant_mode, int64_t group_list_type,
                       DType dst_type, const Tensor& y, const Tensor& scale);
void plan_gelu_quant(PlanBuilder builder, const Tensor& self, const MaybeTensor& input_scale,
                     const MaybeTensor& input_offset, std::string_view approximate,
                     std::string_view quant_mode, std::string_view round_mode, DType dst_type,
                     const Tensor& y, const MaybeTensor& scale);

// dynamic.cpp
struct DynamicQuantMode {
  bool is_symmetric = true;
  std::string_view sharing = "pertoken";
  double dst_type_max = 0;
};

void plan_dynamic_quant(PlanBuilder builder, const DynamicQuantMode& mode, const Tensor& x,
                        const MaybeTensor& smooth_scales, const MaybeTensor& group_index,
                        DType dst_type, const Tensor& y, const Tensor& scale,
                        const MaybeTensor& offset);
void plan_dynamic_block_quant(PlanBuilder builder, double dst_type_max, const Tensor& x,
                              double min_scale, std::string_view round_mode, DType dst_type,
                              int64_t block_rows, int64_t block_columns, const Tensor& y,
                              const Tensor& scale);
void plan_flat_quant(PlanBuilder builder, double dst_type_max, const Tensor& x, const Tensor& left,
                     const Tensor& right, double clip_ratio, const Tensor& out,
                     const Tensor& scale);

// norms.cpp
struct AddedNorm {
  Tensor x1;
  Tensor x2;
  Tensor gamma;
  MaybeTensor beta;
  double epsilon;
  Tensor x_out;
};

// One of the two quantisations of such a norm.
struct StaticBranch {
  MaybeTensor scale;
  MaybeTensor offset;
  Tensor out;
};
struct DynamicBranch {
  MaybeTensor smooth_scale;
  Tensor out;
  Tensor scale_out;
};

void plan_rms_norm_quant(PlanBuilder builder, const Tensor& x, const Tensor& gamma,
                         const Tensor& beta, const Tensor& scale, const Tensor& offset,
                         double epsilon, const Tensor& y);
void plan_add_rms_norm_quant(PlanBuilder builder, const AddedNorm& norm,
                             const std::array<StaticBranch, 2>& branches, int64_t axis,
                             bool divides);
void plan_add_rms_norm_dynamic_quant(PlanBuilder builder, const AddedNorm& norm,
                                     const std::array<DynamicBranch, 2>& branches,
                                     const std::optional<Dims>& output_mask);

// packed_scales.cpp
void plan_trans_quant_param(PlanBuilder builder, int64_t round_mode, const Tensor& scale,
                            const MaybeTensor& offset, const Tensor& out);

// products.cpp
void plan_fused_quant_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                             const Tensor& x1_scale, const Tensor& x2_scale,
                             const MaybeTensor& bias, std::string_view fused_op, const Tensor& out);
void plan_quant_matmul_dequant(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                               const Tensor& weight_scale, const MaybeTensor& x_scale,
                               const MaybeTensor& smooth_scale,
                               std::optional<std::string_view> x_mode, bool transposes_weight,
                               const Tensor& out);
void plan_weight_quant_matmul_v3(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                                 const Tensor& scale, const MaybeTensor& offset,
                                 const MaybeTensor& bias, int group_size, int inner_precise,
                                 const Tensor& out);
void plan_quant_convolution(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                            const MaybeTensor& bias, const Tensor& scale, const Dims& stride,
                            const Dims& padding, const Dims& dilation, int64_t groups,
                            int32_t padding_value, const Tensor& out);

// quant_matmul.cpp
struct QuantProduct {
  Tensor x1;
  Tensor x2;
  MaybeTensor x1_scale;
  Tensor x2_scale;
  MaybeTensor x2_offset;
  MaybeTensor y_offset;
  MaybeTensor bias;
  Tensor out;
  std::optional<Formula> activation = {};
};

void plan_quant_matmul(PlanBuilder builder, QuantProduct call, bool transposes_x1,
                       bool transposes_x2, int64_t group_size);

// static.cpp
void plan_ascend_quant(PlanBuilder builder, int64_t axis, const Tensor& x, const Tensor& scale,
                       const MaybeTensor& offset, std::string_view round_mode, DType dst_type,
                       const Tensor& y);
void plan_quantize(PlanBuilder builder, const Tensor& x, const Tensor& scales,
                   const MaybeTensor& zero_points, DType dtype, int64_t axis, const Tensor& out);
void plan_group_quant(PlanBuilder builder, const Tensor& x, const Tensor& scale,
                      const Tensor& group_index, const MaybeTensor& offset, DType dst_type,
                      const Tensor& y);
void plan_ascend_anti_quant(PlanBuilder builder, const Tensor& x, const Tensor& scale,
                            const MaybeTensor& offset, DType dst_type, const Tensor& y);
void plan_dequant_bias(PlanBuilder builder, const Tensor& x, const Tensor& weight_scale,
                       const MaybeTensor& activation_scale, const MaybeTensor& bias,
                       int64_t output_dtype, const Tensor& out);

// fake_quant.cpp
void plan_fake_quant(PlanBuilder builder, const Tensor& self, const Tensor& scale,
                     const Tensor& zero_point, float enabled, int64_t lowest, int64_t highest,
                     const Tensor& out, const Tensor& mask);
void plan_fake_quant_by_channel(PlanBuilder builder, const Tensor& self, const Tensor& scale,
                                const Tensor& zero_point, int64_t axis, int64_t lowest,
                                int64_t highest, const Tensor& out, const Tensor& mask);

}  // namespace foothill::ops
