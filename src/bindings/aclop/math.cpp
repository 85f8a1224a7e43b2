// Types that compute, and have no aclnn operator of the same form.
#include <cmath>

#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;

namespace {

Tensor temporary_like(Call& call, const Tensor& model, DType dtype, const Dims& shape) {
  return with_view(model, call.builder().empty(dtype, shape));
}

// The shape with a size of 1 in these dimensions, or in all if there are none.
Dims reduced_shape(const Tensor& self, const Dims& dims) {
  Dims sizes = dims.empty() ? Dims(self.rank(), 1) : self.shape();
  for (const int64_t dim : dims) {
    const size_t wrapped = wrap_dim(dim, at_least_1d(self));
    if (self.rank() > 0) sizes[wrapped] = 1;
  }
  return sizes;
}

// The orders that stand for the infinities.
double norm_order(Call& call) {
  const double order = call.attribute("p", 2).real();
  return std::abs(order) >= 0x1p31 ? std::copysign(INFINITY, order) : order;
}

bool has_root(double order) { return order != 0 && std::isfinite(order); }

}  // namespace

void logarithm(Call& call, bool is_of_sum) {
  expect(call, call.attribute("scale"), 1);
  expect(call, call.attribute("shift"), 0);
  const Value base = call.attribute("base", -1);
  const Tensor self = call.input(0).tensor();
  if (is_of_sum) {
    if (base.real() != 2) expect(call, base, -1);
    const Tensor other = call.input(1).tensor();
    return (base.real() == 2 ? of_LogAddExp2 : of_LogAddExp)(call.builder(), self, other,
                                                             call.output(0).tensor());
  }
  if (base.real() != 2 && base.real() != 10) expect(call, base, -1);
  (base.real() == 2    ? of_Log2
   : base.real() == 10 ? of_Log10
                       : of_Log)(call.builder(), self, call.output(0).tensor());
}

void product(Call& call, const Value& transposes_a, const Value& transposes_b) {
  const auto factor = [&](size_t number, const Value& transposes) {
    const Tensor given = call.input(number).tensor();
    require_rank(given, 2, kUsualMaxRank);
    return transposes.flag() ? with_view(given, matrices_transposed(given)) : given;
  };
  const Tensor a = factor(0, transposes_a);
  const Tensor b = factor(1, transposes_b);
  const auto batch_of = [](const View& view) {
    return view.layout.dimensions(0, view.rank() - 2).shape;
  };
  Dims sizes = broadcast_shapes(batch_of(a), batch_of(b)).value_or(Dims());
  sizes.push_back(a.shape()[a.rank() - 2]);
  sizes.push_back(b.shape().back());
  const Tensor out = shaped(call.output(0), sizes).tensor();
  const MaybeTensor bias = call.input(2).maybe_tensor();
  if (!bias) return of_Matmul(call.builder(), a, b, out, 0);
  const Tensor one = Value(1).scalar();
  if (out.rank() == 2) return of_Addmm(call.builder(), *bias, a, b, one, one, out, 0);
  const Tensor sums = temporary_like(call, out, out.dtype, sizes);
  of_Matmul(call.builder(), a, b, sums, 0);
  of_Add(call.builder(), sums, *bias, one, out);
}

void reduce_product(Call& call) {
  ignore(call, call.attribute("keep_dims"));
  Tensor product = call.input(0).tensor();
  const Dims sizes = reduced_shape(product, call.input(1).integers());
  const DType dtype = kFloats.contains(product.dtype) ? computed(product.dtype) : product.dtype;
  if (product.count() == 0) {
    return of_InplaceFillScalar(call.builder(), shaped(call.output(0), sizes).tensor(),
                                Value(1).scalar());
  }
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (sizes[dim] == product.shape()[dim]) continue;
    Dims next = product.shape();
    next[dim] = 1;
    const Tensor partial = temporary_like(call, product, dtype, next);
    of_ProdDim(call.builder(), product, static_cast<int64_t>(dim), true, dtype, partial);
    product = partial;
  }
  of_InplaceCopy(call.builder(), shaped(call.output(0), sizes).tensor(), product);
}

// The mean is given too, but the deviation is more exact without its rounding.
void deviation(Call& call, const Value& takes_root) {
  ignore(call, call.input(1), call.attribute("keepdim"));
  const Tensor self = call.input(0).tensor();
  const Dims dims = call.attribute("dim").integers();
  const int64_t correction = call.attribute("correction", call.attribute("unbiased", 1)).integer();
  const Tensor out = shaped(call.output(0), reduced_shape(self, dims)).tensor();
  const double epsilon = call.attribute("epsilon", 0.001).real();
  if (!call.attribute("invert", 0).flag()) {
    return (takes_root.flag() ? of_Std : of_VarCorrection)(call.builder(), self, dims, correction,
                                                           true, out);
  }
  const PlanBuilder builder = call.builder().in(DType::kF64);
  const Tensor variance = temporary_like(call, out, DType::kF64, out.shape());
  require_dtype(out, kFloats);
  of_VarCorrection(builder, self, dims, correction, true, variance);
  builder.store(out, Formula::kRsqrt,
                {builder.map(Formula::kAdd, {variance, builder.constant(epsilon)})});
}

