// Linear algebra and Fourier transforms. A planner expects the dtypes that operators.toml declares.
#pragma once

#include "ops/common/checks.h"

namespace foothill::ops {

// factorizations.cpp
void plan_svd(PlanBuilder builder, const Tensor& self, bool is_full, bool has_vectors,
              const Tensor& values, const MaybeTensor& u, const MaybeTensor& v);
void plan_qr(PlanBuilder builder, const Tensor& self, int64_t mode, const MaybeTensor& q,
             const Tensor& r);
void plan_cholesky(PlanBuilder builder, const Tensor& self, bool upper, const Tensor& out);
void plan_inverse(PlanBuilder builder, const Tensor& self, const Tensor& out);
void plan_slogdet(PlanBuilder builder, const Tensor& self, const Tensor& sign, const Tensor& log);

// fourier.cpp
void plan_stft(PlanBuilder builder, const Tensor& self, const MaybeTensor& window,
               const Tensor& out, int64_t length, int64_t hop, int64_t window_length,
               bool is_normalized, bool is_one_sided, bool is_complex);
void plan_rfft(PlanBuilder builder, const Tensor& self, int64_t length, int64_t dim, int64_t norm,
               const Tensor& out);

}  // namespace foothill::ops
