#include "math/formula_list.h"
#include "ops/linalg/planners.h"

namespace foothill::ops {
namespace {

// The sizes of a batch of matrices.
class Matrices {
 public:
  explicit Matrices(const Tensor& self) : self_(self) {
    require_rank(self, 2, kUsualMaxRank);
    batch = self.layout.dimensions(0, self.rank() - 2).shape;
    rows = self.shape()[self.rank() - 2];
    columns = self.shape().back();
    require_within_limit(self);
  }

  int64_t shorter_side() const { return std::min(rows, columns); }

  void require_square() const {
    if (rows == columns) return;
    refuse("{} has shape {}; its matrices must be square", self_.name, to_string(self_.shape()));
  }

  void require_result(const Tensor& out, const Dims& each, const char* origin) const {
    require_same_dtype(out, self_);
    Dims shape = batch;
    for (const int64_t size : each) shape.push_back(size);
    require_shape(out, shape, origin);
    if (each.size() == 2) require_within_limit(out);
  }

  Dims batch;
  int64_t rows;
  int64_t columns;

 private:
  static void require_within_limit(const Tensor& tensor) {
    const Dims& shape = tensor.shape();
    if (tensor.count() == 0 || shape[shape.size() - 2] * shape.back() <= kMaxFactorElements) return;
    refuse("{} has shape {}; a matrix must have at most 2^28 elements", tensor.name,
           to_string(shape));
  }

  const Tensor& self_;
};

const Tensor& required_output(const MaybeTensor& out, const char* name) {
  if (!out) refuse_null(name);
  return *out;
}

// Any basis serves a matrix without elements.
void store_identity(PlanBuilder builder, const View& out) {
  if (out.count() == 0) return;
  const View positions = builder.arange({out.shape().back()});
  builder.in(DType::kI64).store(out, Formula::kEq, {unsqueezed(positions, 1), positions});
}

}  // namespace

void plan_svd(PlanBuilder builder, const Tensor& self, bool is_full, bool has_vectors,
              const Tensor& values, const MaybeTensor& u, const MaybeTensor& v) {
  const Matrices matrices(self);
  const int64_t count = matrices.shorter_side();
  matrices.require_result(values, {count}, "the singular values of each matrix");
  if (has_vectors) {
    const char* origin = is_full ? "a whole basis" : "a column for each singular value";
    matrices.require_result(required_output(u, "uOutOptional"),
                            {matrices.rows, is_full ? matrices.rows : count}, origin);
    matrices.require_result(required_output(v, "vOutOptional"),
                            {matrices.columns, is_full ? matrices.columns : count}, origin);
  }
  if (self.count() > 0) {
    Step& step = builder.add(Svd{}, values, self);
    if (has_vectors) step.set(Svd::kU, u).set(Svd::kV, v);
  } else if (has_vectors) {
    store_identity(builder, u.value());
    store_identity(builder, v.value());
  }
}

void plan_qr(PlanBuilder builder, const Tensor& self, int64_t mode, const MaybeTensor& q,
             const Tensor& r) {
  enum Mode : uint8_t { kReduced, kComplete, kOnlyR };
  if (mode < kReduced || mode > kOnlyR) {
    refuse("mode is {}; it must be 0 (reduced), 1 (complete) or 2 (only R)", mode);
  }
  const Matrices matrices(self);
  const int64_t inner = mode == kComplete ? matrices.rows : matrices.shorter_side();
  matrices.require_result(r, {inner, matrices.columns}, "the shape of R in this mode");
  if (mode != kOnlyR) {
    matrices.require_result(required_output(q, "qOutOptional"), {matrices.rows, inner},
                            "the shape of Q in this mode");
  }
  if (self.count() > 0) {
    builder.add(Qr{}, r, self).set(Qr::kQ, mode != kOnlyR ? q : std::nullopt);
  } else if (mode != kOnlyR) {
    store_identity(builder, q.value());
  }
}

void plan_cholesky(PlanBuilder builder, const Tensor& self, bool upper, const Tensor& out) {
  Matrices(self).require_square();
  require_like(out, self);
  if (out.count() == 0) return;
  const auto as_lower = [&](const View& view) { return upper ? matrices_transposed(view) : view; };
  builder.add(Cholesky{}, as_lower(out), as_lower(self));
}

void plan_inverse(PlanBuilder builder, const Tensor& self, const Tensor& out) {
  Matrices(self).require_square();
  require_like(out, self);
  if (out.count() > 0) builder.add(Inverse{}, out, self);
}

void plan_slogdet(PlanBuilder builder, const Tensor& self, const Tensor& sign, const Tensor& log) {
  const Matrices matrices(self);
  matrices.require_square();
  matrices.require_result(sign, {}, "an element for each matrix");
  matrices.require_result(log, {}, "an element for each matrix");
  if (self.count() > 0) {
    builder.add(LogDeterminant{}, log, self).set(LogDeterminant::kSign, sign);
  } else {
    builder.store(sign, builder.constant(1));
    builder.store(log, builder.constant(0));
  }
}

}  // namespace foothill::ops
