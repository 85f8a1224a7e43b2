#include "check/rules/contexts.h"

#include <fmt/format.h>

namespace foothill::check {

void Contexts::set(int device) { ++devices_[device].users; }

void Contexts::reset(int device, bool forced) {
  Device& state = devices_[device];
  state.users = forced ? 0 : std::max(state.users - 1, 0);
  if (state.users > 0) return;
  ++state.resets;
  state.resetter = scene_.sites.caller();
}

void Contexts::add(const StreamInfo& stream) {
  // A default stream comes back with its device.
  if (stream.is_default) return;
  resets_before_[stream.number] = devices_[stream.device].resets;
  if (devices_[stream.device].is_down()) report_reset(stream.device, "the device");
}

void Contexts::add(Block& block) {
  if (block.is_pinned()) return;
  const int device = block.backing.device;
  block.resets_before = devices_[device].resets;
  if (devices_[device].is_down()) report_reset(device, "the device");
}

void Contexts::check_use(std::optional<int> current, const StreamInfo* stream) {
  if (!current) {
    scene_.report({Id::kContext,
                   "this thread has no context, which Foothill tolerates here and an NPU may not",
                   "call aclrtSetDevice or aclrtSetCurrentContext on this thread first",
                   {scene_.party("needs a context")},
                   Level::kWarning});
  } else if (stream != nullptr && stream->device != *current) {
    scene_.report({Id::kContext,
                   fmt::format("the stream belongs to device {}, but this thread's device is {}",
                               stream->device, *current),
                   "call aclrtSetDevice with the stream's device first",
                   {scene_.party("uses the stream")},
                   Level::kWarning});
  }
  if (stream == nullptr) return;
  const Device& device = devices_[stream->device];
  const auto born = resets_before_.find(stream->number);
  if (born != resets_before_.end() ? born->second != device.resets : device.is_down()) {
    report_reset(stream->device, "a stream");
  }
}

void Contexts::check_use(const Block& block) {
  if (!block.is_pinned() && block.resets_before != devices_[block.backing.device].resets) {
    report_reset(block.backing.device, "memory");
  }
}

void Contexts::report_reset(int device, const char* what) {
  scene_.report({.id = Id::kContext,
                 .message = fmt::format("device {} has been reset, which on an NPU releases its "
                                        "contexts, streams and memory",
                                        device),
                 .advice = "reset a device last, after its streams and memory have been released",
                 .parties = {scene_.party(fmt::format("uses {} after the reset", what))},
                 .level = Level::kWarning,
                 .background = {{*devices_[device].resetter, "reset the device"}}});
}

}  // namespace foothill::check
