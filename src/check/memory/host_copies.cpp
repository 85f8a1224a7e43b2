#include "check/memory/host_copies.h"

#include <algorithm>
#include <functional>

#include "check/memory/pages.h"

namespace foothill::check {
namespace {

// Each is a mapping, and a process may have only so many.
constexpr size_t kMaxCopies = 1024;

// The part of a copy that stands for memory. The rest reads as zeros, and forgets what it is told.
Range backed_part(const Block& block, Range pages) {
  const Range bytes = common(pages, block.bytes);
  return block.freer || !block.holds(bytes) ? Range() : bytes;
}

}  // namespace

bool HostCopies::map_copy(Block& block, int64_t address) {
  // A copy must not cover the pages of a pinned block's own memory.
  const int64_t size = block.is_pinned() ? page_size() : kGranule;
  const int64_t start = address - (address - block.territory.begin) % size;
  if (as_lent_.contains(start)) return true;  // Another thread was first.
  if (as_lent_.size() == kMaxCopies) write_back_all();
  std::vector<std::byte> contents(size);
  if (const Range bytes = backed_part(block, {start, start + size}); !bytes.empty()) {
    copy(contents.data(), block.backing_of(start), bytes.size());
    // A store that changes nothing cannot be seen, and one finding is enough.
    block.written.write(Region(shifted(bytes, -block.bytes.begin)));
  }
  if (!install_pages(start, contents)) return false;
  as_lent_.emplace(start, std::move(contents));
  any_ = true;
  return true;
}

void HostCopies::write_back_all() {
  while (!as_lent_.empty()) {
    const auto copy = as_lent_.extract(as_lent_.begin());
    const Range pages{copy.key(), copy.key() + std::ssize(copy.mapped())};
    const Block* block = blocks_.around(pages.begin);
    if (block == nullptr) continue;
    protect_pages(pages, Permission::kRead);  // Other threads may still be writing.
    store_changes(*block, backed_part(*block, pages), copy.mapped().data());
    vacate_pages(pages);
  }
  any_ = false;
}

// Only the changes, since a stream may have written the bytes between them.
void HostCopies::store_changes(const Block& block, Range bytes, const std::byte* lent) {
  if (bytes.empty()) return;
  const std::byte* now = pointer_to(bytes.begin);
  const std::byte* const end = pointer_to(bytes.end);
  while (true) {
    std::tie(now, lent) = std::mismatch(now, end, lent);
    if (now == end) return;
    const std::byte* changed = now;
    std::tie(now, lent) = std::mismatch(now, end, lent, std::not_equal_to());
    copy(block.backing_of(address_of(changed)), changed, now - changed);
  }
}

void HostCopies::copy(std::byte* target, const std::byte* source, int64_t size) {
  backend_.copy({target, size, source, size, size, 1});
}

}  // namespace foothill::check