// A norm comes in two calls: the sum of the powers, and its root.
void norm_powers(Call& call) {
  ignore(call, call.attribute("keepdim"), call.attribute("epsilon"));
  const Tensor self = call.input(0).tensor();
  const Dims dims = call.attribute("axes", Dims()).integers();
  const double order = norm_order(call);
  const Tensor out = shaped(call.output(0), reduced_shape(self, dims)).tensor();
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  const PlanBuilder builder = call.builder().in(DType::kF64);
  const Tensor norms = temporary_like(call, out, DType::kF64, out.shape());
  of_Norm(builder, self, Value(order).scalar(), dims, true, norms);
  builder.store(out, Formula::kPow, {norms, builder.constant(has_root(order) ? order : 1)});
}

void norm_root(Call& call) {
  expect(call, call.attribute("epsilon"), 0);
  const double order = norm_order(call);
  const Tensor powers = call.input(0).tensor();
  of_PowTensorScalar(call.builder(), powers, Value(has_root(order) ? 1 / order : 1.0).scalar(),
                     shaped(call.output(0), powers.shape()).tensor());
}

void renorm_factors(Call& call) {
  using enum Formula;
  const Tensor self = call.input(0).tensor();
  require_rank(self, 2, kUsualMaxRank);
  const size_t kept = wrap_dim(call.attribute("dim").integer(), self);
  Dims dims;
  for (size_t d = 0; d < self.rank(); ++d) {
    if (d != kept) dims.push_back(static_cast<int64_t>(d));
  }
  const Tensor out = shaped(call.output(0), reduced_shape(self, dims)).tensor();
  require_dtype(out, kFloats);
  const PlanBuilder builder = call.builder().in(DType::kF64);
  const Tensor norms = temporary_like(call, out, DType::kF64, out.shape());
  of_Norm(builder, self, call.attribute("p").scalar(), dims, true, norms);
  const View most = builder.constant(call.attribute("maxnorm").real());
  builder.store(
      out, kWhere,
      {builder.map(kGt, {norms, most}), builder.map(kDiv, {most, norms}), builder.constant(1)});
}

// Both inputs are [..., P, R, M].
void distances(Call& call) {
  const Tensor a = call.input(0).tensor();
  const Tensor b = call.input(1).tensor();
  require_dtype(a, kFloats);
  require_rank(a, 1, kUsualMaxRank);
  require_like(b, a);
  const double order = call.attribute("p", 2).real();
  const PlanBuilder builder = call.builder().in(computed(a.dtype));
  of_Norm(builder, with_view(a, builder.map(Formula::kSub, {a, b})),
          Value(order == -1 ? INFINITY : order).scalar(), {-1}, false, call.output(0).tensor());
}

void distance_gradient(Call& call) {
  const Tensors in = call.inputs_from(0).tensors();
  if (in.size() != 4) refuse("it has {} inputs; it must have 4", in.size());
  require_dtype(in[0], kFloats);
  require_rank(in[0], 3, kUsualMaxRank);
  for (const Tensor& each : in) require_like(each, in[0]);
  Dims sizes = in[0].shape();
  sizes.extract(sizes.size() - 2);
  const Value given = call.output(0);
  const bool is_whole = element_count(given.shape()) == element_count(sizes);
  const Tensor out = (is_whole ? shaped(given, sizes) : given).tensor();
  require_dtype(out, kFloats);
  add_summed_distance_gradient(call.builder(), in[0], in[1], in[2], in[3],
                               static_cast<float>(call.attribute("p", 2).real()), out);
}

void triangular_solve(Call& call) {
  const Tensor a = call.input(0).tensor();
  const Tensor b = call.input(1).tensor();
  of_TriangularSolve(call.builder(), b, a, !call.attribute("lower", 1).flag(),
                     call.attribute("adjoint", 0).flag(), false, call.output(0).tensor(),
                     temporary_like(call, a, a.dtype, a.shape()));
}

void bias_gradient(Call& call) {
  const Tensor gradient = call.input(0).tensor();
  require_rank(gradient, 2, kUsualMaxRank);
  const bool is_last = choice(call.attribute("data_format", "NHWC"), {"NCHW", "NHWC"}).flag();
  Dims dims;
  for (size_t d = 0; d < gradient.rank(); ++d) {
    if (d != (is_last ? gradient.rank() - 1 : 1)) dims.push_back(static_cast<int64_t>(d));
  }
  const Tensor out = call.output(0).tensor();
  of_ReduceSum(call.builder(), gradient, dims, false, out.dtype, out);
}

// The indices and the updates lack the dimension.
void arg_max_gradient(Call& call) {
  const Tensor self = call.input(0).tensor();
  const int64_t dim = call.attribute("dimension").integer();
  const Dims sizes = reduced_shape(self, {dim});
  const Tensor indices = shaped(call.input(1), sizes).tensor();
  const Tensor updates = shaped(call.input(2), sizes).tensor();
  of_Scatter(call.builder(), self, dim, indices, updates, 0, call.output(0).tensor());
}

// "batchmean" is a sum, which finish_batch_mean divides.
Value batch_reduction(const Value& text) {
  return text.text() == "batchmean" ? Value(2) : reduction(text);
}

void finish_batch_mean(Call& call, const Value& batch) {
  if (call.attribute("reduction").text() != "batchmean" || batch.shape().empty()) return;
  const Tensor out = call.output(0).tensor();
  const PlanBuilder builder = call.builder().in(computed(out.dtype));
  builder.store(out, Formula::kDiv,
                {read_back(out), builder.constant(static_cast<double>(batch.shape()[0]))});
}

}  // namespace foothill::aclop
