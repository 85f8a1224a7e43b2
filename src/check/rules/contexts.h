// What Foothill tolerates of contexts and resets, and an NPU's runtime need not.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "check/rules/scene.h"

namespace foothill::check {

class Contexts {
 public:
  explicit Contexts(Scene& scene) : scene_(scene) {}

  void set(int device);
  void reset(int device, bool forced);

  void add(const StreamInfo& stream);
  void add(Block& block);
  void remove(const StreamInfo& stream) { resets_before_.erase(stream.number); }

  void check_use(std::optional<int> current, const StreamInfo* stream);
  void check_use(const Block& block);

 private:
  struct Device {
    int users = 0;  // Only the last one's reset takes effect.
    uint64_t resets = 0;
    std::optional<Caller> resetter;

    bool is_down() const { return users == 0 && resets > 0; }
  };

  void report_reset(int device, const char* what);

  Scene& scene_;
  std::array<Device, kMaxDevices> devices_;
  std::unordered_map<uint64_t, uint64_t> resets_before_;  // By stream.
};

}  // namespace foothill::check
