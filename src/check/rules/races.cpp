#include "check/rules/races.h"

#include <fmt/format.h>

#include <algorithm>

namespace foothill::check {
namespace {

constexpr Advice kOrderStreams{
    "record an event after the earlier call (aclrtRecordEvent) and make the later call's stream "
    "wait for it (aclrtStreamWaitEvent), or use one stream for both",
    "before the later line, make its stream wait for the other one, as in "
    "torch.npu.current_stream().wait_stream(other)"};
constexpr const char* kSynchroniseInC =
    "call aclrtSynchronizeStream on the queued work's stream first, or wait for an event that is "
    "recorded after it";
constexpr Advice kSynchronise{kSynchroniseInC,
                              "before the later line, call synchronize() on the other stream, or "
                              "torch.npu.current_stream().wait_stream(other)"};
constexpr Advice kSynchroniseCopy{
    kSynchroniseInC,
    "call torch.npu.synchronize(), or synchronize() on the copy's stream, before using the CPU "
    "tensor; or leave out non_blocking=True"};
constexpr const char* kWaitForCollective =
    "call wait() on what the collective returned, before using or changing its tensors";
constexpr Advice kRecordStream{
    "give a region back to its pool only after the pool's own stream has waited for all others "
    "that use it (aclrtRecordEvent, aclrtStreamWaitEvent)",
    "call tensor.record_stream(stream) for a tensor that is used on another stream than the one it "
    "was made on, or keep the tensor until its own stream has waited for that one"};
constexpr Advice kKeepWorkspace{
    "give each stream a workspace of its own, and leave it alone until the stream has been "
    "synchronised"};

Party party_of(const Pending& pending) { return {pending.caller, pending.use.describe()}; }

Finding race(Id id, Advice advice, Party later, const Pending& earlier) {
  if (earlier.caller.name().starts_with("Hccl")) advice.for_pytorch = kWaitForCollective;
  std::string message =
      fmt::format("{} {} while {}, which {}, may not have finished", later.caller.describe(),
                  later.action, earlier.caller.describe(), earlier.use.describe());
  return {id, std::move(message), advice, {std::move(later), party_of(earlier)}};
}

}  // namespace

void Races::check_queued(const Touches& touches, Epoch epoch) {
  check(touches, epoch);
  drop_checksums_of_targets(touches);
  if (epoch.lane >= histories_.size()) histories_.resize(epoch.lane + 1);
  for (const Touch& touch : touches) {
    const Caller caller = rule_state_.sites.caller();
    histories_[epoch.lane].add(touch, caller, epoch);
    const Block* block = rule_state_.blocks.around(touch.region.span());
    if (block != nullptr && !block->freer) {
      if (block->pool != nullptr && !block->pool->home_lane) block->pool->home_lane = epoch.lane;
      guard_.watch(*block, touch, caller, epoch);
      checksum_source(*block, touch, {static_cast<const Use&>(touch), caller, epoch});
    }
  }
}

void Races::check_immediate(const Touches& touches) {
  check(touches, std::nullopt);
  drop_checksums_of_targets(touches);
}

void Races::drop_checksums_of_targets(const Touches& touches) {
  for (const Touch& touch : touches) {
    const Range bytes = touch.region.span();
    if (touch.writes && !rule_state_.blocks.is_on_device(bytes)) checksums_.remove_from(bytes);
  }
}

void Races::checksum_source(const Block& block, const Touch& touch, const Pending& reader) {
  if (touch.writes || !can_guard(block, touch)) return;
  if (order_.awaits_callback(order_.clock_of(reader.epoch.lane))) return;
  for (const Range bytes : unguarded_ends(block, touch.region.span())) {
    if (!bytes.empty() && !may_be_written(bytes)) checksums_.add(block, bytes, reader);
  }
}

bool Races::may_be_written(Range bytes) const {
  const auto is_pending_write = [&](const History::Match& other) {
    return other.pending.use.writes && !order_.host().knows(other.pending.epoch);
  };
  return std::any_of(histories_.begin(), histories_.end(), [&](const History& history) {
    return !history.is_complete() || history.latest(bytes, is_pending_write);
  });
}

// One finding for each other stream is enough, since one wait fixes them all.
void Races::check(const Touches& touches, std::optional<Epoch> queued_at) {
  const Id id = queued_at ? Id::kStreamRace : Id::kMissingSync;
  const Advice advice = queued_at ? kOrderStreams : kSynchronise;
  const VectorClock of_thread = queued_at ? VectorClock() : order_.known_here();
  const VectorClock& clock = queued_at ? order_.clock_of(queued_at->lane) : of_thread;
  const auto is_later = [&](Epoch other) {
    return order_.has_open_order(other) ||
           (!queued_at && order_.is_held(other, std::this_thread::get_id()));
  };
  for (const History& history : histories_) {
    if (history.is_known_to(clock)) continue;
    for (const Touch& touch : touches) {
      const auto rival = history.latest(touch.region.span(), [&](const History::Match& other) {
        const Pending& pending = other.pending;
        return (touch.writes || pending.use.writes) && !clock.knows(pending.epoch) &&
               !is_later(pending.epoch) &&
               certainly_meet(touch, touch.region, pending.use, other.region);
      });
      if (!rival) continue;
      const Range bytes = common(touch.region.span(), rival->region.span());
      const bool is_workspace = touch.is_workspace || rival->pending.use.is_workspace;
      Finding finding =
          race(is_workspace ? Id::kWorkspace : id, is_workspace ? kKeepWorkspace : advice,
               rule_state_.party(touch.describe()), rival->pending);
      if (!is_workspace) explain_early_reuse(finding, bytes, rival->pending);
      // A callback or a value wait before the work may yet wait for the rival.
      const auto verdict = [this, rival_epoch = rival->pending.epoch, clock, finding, bytes] {
        if (order_.with_releases(clock).knows(rival_epoch)) return;
        if (!order_.host().knows(rival_epoch)) rule_state_.report(finding, bytes);
      };
      queued_at ? postponed_.judge(*queued_at, verdict) : verdict();
      break;
    }
  }
}

// The two may have used different tensors, to which a pool gave the same memory in turn.
void Races::explain_early_reuse(Finding& finding, Range bytes, const Pending& earlier) const {
  const Block* block = rule_state_.blocks.around(bytes);
  if (block == nullptr || block->pool == nullptr || earlier.caller.is_replayed) return;
  const Pool::Freed* freed = block->pool->freed_at(bytes.begin);
  if (freed == nullptr || freed->tick < earlier.epoch.tick) return;
  finding.message += "; the pool has handed the memory out again in between";
  finding.background.push_back({freed->freer, "freed what the earlier call uses"});
  // Reuse on the pool's own stream is its right, and then it is the later stream that must wait.
  if (block->pool->home_lane == earlier.epoch.lane) return;
  finding.id = Id::kUseAfterFree;
  finding.advice = kRecordStream;
}

std::vector<size_t> Races::lanes_that_write(Range bytes) const {
  std::vector<size_t> lanes;
  for (size_t lane = 0; lane < histories_.size(); ++lane) {
    const auto is_write = [](const History::Match& other) { return other.pending.use.writes; };
    if (histories_[lane].latest(bytes, is_write)) lanes.push_back(lane);
  }
  return lanes;
}

// Foothill's free waits for the streams, but an NPU's need not.
void Races::check_free(const Block& block) {
  guard_.lift(block.territory);
  if (block.is_pinned()) checksums_.remove_from(block.bytes);
  check_unused(block.bytes, "frees memory");
}

void Races::check_unused(Range bytes, const char* action) {
  for (const History& history : histories_) {
    const auto user = history.latest(bytes, [&](const History::Match& other) {
      return !order_.host().knows(other.pending.epoch);
    });
    if (!user) continue;
    const bool is_workspace = user->pending.use.is_workspace;
    rule_state_.report(race(is_workspace ? Id::kWorkspace : Id::kUseAfterFree, kSynchronise,
                            rule_state_.party(action), user->pending),
                       user->region.span());
  }
}

void Races::check_host_use(Range bytes, HostUse use, const Caller& host, const char* action) {
  const std::optional<PinnedGuard::Watch> watch = guard_.admit_host(bytes, use);
  if (!watch || order_.has_open_order(watch->pending.epoch)) return;
  // Pages that the work only reads are closed only to writes.
  if (action == nullptr) {
    action = watch->pending.use.writes ? "uses pinned memory" : "writes pinned memory";
  }
  rule_state_.report(race(Id::kMissingSync, kSynchroniseCopy, {host, action}, watch->pending),
                     watch->bytes);
}

void Races::update() {
  for (History& history : histories_) {
    if (history.is_known_to(order_.host())) history.clear();
  }
  guard_.update();
  checksums_.remove_finished(order_.host());
}

void Races::restart_in_child() {
  checksums_.discard_all();
  guard_.restart_in_child();
  update();
}

}  // namespace foothill::check
