#include "trace/labels.h"

#include <fmt/format.h>

#include "backend/cuda_support/has_kernel.h"
#include "math/formula_list.h"

namespace foothill::trace {
namespace {

// As the operator uses it, which is after broadcasting. Null if it does not.
const View* view_of(const Plan& plan, uint32_t slot) {
  const auto matches = [slot](const View& view) {
    return view.storage == View::Storage::kArgument && view.slot == slot;
  };
  for (const Step& step : plan.steps) {
    for (size_t i = 0; i < step.output_count(); ++i) {
      if (matches(step.output_at(i))) return &step.output_at(i);
    }
    for (const View& input : step.inputs) {
      if (matches(input)) return &input;
    }
  }
  return nullptr;
}

std::string describe(const Argument& argument, const View* view) {
  std::string text = name(argument.dtype);
  if (view == nullptr) return text;
  text += " " + to_string(view->shape());
  if (!view->layout.is_row_major()) text += ", strides " + to_string(view->layout.strides);
  return text;
}

std::string kernels_of(const Plan& plan, DeviceKind device) {
  std::string text;
  for (const Step& step : plan.steps) {
    if (!text.empty()) text += ", then ";
    text += name(step.primitive);
    if (const auto* map = std::get_if<Map>(&step.primitive)) {
      text += fmt::format(" {} in {}", name(map->formula), name(map->dtype));
    }
    if (const auto* fused = std::get_if<FusedMap>(&step.primitive)) {
      text += fmt::format(" of {} formulas in {}", fused->program->operations.size(),
                          name(fused->program->dtype));
    }
    if (const auto* loop = std::get_if<Loop>(&step.primitive)) {
      text += fmt::format(" over {} items ({})", loop->body->item_count,
                          kernels_of(loop->body->first, device));
    } else if (device == DeviceKind::kCuda && !has_cuda_kernel(step)) {
      text += " (staged through the CPU)";
    }
  }
  return text;
}

struct Labeller {
  DeviceKind device;

  Label operator()(const work::Launch& launch) const {
    Details details{{"kernel", kernels_of(launch.queued, device)}};
    if (const int64_t bytes = launch.queued.arena_bytes; bytes > 0) {
      details.emplace_back("scratch bytes", std::to_string(bytes));
    }
    for (uint32_t slot = 0; slot < launch.arguments.size(); ++slot) {
      const Argument& argument = launch.arguments[slot];
      details.emplace_back(argument.name, describe(argument, view_of(launch.plan, slot)));
    }
    return {"operator", launch.plan.name, details};
  }
  Label operator()(const work::Copy& copy) const {
    return {"memory", "copy", {{"bytes", std::to_string(copy.transfer.bytes())}}};
  }
  Label operator()(const Fill& fill) const {
    return {"memory", "fill", {{"bytes", std::to_string(fill.size)}}};
  }
  Label operator()(const work::Callback& callback) const {
    return {"callback", callback.name(), {}, false};
  }
  Label operator()(const work::Exchange& exchange) const {
    return {"collective", exchange.name, {{"call", exchange.description}}};
  }
  Label operator()(const work::EventRecord& record) const {
    return {"event", "record", {{"event", fmt::format("{}", record.event)}}, false};
  }
  Label operator()(const work::EventWait& wait) const {
    return {"event", "wait", {{"event", fmt::format("{}", wait.event)}}, false};
  }
};

}  // namespace

Label label_of(const Work& work, DeviceKind device) { return std::visit(Labeller{device}, work); }

}  // namespace foothill::trace
