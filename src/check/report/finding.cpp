#include "check/report/finding.h"

#include <algorithm>

namespace foothill::check {

const char* Finding::callers_advice() const {
  bool is_pytorch = false;
  for (const auto& [caller, action] : parties) {
    if (caller.stem == nullptr) continue;  // The host's own access.
    if (!caller.site->is_torch_npu()) return advice.for_c;
    is_pytorch = true;
  }
  const auto by_pytorch = [](const Party& party) { return party.caller.site->is_torch_npu(); };
  return is_pytorch || std::ranges::any_of(background, by_pytorch) ? advice.for_pytorch
                                                                   : advice.for_c;
}

std::span<const Frame> shown_frames(const Site& site, bool all) {
  const std::vector<Frame>& frames = site.frames();
  const auto folded = std::ranges::find(frames, python::Owner::kFramework, &Frame::owner);
  return {frames.begin(), all || folded == frames.begin() ? frames.end() : folded};
}

}  // namespace foothill::check
