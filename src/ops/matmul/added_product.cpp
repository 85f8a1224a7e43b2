// beta * self + alpha * a product.
#include "aclnnop/aclnn_addbmm.h"
#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_addmv.h"
#include "aclnnop/aclnn_addr.h"
#include "aclnnop/aclnn_baddbmm.h"
#include "ops/common/operator.h"
#include "ops/common/workbench.h"
#include "ops/matmul/product_checks.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// Each piece of a matrix packs one of the factors again, so pieces are large and never narrow.
constexpr int64_t kPieceElements = 3 * Workbench::kPieceElements;
constexpr int64_t kNarrowestPiece = 256;

class AddedProduct {
 public:
  AddedProduct(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b, const Tensor& beta,
               const Tensor& alpha, const Tensor& out)
      : bench(plan, checked_dtype(self, a, b, out)),
        self_(self),
        out_(out),
        beta_(factor(beta)),
        alpha_(factor(alpha)) {}

  // The factors are matrices, or batches of them. `shape` is their product's, but for sizes of 1.
  void add(const View& a, const View& b, const Dims& shape) {
    require_shape(out_, shape, "the product's shape");
    Dims full = a.shape();
    full.back() = b.shape().back();
    const View addend = bench.read_as(broadcast_input(self_, shape, "the product's shape"), full);
    if (out_.count() == 0) return;
    const View left = in_category(a);
    const View right = in_category(b);
    const size_t rows = full.size() - 2;
    const size_t columns = rows + 1;
    const size_t dim = rows > 0 && full[0] > 1 ? 0 : (full[rows] >= full[columns] ? rows : columns);
    const int64_t length =
        std::max(piece_length(full, dim, kPieceElements), dim < rows ? 1 : kNarrowestPiece);
    bench.write_as(out_, full, [&](const View& out) {
      bench.for_each_piece(full[dim], length, [&](Range range) {
        const View product = bench.product(dim == columns ? left : part_of(left, dim, range),
                                           dim == rows ? right : part_of(right, dim, range));
        // With a beta of 0, not even a NaN in self counts.
        const auto beta = beta_.as<Complex<double>>();
        bench.plan().add(
            Map{Formula::kWeightedSum, bench.dtype(), {beta_, alpha_}}, part_of(out, dim, range),
            beta.real == 0 && beta.imag == 0 ? broadcast(bench.constant(0), product.shape())
                                             : part_of(addend, dim, range),
            product);
      });
    });
  }

  Workbench bench;

 private:
  static DType checked_dtype(const Tensor& self, const Tensor& a, const Tensor& b,
                             const Tensor& out) {
    for (const Tensor* tensor : {&self, &a, &b, &out}) {
      require_dtype(*tensor, kBoolType | kCommonIntegers | kFloats | kComplexTypes);
    }
    Tensor product = a;
    product.dtype = promoted_dtype(a, b);
    const DType result = promoted_dtype(self, product);
    for (const Tensor* tensor : {&self, &a, &b}) {
      if (can_cast(tensor->dtype, out.dtype)) continue;
      refuse("{} has dtype {}, which cannot hold the result, since {} has dtype {}", out.name,
             name(out.dtype), tensor->name, name(tensor->dtype));
    }
    return category(result) < Category::kFloat ? DType::kI64 : computed(result);
  }

  Scalar factor(const Tensor& scalar) const {
    if (!kComplexTypes.contains(bench.dtype())) require_dtype(scalar, kRealTypes);
    return scalar.constant.to(bench.dtype());
  }

  View in_category(const View& view) {
    return category(view.dtype) == category(bench.dtype()) ? view : bench.copy_of(view);
  }

  const Tensor& self_;
  const Tensor& out_;
  Scalar beta_;
  Scalar alpha_;
};

void check_factors(const Tensor& a, size_t a_rank, const Tensor& b, size_t b_rank,
                   const Tensor& out, int8_t cube_math_type) {
  require_rank(a, a_rank);
  require_rank(b, b_rank);
  require_cube_math_type(cube_math_type);
  require_matching_depth(a, b);
  require_countable(a, out);
  if (b_rank == 3 && a.shape()[0] != b.shape()[0]) {
    refuse("{} has shape {} and {} has shape {}; their first sizes must be equal", a.name,
           to_string(a.shape()), b.name, to_string(b.shape()));
  }
}

void addmm(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b, const Tensor& beta,
           const Tensor& alpha, const Tensor& out, int8_t cube_math_type) {
  check_factors(a, 2, b, 2, out, cube_math_type);
  AddedProduct(plan, self, a, b, beta, alpha, out).add(a, b, {a.shape()[0], b.shape()[1]});
}

void addmm_in_place(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b,
                    const Tensor& beta, const Tensor& alpha, int8_t cube_math_type) {
  addmm(plan, self, a, b, beta, alpha, self, cube_math_type);
}

void baddbmm(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b, const Tensor& beta,
             const Tensor& alpha, const Tensor& out, int8_t cube_math_type) {
  check_factors(a, 3, b, 3, out, cube_math_type);
  AddedProduct(plan, self, a, b, beta, alpha, out)
      .add(a, b, {a.shape()[0], a.shape()[1], b.shape()[2]});
}

