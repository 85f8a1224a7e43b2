#include "ops/common/plan_builder.h"

#include <algorithm>
#include <cstdlib>

#include "aclnn/acl_meta.h"
#include "base/arithmetic.h"
#include "base/error.h"

namespace foothill::ops {
namespace {

// Bounds the length of a plan.
constexpr int64_t kMaxTiles = 1024;

// In elements, so that each temporary starts on a cache line.
constexpr int64_t kAlignment = 16;

}  // namespace

PlanBuilder::PlanBuilder(Plan& plan, DType dtype)
    : plan_(plan), dtype_(dtype), slot_(plan.temporary(dtype, {0}).slot) {}

View PlanBuilder::constant(double value) const {
  return View::of_constant(Scalar::of(value).to(dtype_));
}

View PlanBuilder::empty(const Dims& shape) {
  View view{View::Storage::kTemporary, dtype_, slot_, used_, Layout::row_major(shape), {}};
  if (view.count() > kMaxSpanBytes / size_of(dtype_) - used_) {
    fail(ACLNN_ERR_PARAM_INVALID, "the intermediate results would need more than {} bytes",
         kMaxSpanBytes);
  }
  used_ += round_up(view.count(), kAlignment);
  int64_t& bytes = plan_.temporary_bytes[slot_];
  bytes = std::max(bytes, used_ * size_of(dtype_));
  return view;
}

View PlanBuilder::empty_like(const View& model) {
  View view = empty(model.shape());
  const auto place = [&](size_t d) { return std::pair(std::abs(model.layout.strides[d]), ~d); };
  for (size_t d = 0; d < view.rank(); ++d) {
    view.layout.strides[d] = 1;
    for (size_t inner = 0; inner < view.rank(); ++inner) {
      if (place(inner) < place(d)) view.layout.strides[d] *= view.shape()[inner];
    }
  }
  return view;
}

View PlanBuilder::full(const Dims& shape, double value) {
  View view = empty(shape);
  store(view, constant(value));
  return view;
}

View PlanBuilder::clone(const View& source) {
  View view = empty(source.shape());
  store(view, source);
  return view;
}

View PlanBuilder::reshape(const View& source, const Dims& shape) {
  if (const std::optional<View> view = reshaped(source, shape)) return *view;
  View copy = clone(source);
  copy.layout = Layout::row_major(shape);
  return copy;
}

void PlanBuilder::write_reshaped(const View& out, const Dims& shape,
                                 FunctionRef<void(const View&)> write) {
  if (const std::optional<View> view = reshaped(out, shape)) return write(*view);
  View result = empty(shape);
  write(result);
  result.layout = Layout::row_major(out.shape());
  store(out, result);
}

void PlanBuilder::store(const View& out, const View& source) {
  plan_.add(Copy{}, out, broadcast(source, out.shape()));
}

void PlanBuilder::store(const View& out, Formula formula, Inputs inputs, Parameters parameters) {
  Map map{formula, dtype_};
  std::ranges::transform(parameters, map.parameters.begin(),
                         [&](double value) { return Scalar::of(value).to(dtype_); });
  Step& step = plan_.add(map, out);
  for (const View& input : inputs) step.inputs.push_back(broadcast(input, out.shape()));
}

View PlanBuilder::map(Formula formula, Inputs inputs, Parameters parameters) {
  const View& first = *inputs.begin();
  Dims shape = first.shape();
  for (const View& input : inputs) shape = broadcast_shapes(shape, input.shape()).value_or(shape);
  View out = shape == first.shape() ? empty_like(first) : empty(shape);
  store(out, formula, inputs, parameters);
  return out;
}

View PlanBuilder::reduce(Reduce::Kind kind, const View& source, size_t rank) {
  View out = empty(source.layout.dimensions(0, source.rank() - rank).shape);
  plan_.add(Reduce{kind, dtype_, rank}, out, source);
  while (out.rank() < source.rank()) out = unsqueezed(out, out.rank());
  return out;
}

View PlanBuilder::matmul(const View& a, const View& b) {
  Dims shape = a.shape();
  shape.back() = b.shape().back();
  View out = empty(shape);
  if (a.shape().back() == 1) {
    store(out, Formula::kMul, {a, b});
  } else if (out.count() > 0) {
    plan_.add(Matmul{dtype_}, out, a, b);
  }
  return out;
}

void PlanBuilder::with_scratch(FunctionRef<void()> work) {
  const int64_t kept = used_;
  work();
  used_ = kept;
}

void PlanBuilder::for_each_tile(int64_t size, int64_t length, FunctionRef<void(Range)> tile) {
  length = std::max({length, ceil_div(size, kMaxTiles), int64_t{1}});
  for (int64_t begin = 0; begin < size; begin += length) {
    with_scratch([&] { tile({begin, std::min(begin + length, size)}); });
  }
}

int64_t tile_length(const Dims& shape, size_t dim, int64_t elements) {
  const int64_t count = element_count(shape);
  return count <= elements ? shape[dim] : ceil_div(shape[dim], ceil_div(count, elements));
}

size_t longest_dim(const Dims& shape, size_t rank) {
  return std::max_element(shape.begin(), shape.begin() + rank) - shape.begin();
}

}  // namespace foothill::ops
