#include "check/order/postponed.h"

#include <algorithm>

namespace foothill::check {

void Postponed::judge(Epoch epoch, std::function<void()> verdict) {
  const VectorClock& clock = order_.clock_of(epoch.lane);
  if (!order_.awaits_callback(clock)) return verdict();
  by_lane_[epoch.lane].push_back({epoch.tick, clock, std::move(verdict)});
}

void Postponed::resume() {
  std::vector<Entry> due;
  for (auto& [lane, entries] : by_lane_) {
    while (!entries.empty() && !order_.awaits_callback(entries.front().clock)) {
      due.push_back(std::move(entries.front()));
      entries.pop_front();
    }
  }
  std::erase_if(by_lane_, [](const auto& lane) { return lane.second.empty(); });
  std::stable_sort(due.begin(), due.end(),
                   [](const Entry& a, const Entry& b) { return a.tick < b.tick; });
  for (const Entry& entry : due) entry.verdict();
}

}  // namespace foothill::check
