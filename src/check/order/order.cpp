#include "check/order/order.h"

#include <algorithm>

#include "check/region.h"

namespace foothill::check {

size_t Order::lane_of(const StreamInfo& stream) {
  const auto known = lanes_by_stream_.find(stream.number);
  if (known != lanes_by_stream_.end()) return known->second;
  // All future work follows what the host knows, so such a lane has nothing left to race with.
  size_t lane = 0;
  while (lane < lanes_.size() &&
         (lanes_[lane].is_open || !host_.knows({lane, lanes_[lane].latest_tick}))) {
    ++lane;
  }
  if (lane == lanes_.size()) lanes_.emplace_back();
  lanes_[lane] = {{}, 0, stream.device, true};
  return lanes_by_stream_[stream.number] = lane;
}

void Order::close(const StreamInfo& stream) {
  if (const auto entry = lanes_by_stream_.extract(stream.number)) {
    lanes_[entry.mapped()].is_open = false;
  }
}

Epoch Order::queue(const StreamInfo& stream, const Work& work) {
  const Epoch epoch{lane_of(stream), ++ticks_};
  Lane& lane = lanes_[epoch.lane];
  lane.latest_tick = epoch.tick;
  lane.clock.join(host_);
  if (!releases_.empty()) lane.clock = with_releases(lane.clock);
  if (const auto* callback = std::get_if<work::Callback>(&work)) {
    callbacks_[callback->number] = {epoch, lane.clock};
    if (callback->blocks) blocking_ticks_[epoch.lane].insert(epoch.tick);
    if (callback->kind == work::Callback::Kind::kValueWait) value_waits_[callback->number] = epoch;
  }
  lane.clock.add(epoch);
  if (const auto* record = std::get_if<work::EventRecord>(&work)) {
    events_[record->event] = lane.clock;
  } else if (const auto* wait = std::get_if<work::EventWait>(&work)) {
    lane.clock.join(promise_of({work::EventRecord{wait->event}}));
  }
  return epoch;
}

VectorClock Order::promise_of(const Wait& wait) {
  if (const auto* stream = std::get_if<const StreamInfo*>(&wait.target)) {
    const auto lane = lanes_by_stream_.find((*stream)->number);
    return lane != lanes_by_stream_.end() ? lanes_[lane->second].clock : VectorClock();
  }
  if (const auto* record = std::get_if<work::EventRecord>(&wait.target)) {
    const auto event = events_.find(record->event);
    return event != events_.end() ? event->second : VectorClock();
  }
  const std::optional<int> device = std::get<Wait::ForDevice>(wait.target).device;
  VectorClock all;
  for (const Lane& lane : lanes_) {
    if (!device || lane.device == *device) all.join(lane.clock);
  }
  return all;
}

bool Order::read_words(Range bytes) {
  const auto first = words_.lower_bound(bytes.begin);
  const auto last = words_.lower_bound(bytes.end);
  std::for_each(first, last, [&](const auto& word) { learn(word.second); });
  return first != last;
}

VectorClock Order::known_here() const {
  VectorClock clock = host_;
  for (const Holder& holder : holders_) {
    if (holder.thread != std::this_thread::get_id()) continue;
    clock.join(with_releases(callbacks_.at(holder.number).preceding));
  }
  return clock;
}

VectorClock Order::with_releases(VectorClock clock) const {
  // One round for each lane follows every chain of waits to its end.
  for (size_t round = 0; round < releases_.size(); ++round) {
    for (const auto& [lane, each] : releases_) {
      if (clock.knows(each.first)) clock.join(each.writers);
    }
  }
  return clock;
}

void Order::release(const work::Callback& wait, size_t lane) {
  const auto entry = callbacks_.find(wait.number);
  if (entry != callbacks_.end()) release(entry->second.epoch, clock_of(lane));
}

void Order::release(Epoch wait, const VectorClock& writers) {
  std::erase_if(releases_, [&](const auto& each) { return host_.knows(each.second.last); });
  Release& own = releases_.try_emplace(wait.lane, Release{wait, wait, {}}).first->second;
  own.last = wait;
  own.writers.join(writers);
}

void Order::begin_callback(const work::Callback& callback) {
  const auto entry = callbacks_.find(callback.number);
  if (entry == callbacks_.end()) return;
  const VectorClock& preceding = entry->second.preceding;
  if (callback.kind == work::Callback::Kind::kProgram) learn(preceding);
  if (callback.kind == work::Callback::Kind::kValueWrite) {
    words_[address_of(callback.word)].join(with_releases(preceding));
  }
  if (callback.blocks) {
    holders_.push_back({callback.number, entry->second.epoch, std::this_thread::get_id()});
  }
}

void Order::end_callback(const work::Callback& callback) {
  const auto entry = callbacks_.extract(callback.number);
  value_waits_.erase(callback.number);
  if (!entry || !callback.blocks) return;
  const Epoch epoch = entry.mapped().epoch;
  if (callback.kind == work::Callback::Kind::kValueWait) {
    release(epoch, words_[address_of(callback.word)]);
  }
  std::set<uint64_t>& ticks = blocking_ticks_[epoch.lane];
  ticks.erase(epoch.tick);
  if (ticks.empty()) blocking_ticks_.erase(epoch.lane);
  std::erase_if(holders_, [&](const Holder& holder) { return holder.number == callback.number; });
}

// Work on another stream counts if that stream has by now been made to wait for the callback.
bool Order::is_held(Epoch epoch, std::optional<std::thread::id> thread) const {
  return std::any_of(holders_.begin(), holders_.end(), [&](const Holder& holder) {
    return (!thread || holder.thread == *thread) && epoch.tick > holder.epoch.tick &&
           clock_of(epoch.lane).knows(holder.epoch);
  });
}

bool Order::has_open_order(Epoch epoch) const {
  return std::ranges::any_of(value_waits_, [&](const auto& wait) {
    return epoch.tick > wait.second.tick && clock_of(epoch.lane).knows(wait.second);
  });
}

bool Order::awaits_callback(const VectorClock& clock) const {
  return std::any_of(blocking_ticks_.begin(), blocking_ticks_.end(), [&](const auto& lane) {
    return clock.knows({lane.first, *lane.second.begin()});
  });
}

void Order::restart_in_child() {
  learn(promise_of({Wait::ForDevice{}}));
  callbacks_.clear();
  blocking_ticks_.clear();
  holders_.clear();
  value_waits_.clear();
}

}  // namespace foothill::check
