#include "ops/common/plan_builder.h"

#include <algorithm>
#include <cstdlib>

#include "math/formula_list.h"
#include "plan/loop_body.h"

namespace foothill::ops {
namespace {

Map map_in(DType dtype, Formula formula, PlanBuilder::Parameters parameters) {
  Map map{formula, dtype};
  std::ranges::transform(parameters, map.parameters.begin(),
                         [&](double value) { return Scalar::of(value).to(dtype); });
  return map;
}

}  // namespace

View PlanBuilder::constant(double value) const {
  return View::of_constant(Scalar::of(value).to(dtype_));
}

View PlanBuilder::empty_like(const View& model) const {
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

View PlanBuilder::full(const Dims& shape, double value) const {
  return clone(broadcast(constant(value), shape));
}

View PlanBuilder::arange(const Dims& shape) const {
  return add_temporary(Iota{Scalar::of(int64_t{0}), Scalar::of(int64_t{1})}, DType::kI64, shape);
}

View PlanBuilder::literal(std::vector<int64_t> values) const {
  const Dims shape{std::ssize(values)};
  return add_temporary(Literal{std::make_shared<const std::vector<int64_t>>(std::move(values))},
                       DType::kI64, shape);
}

View PlanBuilder::clone(const View& source, DType dtype) const {
  return add_temporary(Copy{}, dtype, source.shape(), source);
}

View PlanBuilder::reshape(const View& source, const Dims& shape) const {
  if (const std::optional<View> view = reshaped(source, shape)) return *view;
  View copy = clone(source, source.dtype);
  copy.layout = Layout::row_major(shape);
  return copy;
}

void PlanBuilder::write_reshaped(const View& out, const Dims& shape,
                                 FunctionRef<void(const View&)> write) const {
  if (const std::optional<View> view = reshaped(out, shape)) return write(*view);
  View result = empty(out.dtype, shape);
  write(result);
  result.layout = Layout::row_major(out.shape());
  store(out, result);
}

void PlanBuilder::update_reshaped(const View& out, const Dims& shape,
                                  FunctionRef<void(const View&)> update) const {
  if (const std::optional<View> view = reshaped(out, shape)) return update(*view);
  const View copy = clone(out, out.dtype);
  update(reshaped(copy, shape).value());
  store(out, copy);
}

void PlanBuilder::store(const View& out, const View& source) const {
  if (out.count() > 0) add(Copy{}, out, source).inputs[0].layout.broadcast_to(out.shape());
}

void PlanBuilder::store(const View& out, Formula formula, Inputs inputs,
                        Parameters parameters) const {
  Step& step = add(map_in(dtype_, formula, parameters), out);
  for (const View& input : inputs) step.inputs.push_back(broadcast(input, out.shape()));
}

View PlanBuilder::map(Formula formula, Inputs inputs, Parameters parameters) const {
  const View& first = *inputs.begin();
  Dims shape = first.shape();
  for (const View& input : inputs) shape = broadcast_shapes(shape, input.shape()).value_or(shape);
  View out = shape == first.shape() ? empty_like(first) : empty(shape);
  store(out, formula, inputs, parameters);
  return out;
}

Fusion::Value Fusion::load(const View& input) {
  inputs_.push_back(input);
  return {true, inputs_.size() - 1};
}

Fusion::Value Fusion::map(Formula formula, std::initializer_list<Value> operands,
                          PlanBuilder::Parameters parameters) {
  operations_.emplace_back(map_in(dtype_, formula, parameters), operands);
  return {false, operations_.size() - 1};
}

void PlanBuilder::fuse(FunctionRef<void(Fusion&)> describe) const {
  Fusion fusion(dtype_);
  describe(fusion);
  FusedMap::Program program{dtype_, fusion.inputs_.size(), {}, {}};
  const auto number_of = [&](Fusion::Value value) {
    return value.number + (value.is_input ? 0 : program.input_count);
  };
  for (const auto& [map, operands] : fusion.operations_) {
    FusedMap::Operation& operation = program.operations.emplace_back(FusedMap::Operation{map, {}});
    for (const Fusion::Value value : operands) operation.operands.push_back(number_of(value));
  }
  for (const auto& [out, value] : fusion.outputs_) program.results.push_back(number_of(value));

  const View& first = fusion.outputs_.front().first;
  Step& step = add(FusedMap{std::make_shared<const FusedMap::Program>(std::move(program))}, first);
  for (const View& input : fusion.inputs_) step.inputs.push_back(broadcast(input, first.shape()));
  for (const auto& [out, value] : std::span(fusion.outputs_).subspan(1)) {
    step.side_outputs.push_back(out);
  }
}

View PlanBuilder::reduce(Reduce::Kind kind, const View& source, size_t rank) const {
  View out = add_temporary(Reduce{kind, dtype_, rank}, dtype_,
                           source.layout.dimensions(0, source.rank() - rank).shape, source);
  while (out.rank() < source.rank()) out = unsqueezed(out, out.rank());
  return out;
}

View PlanBuilder::cumsum(const View& source) const {
  return add_temporary(Scan{Scan::Kind::kSum, DType::kI64}, DType::kI64, source.shape(), source);
}

View PlanBuilder::matmul(const View& a, const View& b) const {
  Dims shape = a.shape();
  shape.back() = b.shape().back();
  View out = empty(shape);
  if (a.shape().back() == 1) {
    store(out, Formula::kMul, {a, b});
  } else {
    add(Matmul{dtype_}, out, a, b);
  }
  return out;
}

void PlanBuilder::for_each_range(const std::vector<Items>& outputs,
                                 const std::vector<Items>& inputs, Body body) const {
  loop(false, outputs, inputs, std::move(body));
}

void PlanBuilder::for_each_in_order(const std::vector<Items>& outputs,
                                    const std::vector<Items>& inputs, Body body) const {
  loop(true, outputs, inputs, std::move(body));
}

void PlanBuilder::loop(bool is_sequential, const std::vector<Items>& outputs,
                       const std::vector<Items>& inputs, Body body) const {
  using Order = Loop::Body::Order;
  const Items& first = outputs.front();
  if (first.view.count() == 0) return;
  const auto add_steps = [body = std::move(body), dtype = dtype_, count = inputs.size()](
                             Plan& plan, Views parts) {
    std::vector<View> outs{parts[0]};
    std::ranges::copy(parts.subspan(1 + count), std::back_inserter(outs));
    body(PlanBuilder(plan, dtype), outs, parts.subspan(1, count));
  };
  Loop::Body whole{is_sequential ? Order::kSequential : Order::kIndependent,
                   first.view.shape()[first.dim.value()],
                   {{first.view, first.dim}},
                   add_steps,
                   {}};
  for (const auto& [view, dim] : inputs) whole.parts.push_back({view, dim});
  for (const auto& [view, dim] : std::span(outputs).subspan(1)) whole.parts.push_back({view, dim});
  add_loop(*plan_, std::move(whole), inputs.size());
}

size_t longest_dim(const Dims& shape, size_t rank) {
  return std::max_element(shape.begin(), shape.begin() + rank) - shape.begin();
}

}  // namespace foothill::ops
