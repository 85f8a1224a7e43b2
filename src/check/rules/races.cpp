#include "check/rules/races.h"

#include <fmt/format.h>

namespace foothill::check {
namespace {

constexpr const char* kOrderStreams =
    "record an event after the earlier call (aclrtRecordEvent) and make the later call's stream "
    "wait for it (aclrtStreamWaitEvent), or use one stream for both";
constexpr const char* kSynchronise =
    "call aclrtSynchronizeStream on the queued work's stream first, or wait for an event that is "
    "recorded after it";
constexpr const char* kKeepWorkspace =
    "give each stream a workspace of its own, and leave it alone until the stream has been "
    "synchronised";

Party party_of(const Pending& pending) { return {pending.caller, pending.use.describe()}; }

Finding race(Id id, const char* advice, Party later, const Pending& earlier) {
  std::string message =
      fmt::format("{} {} while {}, which {}, may not have finished", later.caller.describe(),
                  later.action, earlier.caller.describe(), earlier.use.describe());
  return {id, std::move(message), advice, {std::move(later), party_of(earlier)}};
}

}  // namespace

void Races::check_queued(const Touches& touches, Epoch epoch) {
  check(Id::kStreamRace, kOrderStreams, touches, order_.clock_of(epoch.lane),
        [](Epoch /*other*/) { return false; });
  if (epoch.lane >= histories_.size()) histories_.resize(epoch.lane + 1);
  for (const Touch& touch : touches) {
    const Caller caller = scene_.sites.caller();
    histories_[epoch.lane].add(touch, caller, epoch);
    if (const Block* block = scene_.blocks.around(touch.region.span())) {
      guard_.watch(*block, touch, caller, epoch);
    }
  }
}

void Races::check_immediate(const Touches& touches) {
  check(Id::kMissingSync, kSynchronise, touches, order_.host(),
        [&](Epoch other) { return order_.is_held(other, std::this_thread::get_id()); });
}

// One finding for each other stream is enough, since one wait mends them all.
void Races::check(Id id, const char* advice, const Touches& touches, const VectorClock& clock,
                  FunctionRef<bool(Epoch)> is_later) {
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
      const bool is_workspace = touch.is_workspace || rival->pending.use.is_workspace;
      scene_.report(race(is_workspace ? Id::kWorkspace : id, is_workspace ? kKeepWorkspace : advice,
                         scene_.party(touch.describe()), rival->pending),
                    common(touch.region.span(), rival->region.span()));
      break;
    }
  }
}

// Foothill's free waits for the streams, but an NPU's need not.
void Races::check_free(const Block& block) {
  guard_.lift(block.territory);
  for (const History& history : histories_) {
    const auto user = history.latest(block.bytes, [&](const History::Match& other) {
      return !order_.host().knows(other.pending.epoch);
    });
    if (!user) continue;
    const bool is_workspace = user->pending.use.is_workspace;
    scene_.report(race(is_workspace ? Id::kWorkspace : Id::kUseAfterFree, kSynchronise,
                       scene_.party("frees memory"), user->pending),
                  user->region.span());
  }
}

void Races::check_host_use(int64_t address, const Caller& host) {
  const std::optional<PinnedGuard::Watch> watch = guard_.lift({address, address + 1});
  if (!watch) return;
  // Pages that the work only reads are closed only to writes.
  const char* action = watch->pending.use.writes ? "uses pinned memory" : "writes pinned memory";
  scene_.report(race(Id::kMissingSync, kSynchronise, {host, action}, watch->pending), watch->bytes);
}

void Races::update() {
  for (History& history : histories_) {
    if (history.is_known_to(order_.host())) history.clear();
  }
  guard_.update();
}

}  // namespace foothill::check
