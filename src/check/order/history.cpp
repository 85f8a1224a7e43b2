#include "check/order/history.h"

#include <algorithm>
#include <bit>

namespace foothill::check {

void History::add(const Touch& touch, const Caller& caller, Epoch epoch) {
  if (entries_.size() >= kCapacity) forget_older_half();
  const auto size = static_cast<uint64_t>(touch.region.span().size());
  entries_.insert_or_assign(
      {static_cast<int>(std::bit_width(size)), touch.region, touch.writes, touch.exact},
      Pending{static_cast<const Use&>(touch), caller, epoch});
  latest_ = epoch;
}

std::optional<History::Match> History::latest(Range bytes,
                                              FunctionRef<bool(const Match&)> wanted) const {
  const auto first_from = [&](int size_class, int64_t address) {
    return entries_.lower_bound({size_class, Region({address - 1, address}), false, false});
  };
  std::optional<Match> found;
  for (auto next_class = entries_.begin(); next_class != entries_.end();) {
    const int size_class = next_class->first.size_class;
    next_class = first_from(size_class + 1, INT64_MIN + 1);
    for (auto entry = first_from(size_class, bytes.begin - (int64_t{1} << size_class));
         entry != next_class && entry->first.region.span().begin < bytes.end; ++entry) {
      const Match match{entry->first.region, entry->second};
      if (match.region.span().end <= bytes.begin) continue;
      // Of one piece of work, its write says more than its read.
      const auto rank = [](const Pending& p) { return std::pair(p.epoch.tick, p.use.writes); };
      if ((!found || rank(match.pending) > rank(found->pending)) && wanted(match)) {
        found.emplace(match);
      }
    }
  }
  return found;
}

void History::forget_older_half() {
  is_complete_ = false;
  std::vector<uint64_t> ticks;
  ticks.reserve(entries_.size());
  for (const auto& [key, pending] : entries_) ticks.push_back(pending.epoch.tick);
  const auto median = ticks.begin() + std::ssize(ticks) / 2;
  std::nth_element(ticks.begin(), median, ticks.end());
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.epoch.tick <= *median; });
}

}  // namespace foothill::check
