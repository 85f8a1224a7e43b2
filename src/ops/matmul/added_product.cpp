// Addmm and its variants: beta * self + alpha * a matrix product.
#include "math/formula_list.h"
#include "ops/matmul/planners.h"
#include "ops/matmul/product_checks.h"

namespace foothill::ops {
namespace {

class AddedProduct {
 public:
  AddedProduct(PlanBuilder any, const Tensor& self, const Tensor& a, const Tensor& b,
               const Tensor& beta, const Tensor& alpha, const Tensor& out)
      : builder(any.in(checked_dtype(self, a, b, out))),
        self_(self),
        out_(out),
        beta_(factor(beta)),
        alpha_(factor(alpha)) {}

  // The factors are matrices, or batches of them. `shape` is their product's, but for sizes of 1.
  void add(const View& a, const View& b, const Dims& shape) {
    require_shape(out_, shape, "the product's shape");
    Dims full = a.shape();
    full.back() = b.shape().back();
    const View addend = builder.reshape(broadcast_input(self_, shape, "the product's shape"), full);
    if (out_.count() == 0) return;
    const View left = in_category(a);
    const View right = in_category(b);
    if (is_biased_product(addend, a.shape().back())) {
      View bias = selected(addend, 0, 0);
      if (bias.dtype != builder.dtype() || !bias.layout.is_row_major()) bias = builder.clone(bias);
      return builder.write_reshaped(out_, full, [&](const View& out) {
        builder.add(Matmul{builder.dtype()}, out, left, right).set(Matmul::kBias, bias);
      });
    }
    const size_t rows = full.size() - 2;
    const size_t columns = rows + 1;
    const size_t dim = rows > 0 && full[0] > 1 ? 0 : (full[rows] >= full[columns] ? rows : columns);
    // As in PyTorch, a beta of 0 ignores self, even its NaNs.
    const auto beta = beta_.as<Complex<double>>();
    const View kept =
        beta.real == 0 && beta.imag == 0 ? broadcast(builder.constant(0), full) : addend;
    const auto unless = [dim](size_t shared) {
      return dim == shared ? std::nullopt : std::optional(dim);
    };
    builder.write_reshaped(out_, full, [&](const View& out) {
      builder.for_each_range({{out, dim}},
                             {{left, unless(columns)}, {right, unless(rows)}, {kept, dim}},
                             [sum = Map{Formula::kWeightedSum, builder.dtype(), {beta_, alpha_}}](
                                 PlanBuilder range, auto outs, auto in) {
                               range.add(sum, outs[0], in[2], range.matmul(in[0], in[1]));
                             });
    });
  }

  PlanBuilder builder;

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
    if (!kComplexTypes.contains(builder.dtype())) require_dtype(scalar, kRealTypes);
    return scalar.constant.to(builder.dtype());
  }

  // As in a linear layer.
  bool is_biased_product(const View& addend, int64_t depth) const {
    return kFloats.contains(builder.dtype()) && beta_.as<double>() == 1 &&
           alpha_.as<double>() == 1 && depth > 1 && addend.rank() == 2 &&
           (addend.shape()[0] == 1 || addend.layout.strides[0] == 0) &&
           addend.storage != View::Storage::kConstant;
  }

  View in_category(const View& view) const {
    return category(view.dtype) == category(builder.dtype()) ? view : builder.clone(view);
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

}  // namespace

void plan_addmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                const Tensor& beta, const Tensor& alpha, const Tensor& out, int8_t cube_math_type) {
  check_factors(a, 2, b, 2, out, cube_math_type);
  AddedProduct(builder, self, a, b, beta, alpha, out).add(a, b, {a.shape()[0], b.shape()[1]});
}

void plan_baddbmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                  const Tensor& beta, const Tensor& alpha, const Tensor& out,
                  int8_t cube_math_type) {
  check_factors(a, 3, b, 3, out, cube_math_type);
  AddedProduct(builder, self, a, b, beta, alpha, out)
      .add(a, b, {a.shape()[0], a.shape()[1], b.shape()[2]});
}

void plan_addbmm(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
                 const Tensor& beta, const Tensor& alpha, const Tensor& out,
                 int8_t cube_math_type) {
  check_factors(a, 3, b, 3, out, cube_math_type);
  AddedProduct sum(builder, self, a, b, beta, alpha, out);
  const int64_t rows = a.shape()[1];
  const int64_t depth = b.shape()[0] * b.shape()[1];
  const int64_t columns = b.shape()[2];
  if (exceeds_span({rows, depth, columns})) {
    refuse("batch1 has shape {} and batch2 has shape {}; a product may have at most 2^56 terms",
           to_string(a.shape()), to_string(b.shape()));
  }
  const View left = sum.builder.reshape(transposed(a, 0, 1), {rows, depth});
  sum.add(left, sum.builder.reshape(b, {depth, columns}), {rows, columns});
}

void plan_addmv(PlanBuilder builder, const Tensor& self, const Tensor& matrix, const Tensor& vector,
                const Tensor& alpha, const Tensor& beta, const Tensor& out, int8_t cube_math_type) {
  check_factors(matrix, 2, vector, 1, out, cube_math_type);
  AddedProduct(builder, self, matrix, vector, beta, alpha, out)
      .add(matrix, unsqueezed(vector, 1), {matrix.shape()[0]});
}

void plan_addr(PlanBuilder builder, const Tensor& self, const Tensor& a, const Tensor& b,
               const Tensor& beta, const Tensor& alpha, const Tensor& out) {
  require_rank(a, 1);
  require_rank(b, 1);
  AddedProduct(builder, self, a, b, beta, alpha, out)
      .add(unsqueezed(a, 1), unsqueezed(b, 0), {a.count(), b.count()});
}

void plan_gemm(PlanBuilder builder, const Tensor& a, const Tensor& b, const Tensor& c, float alpha,
               float beta, int64_t transposes_a, int64_t transposes_b, const Tensor& out,
               int8_t cube_math_type) {
  const auto factor = [](const Tensor& matrix, int64_t transposes) {
    require_rank(matrix, 2);
    return transposes != 0 ? with_view(matrix, matrices_transposed(matrix)) : matrix;
  };
  const Tensor left = factor(a, transposes_a);
  plan_addmm(builder, c, left, factor(b, transposes_b), {"beta", Scalar::of(beta)},
             {"alpha", Scalar::of(alpha)}, out, cube_math_type);
}

}  // namespace foothill::ops
