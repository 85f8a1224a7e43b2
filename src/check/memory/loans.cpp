#include "check/memory/loans.h"

#include <algorithm>
#include <functional>

#include "check/memory/pages.h"

namespace foothill::check {
namespace {

// Each is a mapping, and a process may have only so many.
constexpr size_t kMaxLoans = 1024;

// The part of a loan that stands for memory. The rest reads as zeros, and forgets what it is told.
Range backed_part(const Block& block, Range pages) {
  const Range bytes = common(pages, block.bytes);
  return block.freer || !block.holds(bytes) ? Range() : bytes;
}

}  // namespace

bool Loans::lend(Block& block, int64_t address) {
  // A loan must not cover the pages of a pinned block's own memory.
  const int64_t size = block.is_pinned() ? page_size() : kGranule;
  const int64_t start = address - (address - block.territory.begin) % size;
  if (as_lent_.contains(start)) return true;  // Another thread was first.
  if (as_lent_.size() == kMaxLoans) recall_all();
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

void Loans::recall_all() {
  while (!as_lent_.empty()) {
    const auto loan = as_lent_.extract(as_lent_.begin());
    const Range pages{loan.key(), loan.key() + std::ssize(loan.mapped())};
    const Block* block = blocks_.around(pages.begin);
    if (block == nullptr) continue;
    protect_pages(pages, Permission::kRead);  // Other threads may still be writing.
    store_changes(*block, backed_part(*block, pages), loan.mapped().data());
    vacate_pages(pages);
  }
  any_ = false;
}

// Only the changes, since a stream may have written the bytes between them.
void Loans::store_changes(const Block& block, Range bytes, const std::byte* lent) {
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

void Loans::copy(std::byte* target, const std::byte* source, int64_t size) {
  backend_.copy({target, size, source, size, size, 1});
}

}  // namespace foothill::check
