#include "check/rules/addresses.h"

#include <fmt/format.h>

#include "acl/acl_rt.h"

namespace foothill::check {
namespace {

constexpr Advice kUseDeviceMemory{
    "allocate the memory with aclrtMalloc, and copy the data there with aclrtMemcpy",
    "move the tensor to the NPU with .npu() first"};

struct Direction {
  int kind;
  const char* name;
  bool from_device;
  bool to_device;
};

// ACL_MEMCPY_DEFAULT claims nothing. The first four are the plain name of each direction.
constexpr auto kDirections = std::to_array<Direction>({
    {ACL_MEMCPY_HOST_TO_HOST, "ACL_MEMCPY_HOST_TO_HOST", false, false},
    {ACL_MEMCPY_HOST_TO_DEVICE, "ACL_MEMCPY_HOST_TO_DEVICE", false, true},
    {ACL_MEMCPY_DEVICE_TO_HOST, "ACL_MEMCPY_DEVICE_TO_HOST", true, false},
    {ACL_MEMCPY_DEVICE_TO_DEVICE, "ACL_MEMCPY_DEVICE_TO_DEVICE", true, true},
    {ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, "ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE", false, true},
    {ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, "ACL_MEMCPY_INNER_DEVICE_TO_DEVICE", true, true},
    {ACL_MEMCPY_INTER_DEVICE_TO_DEVICE, "ACL_MEMCPY_INTER_DEVICE_TO_DEVICE", true, true},
});

void report_host_memory(RuleState& rule_state, const Touch& touch) {
  if (rule_state.blocks.is_registered(touch.region.span())) return;
  rule_state.report({Id::kHostPointer,
                     fmt::format("{} is in host memory, which an NPU cannot reach", touch.name),
                     kUseDeviceMemory,
                     {rule_state.party(touch.describe())}},
                    touch.region.span());
}

void report_overlap(RuleState& rule_state, const std::string& message, const Use& output,
                    Range bytes) {
  rule_state.report(
      {Id::kPortability,
       message + "; Foothill reads first and writes in order, but an NPU need not",
       {"give the output memory of its own, or make it the very view that the input is",
        "clone() the input or the expanded tensor first, or use the form that is not in place"},
       {rule_state.party(output.describe())},
       Level::kWarning},
      bytes);
}

}  // namespace

void require_allocated(RuleState& rule_state, const Touches& touches, aclError status) {
  for (const Touch& touch : touches) {
    const Range bytes = touch.region.span();
    const Block* block = rule_state.blocks.around(bytes);
    if (block == nullptr) continue;
    const void* start = pointer_to(bytes.begin);
    if (block->freer && !block->is_retired && rule_state.sites.caller().is_replayed) {
      rule_state.report(
          {Id::kUseAfterFree,
           fmt::format("{} is in memory that was freed after it was captured; Foothill "
                       "keeps that for the graph, but an NPU need not",
                       touch.name),
           {"destroy a graph before the memory that it uses, and capture it again",
            "keep every tensor that a graph uses for as long as the graph is replayed"},
           {rule_state.party(touch.describe())}},
          bytes);
    } else if (block->freer) {
      fail({Misuse::Kind::kFreedMemory, start, 0, bytes.size()}, status,
           "{} ({}) is in memory that was freed; free it only after its last use", touch.name,
           start);
    }
    if (!block->holds(bytes)) {
      fail({Misuse::Kind::kOutOfBounds, start, 0, bytes.size()}, status,
           "{} ({}) lies outside its allocation; correct the pointer", touch.name, start);
    }
  }
}

void check_operands_on_device(RuleState& rule_state, const Touches& touches) {
  for (const Touch& touch : touches) {
    // What is changed in place has been reported as the output.
    if (touch.may_coincide || rule_state.blocks.is_on_device(touch.region.span())) continue;
    report_host_memory(rule_state, touch);
  }
}

void check_direction(RuleState& rule_state, const Touches& touches, int kind) {
  const auto* claimed = std::find_if(kDirections.begin(), kDirections.end(),
                                     [&](const Direction& entry) { return entry.kind == kind; });
  if (claimed == kDirections.end()) return;
  const bool to_device = rule_state.blocks.is_on_device(touches[0].region.span());
  const bool from_device = rule_state.blocks.is_on_device(touches[1].region.span());
  if (claimed->to_device == to_device && claimed->from_device == from_device) return;
  const Touch& wrong = touches[claimed->to_device != to_device ? 0 : 1];
  if (rule_state.blocks.is_registered(wrong.region.span())) return;
  rule_state.report({Id::kHostPointer,
                     fmt::format("kind is {}, but the addresses make this copy {}", claimed->name,
                                 kDirections[(from_device ? 2 : 0) + (to_device ? 1 : 0)].name),
                     "pass the kind that the addresses have, and see that dst comes before src",
                     {rule_state.party(wrong.describe())}},
                    wrong.region.span());
}

void check_fill_target(RuleState& rule_state, const Touch& target) {
  if (rule_state.blocks.around(target.region.span()) == nullptr)
    report_host_memory(rule_state, target);
}

void check_overlaps(RuleState& rule_state, const work::Launch& launch, const Touches& touches) {
  for (const Step& step : launch.plan.steps) {
    for (size_t i = 0; i < step.output_count(); ++i) {
      const View& view = step.output_at(i);
      if (view.storage != View::Storage::kArgument || !overlaps_itself(view.layout)) continue;
      const Argument& output = launch.arguments[view.slot];
      report_overlap(rule_state, fmt::format("elements of {} share addresses", output.name),
                     {output.name, true}, shifted(output.bytes, address_of(output.address)));
    }
  }
  for (auto output = touches.begin(); output != touches.end() && output->writes; ++output) {
    for (auto other = output + 1; other != touches.end(); ++other) {
      const bool is_in_place = other->may_coincide && other->region == output->region;
      // Several steps may use one argument, and the plan sees to their order.
      const bool is_same_argument = std::string_view(other->name) == output->name;
      if (is_in_place || is_same_argument ||
          !certainly_meet(*output, output->region, *other, other->region))
        continue;
      report_overlap(rule_state, fmt::format("{} overlaps {}", output->name, other->name), *output,
                     common(output->region.span(), other->region.span()));
    }
  }
}

}  // namespace foothill::check
