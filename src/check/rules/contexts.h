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

  void initialise() { finaliser_.reset(); }
  void finalise() { finaliser_ = scene_.sites.caller(); }

  void create(const void* context, int device);
  void destroy(const void* context);
  void set(int device);
  void reset(int device, bool forced);

  void add(const StreamInfo& stream);
  void add(Block& block);
  void join(const StreamInfo& stream, const void* context) {
    streams_[stream.number].context = context;
  }
  void remove(const StreamInfo& stream) { streams_.erase(stream.number); }

  void check_use(std::optional<int> current, const StreamInfo* stream);
  void check_use(const Block& block);

 private:
  struct Device {
    int users = 0;  // Only the last one's reset takes effect.
    uint64_t resets = 0;
    std::optional<Caller> resetter;
    bool is_down = false;
  };

  struct Context {
    int device;
    uint64_t resets_before;
  };

  struct Stream {
    uint64_t resets_before = 0;
    const void* context = nullptr;
    std::optional<Caller> context_destroyer;
  };

  void check_not_finalised();
  void report_reset(int device, const char* what);

  Scene& scene_;
  std::array<Device, kMaxDevices> devices_;
  std::unordered_map<const void*, Context> contexts_;
  std::unordered_map<uint64_t, Stream> streams_;
  std::optional<Caller> finaliser_;
};

}  // namespace foothill::check
