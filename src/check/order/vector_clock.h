#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace foothill::check {

// A piece of queued work. Ticks rise across all lanes, so a new stream can take over an old lane.
struct Epoch {
  size_t lane;  // Its stream's position in vector clocks.
  uint64_t tick;
};

// For each lane, the latest work that is certain to have finished.
class VectorClock {
 public:
  bool knows(Epoch epoch) const {
    return epoch.tick <= (epoch.lane < ticks_.size() ? ticks_[epoch.lane] : 0);
  }

  void add(Epoch epoch) {
    if (epoch.lane >= ticks_.size()) ticks_.resize(epoch.lane + 1);
    ticks_[epoch.lane] = std::max(ticks_[epoch.lane], epoch.tick);
  }

  void join(const VectorClock& other) {
    for (size_t lane = other.ticks_.size(); lane-- > 0;) add({lane, other.ticks_[lane]});
  }

 private:
  std::vector<uint64_t> ticks_;
};

}  // namespace foothill::check
