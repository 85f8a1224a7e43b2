// The regions that a pool of the program's, such as PyTorch's cache, has cut from one allocation.
#pragma once

#include <map>
#include <optional>

#include "check/memory/extent.h"

namespace foothill::check {

class Pool {
 public:
  // The latest region that was taken back from some bytes. They may have been handed out again.
  struct Freed {
    Range bytes;  // Of the whole region.
    Caller allocator;
    Caller freer;
    uint64_t tick;  // That of the last work that was queued before.
  };

  // It replaces any live regions that it overlaps.
  Extent& add(Range bytes, const Caller& allocator);
  // Returns whether a live region starts there.
  bool remove(int64_t start, const Caller& freer, uint64_t tick);

  // Both are null if there is none.
  Extent* live_at(int64_t address);
  const Freed* freed_at(int64_t address) const;

  void for_each_live_in(Range bytes, FunctionRef<void(Extent&)> visit);

  // The lane of the first work on the pool. PyTorch reuses a block on its own stream without a
  // wait.
  std::optional<size_t> home_lane;
  // It handed out a region during a capture. A graph goes on using such a region after its free,
  // and so PyTorch keeps these pools for graphs alone.
  bool serves_graphs = false;

 private:
  struct FreedPart {
    int64_t end;
    Freed region;
  };

  void split_freed_at(int64_t address);

  std::map<int64_t, Extent> live_;  // Both by their starts. No two of one map overlap.
  std::map<int64_t, FreedPart> freed_;
};

}  // namespace foothill::check
