#include "plan/loop_body.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "plan/aliasing.h"
#include "plan/views.h"

namespace foothill {
namespace {

using Body = Loop::Body;

// How the steps for all items read one of their arguments.
Access access_of(const Body& body, size_t number) {
  bool is_aligned = body.parts[number].dim && body.parts[number].dim == body.parts[0].dim;
  for (const Step& step : body.first.steps) {
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const View& input = step.inputs[i];
      if (input.storage != View::Storage::kArgument || input.slot != number) continue;
      if (step.access(i) == kIndexed) return kIndexed;
      is_aligned &= step.access(i) == kAligned;
    }
  }
  return is_aligned ? kAligned : kWhole;
}

}  // namespace

Access Loop::access(size_t input) const { return body->parts[1 + input].access; }

double Loop::cost(const Step& /*step*/) const {
  const int64_t repeats = body->order == Body::Order::kSequential ? body->item_count : 1;
  return static_cast<double>(body->first.cost()) * static_cast<double>(repeats);
}

// A product packs a shared operand again for each range. Items that lie side by side in memory make
// short runs of each operand.
int64_t Body::shortest_range() const {
  constexpr int64_t kEnough = 256;
  const auto is_product = [](const Step& step) {
    return std::holds_alternative<Matmul>(step.primitive) ||
           std::holds_alternative<GroupedMatmul>(step.primitive);
  };
  const bool repacks = std::ranges::any_of(first.steps, is_product) &&
                       std::ranges::any_of(parts, [](const Part& part) { return !part.dim; });
  const auto interleaves = [](const Part& part) {
    return part.dim && part.view.rank() > 1 && part.view.layout.strides[*part.dim] == 1;
  };
  if (!repacks && !interleaves(parts[0])) return 1;
  // Still, a range's temporaries must not dwarf the operands.
  int64_t bytes = 0;
  for (const Part& part : parts)
    bytes += part.view.layout.reach().size() * size_of(part.view.dtype);
  const int64_t affordable = bytes / (ceil_div(first.arena_bytes, item_count) + 1);
  return std::clamp<int64_t>(affordable, 1, std::min(kEnough, item_count));
}

Plan Body::plan_for(int64_t items, Operands operands) const {
  std::vector<View> views;
  views.reserve(parts.size());
  for (size_t k = 0; k < parts.size(); ++k) {
    View view = parts[k].view;
    if (!operands.empty()) view.layout = *operands[k].layout;
    views.push_back(parts[k].dim ? sliced(view, *parts[k].dim, 0, items) : view);
  }
  Plan plan;
  add_steps(plan, views);
  plan.finish();
  return plan;
}

LoopRanges::LoopRanges(const Loop& loop, Operands operands, int64_t bytes)
    : body_(*loop.body), operands_(operands), count_(body_.item_count) {
  if (body_.order == Body::Order::kSequential) {
    if (!has_planned_layouts()) usual_ = body_.plan_for(1, operands);
    return;
  }
  const int64_t items = body_.item_count;
  const int64_t ranges = std::clamp<int64_t>(ceil_div(body_.first.arena_bytes, bytes), 1,
                                             std::max<int64_t>(items / body_.shortest_range(), 1));
  length_ = ceil_div(items, ranges);
  count_ = ceil_div(items, length_);
  usual_ = own_plan(length_);
  if (items % length_ != 0) last_ = own_plan(items % length_);
}

// Aliasing may have replaced an operand by a copy.
bool LoopRanges::has_planned_layouts() const {
  return std::ranges::equal(body_.parts, operands_,
                            [](const Body::Part& part, const Operand& operand) {
                              return part.view.layout.strides == *operand.strides();
                            });
}

// An input may be the very view of the output, and a later step of the body may still read it.
std::optional<Plan> LoopRanges::own_plan(int64_t items) const {
  if (items == body_.item_count && has_planned_layouts())
    return without_aliasing(body_.first, arguments(0));
  Plan plan = body_.plan_for(items, operands_);
  std::optional<Plan> safe = without_aliasing(plan, arguments(0));
  return safe ? safe : std::move(plan);
}

const Plan& LoopRanges::plan(int64_t range) const {
  if (last_ && range == count_ - 1) return *last_;
  return usual_ ? *usual_ : body_.first;
}

Addresses LoopRanges::arguments(int64_t range) const {
  Addresses addresses;
  for (size_t k = 0; k < body_.parts.size(); ++k) {
    const std::optional<size_t>& dim = body_.parts[k].dim;
    addresses.push_back(operands_[k].at(dim ? range * length_ * operands_[k].stride(*dim) : 0));
  }
  return addresses;
}

void add_loop(Plan& plan, Body body, size_t input_count) {
  if (body.item_count == 0) return;
  Step step(Loop{}, body.parts[0].view);
  for (size_t k = 0; k < body.parts.size(); ++k) {
    View& view = body.parts[k].view;
    if (k > input_count) {
      step.side_outputs.push_back(view);
    } else if (k > 0) {
      step.inputs.push_back(view);
    }
    if (view.storage == View::Storage::kConstant) continue;
    view = {View::Storage::kArgument, view.dtype, static_cast<uint32_t>(k), 0, view.layout, {}};
  }
  body.first = body.plan_for(body.order == Body::Order::kSequential ? 1 : body.item_count);
  for (size_t k = 1; k <= input_count; ++k) body.parts[k].access = access_of(body, k);
  step.primitive = Loop{std::make_shared<const Body>(std::move(body))};
  plan.steps.emplace_back(std::move(step));
}

void add_unfused(Plan& plan, const Step& step) {
  const std::shared_ptr<const FusedMap::Program> program =
      std::get<FusedMap>(step.primitive).program;
  const auto add_steps = [program](Plan& range, std::span<const View> views) {
    const size_t count = program->input_count;
    std::vector<View> values(views.begin() + 1, views.begin() + 1 + static_cast<int64_t>(count));
    for (const auto& [map, operands] : program->operations) {
      const View result = range.temporary(program->dtype, views[0].shape());
      Step& added = range.add(map, result);
      for (const size_t value : operands) added.inputs.push_back(values[value]);
      values.push_back(result);
    }
    for (size_t i = 0; i < program->results.size(); ++i) {
      range.add(Copy{}, views[i == 0 ? 0 : count + i], values[program->results[i]]);
    }
  };
  const Dims& shape = step.output.shape();
  std::optional<size_t> dim;
  if (!shape.empty()) dim = std::ranges::max_element(shape) - shape.begin();
  Body body{Body::Order::kIndependent, dim ? shape[*dim] : 1, {{step.output, dim}}, add_steps, {}};
  for (const View& input : step.inputs) body.parts.push_back({input, dim});
  for (const View& side : step.side_outputs) body.parts.push_back({side, dim});
  add_loop(plan, std::move(body), step.inputs.size());
}

}  // namespace foothill
