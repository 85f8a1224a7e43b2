#include "plan/aliasing.h"

namespace foothill {
namespace {

bool is_argument(const View& view) { return view.storage == View::Storage::kArgument; }

// An output that overlaps itself or an earlier one of its step is stored only after that step.
bool is_stored_later(const Step& step, size_t output, const Addresses& arguments) {
  const View& view = step.output_at(output);
  if (!is_argument(view)) return false;
  for (size_t earlier = 0; earlier < output; ++earlier) {
    const View& other = step.output_at(earlier);
    if (is_argument(other) &&
        may_overlap(footprint(view, arguments), footprint(other, arguments))) {
      return true;
    }
  }
  return may_overlap_itself(view.layout);
}

// Whether the input may be overwritten before the step has read it.
bool is_endangered(const Plan& plan, size_t reader, size_t input, const Addresses& arguments) {
  const Step& step = plan.steps[reader];
  if (!is_argument(step.inputs[input])) return false;
  const Footprint read = footprint(step.inputs[input], arguments);
  for (size_t writer = 0; writer <= reader; ++writer) {
    for (size_t output = 0; output < plan.steps[writer].output_count(); ++output) {
      const View& view = plan.steps[writer].output_at(output);
      if (!is_argument(view)) continue;
      const Footprint written = footprint(view, arguments);
      const bool is_own = writer == reader;
      if (is_own && output == 0 && coincide(read, written) &&
          step.access(input) == Access::kAligned) {
        continue;
      }
      if (may_overlap(read, written) && !(is_own && is_stored_later(step, output, arguments))) {
        return true;
      }
    }
  }
  return false;
}

bool is_safe(const Plan& plan, const Addresses& arguments) {
  for (size_t s = 0; s < plan.steps.size(); ++s) {
    for (size_t output = 0; output < plan.steps[s].output_count(); ++output) {
      if (is_stored_later(plan.steps[s], output, arguments)) return false;
    }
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
    const size_t position = safe.steps.size();
    safe.steps.push_back(step);
    for (size_t output = 0; output < step.output_count(); ++output) {
      if (!is_stored_later(step, output, arguments)) continue;
      const View& view = step.output_at(output);
      const View result = safe.temporary(view.dtype, view.shape());
      safe.steps[position].output_at(output) = result;
      safe.add(Copy{.ordered = may_overlap_itself(view.layout)}, view, result);
    }
  }
  return safe;
}

}  // namespace

std::optional<Plan> without_aliasing(const Plan& plan, const Addresses& arguments) {
  if (is_safe(plan, arguments)) return std::nullopt;
  return rewrite(plan, arguments);
}

}  // namespace foothill
