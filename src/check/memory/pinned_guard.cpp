#include "check/memory/pinned_guard.h"

#include <algorithm>

#include "check/memory/pages.h"

namespace foothill::check {
namespace {

constexpr size_t kMaxWatches = 1024;

// What follows a block's last byte on its page is nobody's.
Range pages_filled(const Block& block, Range bytes) {
  const int64_t page = page_size();
  return {round_up(bytes.begin, page),
          bytes.end == block.bytes.end ? round_up(bytes.end, page) : bytes.end / page * page};
}

// Moves out the watches that are `unwanted`.
template <class Predicate>
std::vector<PinnedGuard::Watch> take(std::vector<PinnedGuard::Watch>& watches,
                                     const Predicate& unwanted) {
  std::vector<PinnedGuard::Watch> taken;
  std::copy_if(watches.begin(), watches.end(), std::back_inserter(taken), unwanted);
  std::erase_if(watches, unwanted);
  return taken;
}

// Joins the ranges that meet, since each system call is dear.
void protect_all(std::vector<Range> ranges, Permission permission) {
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.begin < b.begin; });
  for (auto next = ranges.begin(); next != ranges.end();) {
    Range joined = *next;
    for (; next != ranges.end() && next->begin <= joined.end; ++next) {
      joined.end = std::max(joined.end, next->end);
    }
    protect_pages(joined, permission);
  }
}

}  // namespace

bool can_guard(const Block& block, const Touch& touch) {
  return block.kind == Block::Kind::kMirrored && touch.exact && touch.region.is_dense();
}

std::array<Range, 2> unguarded_ends(const Block& block, Range bytes) {
  const Range pages = pages_filled(block, bytes);
  if (pages.empty()) return {bytes, Range()};
  return {Range{bytes.begin, pages.begin}, common(bytes, {pages.end, bytes.end})};
}

void PinnedGuard::watch(const Block& block, const Touch& touch, const Caller& caller, Epoch epoch) {
  if (!can_guard(block, touch)) return;
  const Range bytes = touch.region.span();
  const Range filled = pages_filled(block, bytes);
  const int64_t page = page_size();
  const Range pages =
      touch.writes ? Range{bytes.begin / page * page, round_up(bytes.end, page)} : filled;
  if (pages.empty()) return;
  std::erase_if(watches_, [&](const Watch& old) {
    return old.bytes == bytes && old.pending.epoch.lane == epoch.lane &&
           old.pending.use.writes == touch.writes;
  });
  if (watches_.size() == kMaxWatches) lift(watches_.front().pages);
  const Pending pending{static_cast<const Use&>(touch), caller, epoch};
  const bool is_relaxed = is_in_system_call(pages);
  watches_.push_back({pending, bytes, filled, pages, !order_.is_held(epoch), is_relaxed});
  reapply(pages);
}

void PinnedGuard::update() {
  const auto finished =
      take(watches_, [&](const Watch& watch) { return order_.host().knows(watch.pending.epoch); });
  for (const Watch& watch : finished) reapply(watch.pages);
  // A callback may use the memory of work that waits for it.
  for (Watch& watch : watches_) {
    const bool is_armed = !order_.is_held(watch.pending.epoch);
    if (std::exchange(watch.is_armed, is_armed) != is_armed) reapply(watch.pages);
  }
}

std::optional<PinnedGuard::Watch> PinnedGuard::admit_host(Range bytes, HostUse use) {
  const auto conflicts = [&](const Watch& watch) {
    const bool meets = !common(watch.filled_pages, bytes).empty() ||
                       (watch.pending.use.writes && !common(watch.bytes, bytes).empty());
    return meets && (watch.pending.use.writes || use != HostUse::kRead);
  };
  std::optional<Watch> found;
  for (const Watch& watch : take(watches_, conflicts)) {
    reapply(watch.pages);
    if (watch.is_armed && (!found || watch.pending.use.writes)) found = watch;
  }
  for (Watch& watch : watches_) {
    if (common(watch.pages, bytes).empty() || !watch.pending.use.writes) continue;
    has_relaxed_ = true;
    if (!std::exchange(watch.is_relaxed, true)) reapply(watch.pages);
  }
  return found;
}

void PinnedGuard::lift(Range bytes) {
  const auto meets = [&](const Watch& watch) { return !common(watch.pages, bytes).empty(); };
  for (const Watch& watch : take(watches_, meets)) reapply(watch.pages);
}

void PinnedGuard::end_system_call(Range bytes) {
  const auto entry = std::ranges::find(system_calls_, bytes);
  if (entry != system_calls_.end()) system_calls_.erase(entry);
  has_relaxed_ = true;
}

void PinnedGuard::tighten() {
  has_relaxed_ = false;
  for (Watch& watch : watches_) {
    if (!watch.is_relaxed || is_in_system_call(watch.pages)) continue;
    watch.is_relaxed = false;
    reapply(watch.pages);
  }
}

bool PinnedGuard::is_in_system_call(Range pages) const {
  return std::ranges::any_of(system_calls_,
                             [&](Range bytes) { return !common(bytes, pages).empty(); });
}

// From weak to strong, so that no page is ever closed further than it should be.
void PinnedGuard::reapply(Range pages) const {
  protect_pages(pages, Permission::kReadWrite);
  for (const bool writes : {false, true}) {
    std::vector<Range> closed;
    for (const Watch& watch : watches_) {
      const Range shared = common(watch.is_relaxed ? watch.filled_pages : watch.pages, pages);
      if (!watch.is_armed || watch.pending.use.writes != writes || shared.empty()) continue;
      closed.push_back(shared);
    }
    protect_all(std::move(closed), writes ? Permission::kNone : Permission::kRead);
  }
}

}  // namespace foothill::check
