#include "check/memory/pool.h"

namespace foothill::check {

Extent& Pool::add(Range bytes, const Caller& allocator) {
  const Extent* first = live_at(bytes.begin);
  live_.erase(live_.lower_bound(first != nullptr ? first->bytes.begin : bytes.begin),
              live_.lower_bound(bytes.end));
  return live_[bytes.begin] = {bytes, allocator, {}, WrittenBytes(bytes.size()), {}, {}};
}

bool Pool::remove(int64_t start, const Caller& freer, uint64_t tick) {
  const auto entry = live_.extract(start);
  if (!entry) return false;
  const Range bytes = entry.mapped().bytes;
  split_freed_at(bytes.begin);
  split_freed_at(bytes.end);
  freed_.erase(freed_.lower_bound(bytes.begin), freed_.lower_bound(bytes.end));
  freed_.emplace(start, FreedPart{bytes.end, {bytes, *entry.mapped().allocator, freer, tick}});
  return true;
}

Extent* Pool::live_at(int64_t address) {
  auto after = live_.upper_bound(address);
  if (after == live_.begin()) return nullptr;
  Extent& region = (--after)->second;
  return region.bytes.contains(address) ? &region : nullptr;
}

const Pool::Freed* Pool::freed_at(int64_t address) const {
  auto after = freed_.upper_bound(address);
  if (after == freed_.begin()) return nullptr;
  const FreedPart& part = (--after)->second;
  return address < part.end ? &part.region : nullptr;
}

void Pool::for_each_live_in(Range bytes, FunctionRef<void(Extent&)> visit) {
  const Extent* first = live_at(bytes.begin);
  for (auto entry = live_.lower_bound(first != nullptr ? first->bytes.begin : bytes.begin);
       entry != live_.end() && entry->first < bytes.end; ++entry) {
    visit(entry->second);
  }
}

void Pool::split_freed_at(int64_t address) {
  auto from = freed_.lower_bound(address);
  if (from == freed_.begin()) return;
  FreedPart& part = (--from)->second;
  if (part.end <= address) return;
  freed_.emplace(address, part);
  part.end = address;
}

}  // namespace foothill::check
