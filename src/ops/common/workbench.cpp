#include "ops/common/workbench.h"

#include <algorithm>
#include <cstdlib>

#include "aclnn/acl_meta.h"
#include "base/arithmetic.h"
#include "base/error.h"

namespace foothill::ops {
namespace {

// Bounds the length of a plan.
constexpr int64_t kMostPieces = 1024;

// In elements: whole cache lines.
constexpr int64_t kAlignment = 16;

}  // namespace

Workbench::Workbench(Plan& plan, DType dtype)
    : plan_(plan), dtype_(dtype), slot_(plan.temporary(dtype, {0}).slot) {}

View Workbench::constant(double value) const {
  return View::of_constant(Scalar::of(value).to(dtype_));
}

View Workbench::fresh(const Dims& shape) {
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

View Workbench::fresh_like(const View& model) {
  View view = fresh(model.shape());
  const auto place = [&](size_t d) { return std::pair(std::abs(model.layout.strides[d]), ~d); };
  for (size_t d = 0; d < view.rank(); ++d) {
    view.layout.strides[d] = 1;
    for (size_t inner = 0; inner < view.rank(); ++inner) {
      if (place(inner) < place(d)) view.layout.strides[d] *= view.shape()[inner];
    }
  }
  return view;
}

View Workbench::fresh_of(const Dims& shape, double value) {
  View view = fresh(shape);
  put(view, constant(value));
  return view;
}

View Workbench::copy_of(const View& source) {
  View view = fresh(source.shape());
  put(view, source);
  return view;
}

View Workbench::read_as(const View& source, const Dims& shape) {
  if (const std::optional<View> view = reshaped(source, shape)) return *view;
  View copy = copy_of(source);
  copy.layout = Layout::row_major(shape);
  return copy;
}

void Workbench::write_as(const View& out, const Dims& shape, FunctionRef<void(const View&)> write) {
  if (const std::optional<View> view = reshaped(out, shape)) return write(*view);
  View result = fresh(shape);
  write(result);
  result.layout = Layout::row_major(out.shape());
  put(out, result);
}

void Workbench::put(const View& out, const View& source) {
  plan_.add(Copy{}, out, broadcast(source, out.shape()));
}

void Workbench::put(const View& out, Formula formula, Inputs inputs, Parameters parameters) {
  Map map{formula, dtype_};
  std::ranges::transform(parameters, map.parameters.begin(),
                         [&](double value) { return Scalar::of(value).to(dtype_); });
  Step& step = plan_.add(map, out);
  for (const View& input : inputs) step.inputs.push_back(broadcast(input, out.shape()));
}

View Workbench::map(Formula formula, Inputs inputs, Parameters parameters) {
  const View& first = *inputs.begin();
  Dims shape = first.shape();
  for (const View& input : inputs) shape = broadcast_shapes(shape, input.shape()).value_or(shape);
  View out = shape == first.shape() ? fresh_like(first) : fresh(shape);
  put(out, formula, inputs, parameters);
  return out;
}

View Workbench::reduce(Reduce::Kind kind, const View& source, size_t rank) {
  View out = fresh(source.layout.dimensions(0, source.rank() - rank).shape);
  plan_.add(Reduce{kind, dtype_, rank}, out, source);
  while (out.rank() < source.rank()) out = unsqueezed(out, out.rank());
  return out;
}

View Workbench::product(const View& a, const View& b) {
  Dims shape = a.shape();
  shape.back() = b.shape().back();
  View out = fresh(shape);
  if (a.shape().back() == 1) {
    put(out, Formula::kMul, {a, b});
  } else if (out.count() > 0) {
    plan_.add(Matmul{dtype_}, out, a, b);
  }
  return out;
}

void Workbench::with_scratch(FunctionRef<void()> work) {
  const int64_t kept = used_;
  work();
  used_ = kept;
}

void Workbench::for_each_piece(int64_t size, int64_t length, FunctionRef<void(Range)> piece) {
  length = std::max({length, ceil_div(size, kMostPieces), int64_t{1}});
  for (int64_t begin = 0; begin < size; begin += length) {
    with_scratch([&] { piece({begin, std::min(begin + length, size)}); });
  }
}

int64_t piece_length(const Dims& shape, size_t dim, int64_t elements) {
  const int64_t count = element_count(shape);
  return count <= elements ? shape[dim] : ceil_div(shape[dim], ceil_div(count, elements));
}

size_t longest_dim(const Dims& shape, size_t rank) {
  return std::max_element(shape.begin(), shape.begin() + rank) - shape.begin();
}

}  // namespace foothill::ops