void addbmm(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b, const Tensor& beta,
            const Tensor& alpha, const Tensor& out, int8_t cube_math_type) {
  check_factors(a, 3, b, 3, out, cube_math_type);
  AddedProduct sum(plan, self, a, b, beta, alpha, out);
  const int64_t rows = a.shape()[1];
  const int64_t depth = b.shape()[0] * b.shape()[1];
  const int64_t columns = b.shape()[2];
  if (exceeds_span({rows, depth, columns})) {
    refuse("batch1 has shape {} and batch2 has shape {}; a product may have at most 2^56 terms",
           to_string(a.shape()), to_string(b.shape()));
  }
  const View left = sum.bench.read_as(transposed(a, 0, 1), {rows, depth});
  sum.add(left, sum.bench.read_as(b, {depth, columns}), {rows, columns});
}

void addmv(Plan& plan, const Tensor& self, const Tensor& matrix, const Tensor& vector,
           const Tensor& alpha, const Tensor& beta, const Tensor& out, int8_t cube_math_type) {
  check_factors(matrix, 2, vector, 1, out, cube_math_type);
  AddedProduct(plan, self, matrix, vector, beta, alpha, out)
      .add(matrix, unsqueezed(vector, 1), {matrix.shape()[0]});
}

void addr(Plan& plan, const Tensor& self, const Tensor& a, const Tensor& b, const Tensor& beta,
          const Tensor& alpha, const Tensor& out) {
  require_rank(a, 1);
  require_rank(b, 1);
  AddedProduct(plan, self, a, b, beta, alpha, out)
      .add(unsqueezed(a, 1), unsqueezed(b, 0), {a.count(), b.count()});
}

}  // namespace

aclnnStatus aclnnAddmmGetWorkspaceSize(const aclTensor* self, const aclTensor* mat1,
                                       const aclTensor* mat2, const aclScalar* beta,
                                       const aclScalar* alpha, aclTensor* out, int8_t cubeMathType,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddmm", addmm, {workspaceSize, executor}, In{"self", self}, In{"mat1", mat1},
                 In{"mat2", mat2}, ScalarIn{"beta", beta}, ScalarIn{"alpha", alpha},
                 Out{"out", out}, cubeMathType);
}
FOOTHILL_PHASE_TWO(aclnnAddmm)

aclnnStatus aclnnInplaceAddmmGetWorkspaceSize(aclTensor* selfRef, const aclTensor* mat1,
                                              const aclTensor* mat2, const aclScalar* beta,
                                              const aclScalar* alpha, int8_t cubeMathType,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceAddmm", addmm_in_place, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"mat1", mat1}, In{"mat2", mat2},
                 ScalarIn{"beta", beta}, ScalarIn{"alpha", alpha}, cubeMathType);
}
FOOTHILL_PHASE_TWO(aclnnInplaceAddmm)

aclnnStatus aclnnBaddbmmGetWorkspaceSize(const aclTensor* self, const aclTensor* batch1,
                                         const aclTensor* batch2, const aclScalar* beta,
                                         const aclScalar* alpha, aclTensor* out,
                                         int8_t cubeMathType, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnBaddbmm", baddbmm, {workspaceSize, executor}, In{"self", self},
                 In{"batch1", batch1}, In{"batch2", batch2}, ScalarIn{"beta", beta},
                 ScalarIn{"alpha", alpha}, Out{"out", out}, cubeMathType);
}
FOOTHILL_PHASE_TWO(aclnnBaddbmm)

aclnnStatus aclnnAddbmmGetWorkspaceSize(const aclTensor* self, const aclTensor* batch1,
                                        const aclTensor* batch2, const aclScalar* beta,
                                        const aclScalar* alpha, aclTensor* out, int8_t cubeMathType,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddbmm", addbmm, {workspaceSize, executor}, In{"self", self},
                 In{"batch1", batch1}, In{"batch2", batch2}, ScalarIn{"beta", beta},
                 ScalarIn{"alpha", alpha}, Out{"out", out}, cubeMathType);
}
FOOTHILL_PHASE_TWO(aclnnAddbmm)

aclnnStatus aclnnAddmvGetWorkspaceSize(const aclTensor* self, const aclTensor* mat,
                                       const aclTensor* vec, const aclScalar* alpha,
                                       const aclScalar* beta, aclTensor* out, int8_t cubeMathType,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddmv", addmv, {workspaceSize, executor}, In{"self", self}, In{"mat", mat},
                 In{"vec", vec}, ScalarIn{"alpha", alpha}, ScalarIn{"beta", beta}, Out{"out", out},
                 cubeMathType);
}
FOOTHILL_PHASE_TWO(aclnnAddmv)

aclnnStatus aclnnAddrGetWorkspaceSize(const aclTensor* self, const aclTensor* vec1,
                                      const aclTensor* vec2, const aclScalar* beta,
                                      const aclScalar* alpha, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAddr", addr, {workspaceSize, executor}, In{"self", self}, In{"vec1", vec1},
                 In{"vec2", vec2}, ScalarIn{"beta", beta}, ScalarIn{"alpha", alpha},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAddr)

aclnnStatus aclnnInplaceAddrGetWorkspaceSize(aclTensor* selfRef, const aclTensor* vec1,
                                             const aclTensor* vec2, const aclScalar* beta,
                                             const aclScalar* alpha, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnInplaceAddr", in_place(addr), {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, In{"vec1", vec1}, In{"vec2", vec2},
                 ScalarIn{"beta", beta}, ScalarIn{"alpha", alpha});
}
FOOTHILL_PHASE_TWO(aclnnInplaceAddr)
