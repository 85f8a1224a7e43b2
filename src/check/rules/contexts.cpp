#include "check/rules/contexts.h"

#include <fmt/format.h>

namespace foothill::check {

void Contexts::create(const void* context, int device) {
  set(device);
  contexts_[context] = {device, devices_[device].resets, std::make_shared<std::optional<Caller>>()};
}

void Contexts::destroy(const void* context) {
  check_not_finalised();
  const auto entry = contexts_.extract(context);
  if (!entry) return;
  Device& device = devices_[entry.mapped().device];
  if (entry.mapped().resets_before == device.resets) device.users = std::max(device.users - 1, 0);
  *entry.mapped().destroyer = rule_state_.sites.caller();
}

void Contexts::set(int device) {
  ++devices_[device].users;
  devices_[device].is_down = false;
  check_not_finalised();
}

void Contexts::reset(int device, bool forced) {
  check_not_finalised();
  Device& state = devices_[device];
  state.users = forced ? 0 : std::max(state.users - 1, 0);
  if (state.users > 0) return;
  ++state.resets;
  state.is_down = true;
  state.resetter = rule_state_.sites.caller();
}

void Contexts::join(const StreamInfo& stream, const void* context) {
  check_not_finalised();
  const auto made = contexts_.find(context);
  streams_[stream.name] = {devices_[stream.device].resets,
                           made != contexts_.end() ? made->second.destroyer : nullptr};
  if (devices_[stream.device].is_down) report_reset(stream.device, "the device");
}

void Contexts::add(Block& block) {
  check_not_finalised();
  if (block.is_pinned()) return;
  const int device = block.backing.device;
  block.resets_before = devices_[device].resets;
  if (devices_[device].is_down) report_reset(device, "the device");
}

void Contexts::check_use(std::optional<int> current, const StreamInfo* stream) {
  check_not_finalised();
  if (!current) {
    rule_state_.report(
        {Id::kContext,
         "this thread has no context, which Foothill tolerates here and an NPU may not",
         "call aclrtSetDevice or aclrtSetCurrentContext on this thread first",
         {rule_state_.party("needs a context")},
         Level::kWarning});
  } else if (stream != nullptr && stream->device != *current) {
    rule_state_.report(
        {Id::kContext,
         fmt::format("the stream belongs to device {}, but this thread's device is {}",
                     stream->device, *current),
         "call aclrtSetDevice with the stream's device first",
         {rule_state_.party("uses the stream")},
         Level::kWarning});
  }
  if (stream == nullptr) return;
  const Device& device = devices_[stream->device];
  const auto known = streams_.find(stream->name);
  if (known != streams_.end() ? known->second.resets_before != device.resets : device.is_down) {
    report_reset(stream->device, "a stream");
  } else if (known != streams_.end() && known->second.context_destroyer != nullptr &&
             *known->second.context_destroyer) {
    rule_state_.report(
        {.id = Id::kContext,
         .message = "the stream's context has been destroyed, which an NPU need not let "
                    "the stream outlive",
         .advice = "destroy a context after the streams that were made in it",
         .parties = {rule_state_.party("uses the stream")},
         .level = Level::kWarning,
         .background = {{**known->second.context_destroyer, "destroyed the context"}}});
  }
}

void Contexts::check_use(const Block& block) {
  check_not_finalised();
  if (!block.is_pinned() && block.resets_before != devices_[block.backing.device].resets) {
    report_reset(block.backing.device, "memory");
  }
}

void Contexts::check_not_finalised() {
  if (!finaliser_) return;
  rule_state_.report(
      {.id = Id::kContext,
       .message = "the runtime has been finalised, which Foothill tolerates and an NPU may not",
       .advice = "call aclFinalize last, after all has been released and the devices reset",
       .parties = {rule_state_.party("uses the runtime")},
       .level = Level::kWarning,
       .background = {{*finaliser_, "finalised the runtime"}}});
}

void Contexts::report_reset(int device, const char* what) {
  rule_state_.report(
      {.id = Id::kContext,
       .message = fmt::format("device {} has been reset, which on an NPU releases its "
                              "contexts, streams and memory",
                              device),
       .advice = "reset a device last, after its streams and memory have been released",
       .parties = {rule_state_.party(fmt::format("uses {} after the reset", what))},
       .level = Level::kWarning,
       .background = {{*devices_[device].resetter, "reset the device"}}});
}

}  // namespace foothill::check
