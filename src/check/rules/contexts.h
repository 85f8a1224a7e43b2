// What Foothill tolerates of contexts and resets, and an NPU's runtime need not.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>

#include "check/rules/rule_state.h"

namespace foothill::check {

class Contexts {
 public:
  explicit Contexts(RuleState& rule_state) : rule_state_(rule_state) {}

  void initialise() { finaliser_.reset(); }
  void finalise() { finaliser_ = rule_state_.sites.caller(); }

  void create(const void* context, int device);
  void destroy(const void* context);
  void set(int device);
  void reset(int device, bool forced);

  void add(Block& block);
  void join(const StreamInfo& stream, const void* context);
  void leave(uint64_t stream_name) { streams_.erase(stream_name); }

  void check_use(std::optional<int> current, const StreamInfo* stream);
  void check_use(const Block& block);

 private:
  struct Device {
    int users = 0;  // Only the last one's reset takes effect.
    uint64_t resets = 0;
    std::optional<Caller> resetter;
    bool is_down = false;
  };

  // Shared by a context and its streams, and set when the context is destroyed.
  using Destroyer = std::shared_ptr<std::optional<Caller>>;

  struct Context {
    int device;
    uint64_t resets_before;
    Destroyer destroyer;
  };

  struct Stream {
    uint64_t resets_before = 0;
    Destroyer context_destroyer;  // Null in a device's default context.
  };

  void check_not_finalised();
  void report_reset(int device, const char* what);

  RuleState& rule_state_;
  std::array<Device, kMaxDevices> devices_;
  std::unordered_map<const void*, Context> contexts_;
  std::unordered_map<uint64_t, Stream> streams_;  // By name.
  std::optional<Caller> finaliser_;
};

}  // namespace foothill::check
