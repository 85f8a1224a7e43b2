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

}  // namespace

void PinnedGuard::watch(const Block& block, const Touch& touch, const Caller& caller, Epoch epoch) {
  if (block.kind != Block::Kind::kMirrored || !touch.exact || !touch.region.is_dense()) return;
  const Range bytes = touch.region.span();
  const Range pages = pages_filled(block, bytes);
  if (pages.empty()) return;
  std::erase_if(watches_, [&](const Watch& old) {
    return old.bytes == bytes && old.pending.epoch.lane == epoch.lane &&
           old.pending.use.writes == touch.writes;
  });
  if (watches_.size() == kMaxWatches) lift(watches_.front().pages);
  watches_.push_back(
      {{static_cast<const Use&>(touch), caller, epoch}, bytes, pages, !order_.is_held(epoch)});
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

std::optional<PinnedGuard::Watch> PinnedGuard::lift(Range bytes) {
  std::optional<Watch> found;
  const auto meets = [&](const Watch& watch) { return !common(watch.pages, bytes).empty(); };
  for (const Watch& watch : take(watches_, meets)) {
    reapply(watch.pages);
    if (watch.is_armed && (!found || watch.pending.use.writes)) found = watch;
  }
  return found;
}

// From weak to strong, so that no page is ever closed further than it should be.
void PinnedGuard::reapply(Range pages) const {
  protect_pages(pages, Permission::kReadWrite);
  for (const bool writes : {false, true}) {
    for (const Watch& watch : watches_) {
      const Range shared = common(watch.pages, pages);
      if (!watch.is_armed || watch.pending.use.writes != writes || shared.empty()) continue;
      protect_pages(shared, writes ? Permission::kNone : Permission::kRead);
    }
  }
}

}  // namespace foothill::check
