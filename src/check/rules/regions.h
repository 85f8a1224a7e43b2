// Rules on the regions of the program's own pools. The work still runs, since the pool's memory is
// allocated.
#pragma once

#include "check/rules/rule_state.h"
#include "check/touches.h"

namespace foothill::check {

// A region that is `written` from the start gives no uninitialized-read.
void register_region(RuleState& rule_state, Range bytes, bool written, bool in_capture);
// `tick` is that of the latest work.
void unregister_region(RuleState& rule_state, int64_t start, uint64_t tick);

// out-of-bounds and use-after-free
void check_regions(RuleState& rule_state, const Touches& touches);

// The regions that held a launch's operands when it was queued. By the time it runs, the pool may
// have given their bytes to other tensors.
class LaunchRegions {
 public:
  LaunchRegions(Blocks& blocks, const Touches& touches);
  Finding located(Blocks& blocks, Finding finding, Range bytes) const;

 private:
  std::vector<PoolRegion> regions_;
};

}  // namespace foothill::check
