// stream-race and missing-sync, and a free that does not wait.
#pragma once

#include <vector>

#include "check/memory/pinned_guard.h"
#include "check/order/history.h"
#include "check/order/order.h"
#include "check/rules/scene.h"

namespace foothill::check {

class Races {
 public:
  Races(Scene& scene, const Order& order) : scene_(scene), order_(order), guard_(order) {}

  // The work has just been put in order.
  void check_queued(const Touches& touches, Epoch epoch);
  void check_immediate(const Touches& touches);
  void check_free(const Block& block);
  // The host has faulted in a mirrored block.
  void check_host_use(int64_t address, const Caller& host);

  // Call when the host has learnt something, and when a callback begins or ends.
  void update();

 private:
  void check(Id id, const char* advice, const Touches& touches, const VectorClock& clock,
             FunctionRef<bool(Epoch)> is_later);

  Scene& scene_;
  const Order& order_;
  std::vector<History> histories_;  // By lane.
  PinnedGuard guard_;
};

}  // namespace foothill::check
