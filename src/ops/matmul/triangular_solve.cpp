#include "ops/matmul/planners.h"

namespace foothill::ops {
namespace {

Dims batch_of(const Tensor& matrices) {
  return matrices.layout.dimensions(0, matrices.rank() - 2).shape;
}

Dims shape_of_matrices(Dims batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

}  // namespace

void plan_triangular_solve(PlanBuilder builder, const Tensor& self, const Tensor& a, bool upper,
                           bool transpose, bool unit_diagonal, const Tensor& x_out,
                           const Tensor& m_out) {
  for (const Tensor* other : {&a, &x_out, &m_out}) require_same_dtype(*other, self);
  require_rank(self, 2, kUsualMaxRank);
  require_rank(a, 2, kUsualMaxRank);
  const int64_t rows = self.shape()[self.rank() - 2];
  require_shape(a, shape_of_matrices(batch_of(a), rows, rows), "square matrices of self's height");
  const std::optional<Dims> batch = broadcast_shapes(batch_of(self), batch_of(a));
  if (!batch) {
    refuse("self has shape {} and a has shape {}; all but their last two sizes must broadcast",
           to_string(self.shape()), to_string(a.shape()));
  }
  require_shape(x_out, shape_of_matrices(*batch, rows, self.shape().back()),
                "self's broadcast shape");
  require_shape(m_out, shape_of_matrices(*batch, rows, rows), "a's broadcast shape");

  const View matrices = broadcast(a, m_out.shape());
  builder.add(SolveTriangular{upper != transpose, unit_diagonal}, x_out,
              broadcast(self, x_out.shape()),
              transpose ? transposed(matrices, batch->size(), batch->size() + 1) : matrices);
  builder.add(Copy{}, m_out, matrices);
}

}  // namespace foothill::ops
