#include "plan/aliasing.h"

namespace foothill {
namespace {

bool is_argument(const View& view) { return view.storage == View::Storage::kArgument; }

bool output_overlaps_itself(const Step& step) {
  return is_argument(step.output) && may_overlap_itself(step.output.layout);
}

// Whether the input may be overwritten before the step has read it.
bool is_endangered(const Plan& plan, size_t reader, size_t input, const Addresses& arguments) {
  const Step& step = plan.steps[reader];
  if (!is_argument(step.inputs[input])) return false;
  const Footprint read = footprint(step.inputs[input], arguments);
  for (size_t writer = 0; writer <= reader; ++writer) {
    const View& output = plan.steps[writer].output;
    if (!is_argument(output)) continue;
    const Footprint written = footprint(output, arguments);
    if (writer == reader && step.access(input) == Access::kAligned && coincide(read, written)) {
      continue;
    }
    // An output that overlaps itself is stored only after its step.
    if (may_overlap(read, written) && !(writer == reader && output_overlaps_itself(step))) {
      return true;
    }
  }
  return false;
}

bool is_safe(const Plan& plan, const Addresses& arguments) {
  for (size_t s = 0; s < plan.steps.size(); ++s) {
    if (output_overlaps_itself(plan.steps[s])) return false;
    for (size_t input = 0; input < plan.steps[s].inputs.size(); ++input) {
      if (is_endangered(plan, s, input, arguments)) return false;
    }
  }
  return true;
}

// Adds a step that copies `view`, and returns the copy. Repeated elements are copied once.
View snapshot(Plan& plan, const View& view) {
  View distinct = view;
  for (size_t d = 0; d < view.rank(); ++d) {
    if (view.layout.strides[d] == 0) distinct.layout.shape[d] = 1;
  }
  View copy = plan.temporary(view.dtype, distinct.shape());
  plan.add(Copy{}, copy, distinct);
  copy.layout.broadcast_to(view.shape());
  return copy;
}

[[gnu::noinline]] Plan rewrite(const Plan& plan, const Addresses& arguments) {
  Plan safe{plan.name, {}, plan.temporary_bytes};
  auto steps = plan.steps;
  for (size_t s = 0; s < steps.size(); ++s) {
    for (size_t input = 0; input < steps[s].inputs.size(); ++input) {
      View& view = steps[s].inputs[input];
      if (is_endangered(plan, s, input, arguments)) view = snapshot(safe, view);
    }
  }
  for (const Step& step : steps) {
    safe.steps.push_back(step);
    if (!output_overlaps_itself(step)) continue;
    const View result = safe.temporary(step.output.dtype, step.output.shape());
    safe.steps.back().output = result;
    safe.add(Copy{.ordered = true}, step.output, result);
  }
  return safe;
}

}  // namespace

std::optional<Plan> without_aliasing(const Plan& plan, const Addresses& arguments) {
  if (is_safe(plan, arguments)) return std::nullopt;
  return rewrite(plan, arguments);
}

}  // namespace foothill
