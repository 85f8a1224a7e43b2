// Matrix products and other linear algebra. A planner expects the dtypes that operators.toml
// declares.
#pragma once

#include <string_view>

#include "ops/common/checks.h"

namespace foothill::ops {

// added_product.cpp
void plan_addmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                const Tensor& beta, const Tensor& alpha, const Tensor& out, int8_t cube_math_type);
void plan_baddbmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                  const Tensor& beta, const Tensor& alpha, const Tensor& out,
                  int8_t cube_math_type);
void plan_addbmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                 const Tensor& beta, const Tensor& alpha, const Tensor& out, int8_t cube_math_type);
void plan_addmv(PlanBuilder builder, const Tensor& self, const Tensor& matrix, const Tensor& vector,
                const Tensor& alpha, const Tensor& beta, const Tensor& out, int8_t cube_math_type);
void plan_addr(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
               const Tensor& beta, const Tensor& alpha, const Tensor& out);
void plan_gemm(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& c, float alpha,
               float beta, int64_t transposes_a, int64_t transposes_b, const Tensor& out,
               int8_t cube_math_type);

// fused_products.cpp
void plan_transpose_batch_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                                 const Dims& order1, const Dims& order2, const Dims& out_order,
                                 int8_t cube_math_type, int64_t parts, const Tensor& out);
void plan_fused_matmul(PlanBuilder builder, const Tensor& x1, const Tensor& x2,
                       const MaybeTensor& bias, const MaybeTensor& x3, std::string_view operation,
                       int8_t cube_math_type, const Tensor& out);

// matmul.cpp
void plan_matmul(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& out,
                 int8_t cube_math_type);
void plan_matmul_of_ranks(PlanBuilder builder, size_t left_rank, size_t right_rank, const Tensor& a,
                          const Tensor& b, const Tensor& out, int8_t cube_math_type);

// trace.cpp
void plan_trace(PlanBuilder builder, const Tensor& self, const Tensor& out);

// triangular_solve.cpp
void plan_triangular_solve(PlanBuilder builder, const Tensor& self, const Tensor& a, bool upper,
                           bool transpose, bool unit_diagonal, const Tensor& x_out,
                           const Tensor& m_out);

// vectors.cpp
void plan_dot(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& out);
void plan_linalg_cross(PlanBuilder builder, const Tensor& a, const Tensor& b, int64_t dim,
                       const Tensor& out);
void plan_cdist(PlanBuilder builder, const Tensor& a, const Tensor& b, float order, int64_t mode,
                const Tensor& out);
void plan_cdist_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& a,
                         const Tensor& b, const Tensor& distances, float order, const Tensor& out);
// The same for inputs that are all [..., P, R, M]. out is [..., P, M].
void add_distance_gradient(PlanBuilder builder, const View& gradient, const View& a, const View& b,
                           const View& distances, float order, const View& out);
// The same for an out that broadcasts to [..., P, M], and gets the sum over those batches.
void add_summed_distance_gradient(PlanBuilder builder, const View& gradient, const View& a,
                                  const View& b, const View& distances, float order,
                                  const Tensor& out);
void plan_pdist(PlanBuilder builder, const Tensor& self, float order, const Tensor& out);

// weights.cpp
void plan_weight_quant_matmul(PlanBuilder builder, const Tensor& x, const Tensor& weight,
                              const Tensor& scale, const MaybeTensor& offset,
                              const MaybeTensor& bias, int group_size, const Tensor& out);
void plan_trans_matmul_weight(PlanBuilder builder, const Tensor& weight);

}  // namespace foothill::ops
