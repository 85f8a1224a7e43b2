#include "check/memory/blocks.h"

#include <cstring>

#include "base/host.h"
#include "check/memory/pages.h"
#include "plan/virtual_memory.h"

namespace foothill::check {
namespace {

constexpr int64_t kGap = kGranule;
constexpr size_t kReleasedBlocksKept = 4096;
constexpr int64_t kReleasedBytesKept = 64 * kKiB * kMiB;
constexpr int64_t kReleasedBytesKeptUnderLimit = 16 * kMiB;

// Linux allows a process 65,530 mappings by default. A mirrored block takes up to four. A masked
// one takes two if its memory is mapped by itself, and otherwise its territory joins the others.
constexpr int64_t kMaxMirrored = 4096;
constexpr int64_t kMaxLargeMasked = 8192;

bool is_large(const Allocation& backing) { return backing.size >= 128 * kKiB; }

std::optional<Range> reserve_territory(int64_t size) {
  return reserve_pages(kGap + round_up(size, kGranule) + kGap);
}

Range mirror_of(const Block& block) {
  return shifted({0, round_up(block.backing.size, page_size())}, address_of(block.backing.data));
}

}  // namespace

Range Block::pages() const { return {bytes.begin, round_up(bytes.end, page_size())}; }

std::byte* Blocks::add(const Allocation& backing) {
  if (backing.device != Allocation::kHost &&
      (!is_large(backing) || large_masked_count_ < kMaxLargeMasked)) {
    if (const auto territory = reserve_territory(backing.size)) {
      if (is_large(backing)) ++large_masked_count_;
      return insert(Block::Kind::kMasked, *territory, backing);
    }
  }
  return insert(Block::Kind::kPlain, shifted({0, backing.size}, address_of(backing.data)), backing);
}

std::byte* Blocks::add_mirrored(int64_t size) {
  if (mirrored_count_ >= kMaxMirrored) return nullptr;
  const std::optional<Range> territory = reserve_territory(size);
  const std::optional<Range> mirror = reserve_pages(round_up(size, page_size()));
  if (territory && mirror && map_twice(territory->begin + kGap, mirror->begin, mirror->size())) {
    ++mirrored_count_;
    return insert(Block::Kind::kMirrored, *territory,
                  {pointer_to(mirror->begin), size, Allocation::kHost});
  }
  if (territory) release_pages(*territory);
  if (mirror) release_pages(*mirror);
  return nullptr;
}

std::byte* Blocks::add_reserved(const Allocation& backing) {
  const std::optional<Range> ample = reserve_territory(backing.size + kMappingGranularity);
  if (!ample) return nullptr;
  const int64_t start = round_up(ample->begin + kGap, kMappingGranularity);
  const Range territory{start - kGap, start + backing.size + kGap};
  if (ample->begin < territory.begin) release_pages({ample->begin, territory.begin});
  release_pages({territory.end, ample->end});
  return insert(Block::Kind::kReserved, territory, backing);
}

std::byte* Blocks::insert(Block::Kind kind, Range territory, const Allocation& backing) {
  Block& block = blocks_[territory.begin];
  block.kind = kind;
  block.territory = territory;
  block.bytes =
      shifted({0, backing.size}, territory.begin + (kind == Block::Kind::kPlain ? 0 : kGap));
  block.backing = backing;
  if (!block.is_pinned() && kind != Block::Kind::kReserved)
    block.written = WrittenBytes(backing.size);
  return pointer_to(block.bytes.begin);
}

void Blocks::trim(Block& block, int64_t size) {
  const int64_t padded_end = block.pages().end;
  block.bytes.end = block.bytes.begin + size;
  if (!block.is_pinned() && block.kind != Block::Kind::kReserved)
    block.written = WrittenBytes(size);
  const Range spare{block.pages().end, padded_end};
  if (block.kind == Block::Kind::kMirrored && !spare.empty()) vacate_pages(spare);
}

std::optional<Allocation> Blocks::retire(const std::byte* data) {
  Block& block = *around(address_of(data));
  block.written = WrittenBytes();
  block.pool = nullptr;
  block.is_retired = true;
  if (block.kind != Block::Kind::kMirrored) return block.backing;
  vacate_pages(block.pages());
  vacate_pages(mirror_of(block));
  return std::nullopt;
}

std::optional<Allocation> Blocks::release(const std::byte* data) {
  const Block& block = *around(address_of(data));
  std::optional<Allocation> backing = block.backing;
  const Range territory = block.territory;
  if (block.kind == Block::Kind::kPlain) {
    blocks_.erase(territory.begin);
    return backing;
  }
  if (block.kind == Block::Kind::kMirrored) {
    release_pages(mirror_of(block));
    backing.reset();
    --mirrored_count_;
  } else if (block.kind == Block::Kind::kMasked && is_large(block.backing)) {
    --large_masked_count_;
  }
  released_.push_back(territory);
  released_bytes_ += territory.size();
  const int64_t bytes_kept =
      has_address_limit() ? kReleasedBytesKeptUnderLimit : kReleasedBytesKept;
  while (released_.size() > kReleasedBlocksKept || released_bytes_ > bytes_kept) {
    const Range oldest = released_.front();
    released_.pop_front();
    released_bytes_ -= oldest.size();
    blocks_.erase(oldest.begin);
    release_pages(oldest);
  }
  return backing;
}

Block* Blocks::around(int64_t address) {
  auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  Block& block = (--after)->second;
  return block.territory.contains(address) ? &block : nullptr;
}

Block* Blocks::around(Range bytes) {
  Block* block = around(bytes.begin);
  return block != nullptr || bytes.empty() ? block : around(bytes.end - 1);
}

bool Blocks::is_on_device(Range bytes) {
  const Block* block = around(bytes);
  return block != nullptr && !block->is_pinned();
}

Finding Blocks::located(Finding finding, Range bytes, const PoolRegion& region) {
  const Block* block = around(region.bytes);
  finding.place = {block != nullptr && block->is_pinned() ? "pinned" : "device", region.bytes.begin,
                   region.bytes.size(), shifted(bytes, -region.bytes.begin)};
  finding.background.push_back({region.allocator, "allocated the memory"});
  return finding;
}

Finding Blocks::located(Finding finding, Range bytes) {
  const Block* block = around(bytes);
  if (block == nullptr) {
    if (!bytes.empty()) finding.place = {"host", bytes.begin, bytes.size(), {0, bytes.size()}};
    return finding;
  }
  if (block->pool != nullptr && !block->freer && !bytes.empty()) {
    if (const Extent* live = block->pool->live_at(bytes.begin)) {
      return located(std::move(finding), bytes, {live->bytes, *live->allocator});
    }
    if (const Pool::Freed* freed = block->pool->freed_at(bytes.begin)) {
      finding.background.push_back({freed->freer, "freed the memory"});
      return located(std::move(finding), bytes, {freed->bytes, freed->allocator});
    }
  }
  const char* memory = block->is_pinned() ? "pinned" : "device";
  finding.place = {memory, block->bytes.begin, block->bytes.size(),
                   shifted(bytes.empty() ? block->bytes : bytes, -block->bytes.begin)};
  const auto note = [&](const Caller& caller, const char* of_memory, const char* of_addresses) {
    finding.background.push_back(
        {caller, block->kind == Block::Kind::kReserved ? of_addresses : of_memory});
  };
  if (block->freer) note(*block->freer, "freed the memory", "released the addresses");
  if (const Caller* unmapper = block->mappings.unmapper_of(bytes)) {
    finding.background.push_back({*unmapper, "unmapped the memory"});
  }
  if (block->allocator) note(*block->allocator, "allocated the memory", "reserved the addresses");
  return finding;
}

void Blocks::prepare_to_fork() try {
  for_each_live([&](Block& block) {
    if (block.kind != Block::Kind::kMirrored) return;
    const std::byte* data = block.backing.data;
    copies_for_child_.emplace_back(&block, std::vector(data, data + block.bytes.size()));
  });
} catch (const std::bad_alloc&) {
  return;  // The rest stays shared, which is better than a fork that aborts.
}

void Blocks::restart_in_child() {
  for (auto& [start, block] : blocks_) block.inherited = true;
  for (const auto& [block, contents] : copies_for_child_) {
    if (map_twice(block->bytes.begin, address_of(block->backing.data), block->pages().size())) {
      std::memcpy(block->backing.data, contents.data(), contents.size());
    }
  }
}

}  // namespace foothill::check
