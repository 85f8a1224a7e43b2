#include "check/rules/regions.h"

#include <fmt/format.h>

namespace foothill::check {
namespace {

constexpr Advice kStayWithin{
    "allocate more, or correct the sizes; strides and offsets count elements",
    "correct the view's sizes, strides and storage offset, or give it a storage that is large "
    "enough"};
constexpr Advice kKeepAlive{
    "give a region back to its pool once, after the last call that uses it",
    "keep a reference to the tensor for as long as anything uses its data_ptr() or its storage"};

constexpr Advice kKeepForGraph{
    "keep a region for as long as a graph that uses it is replayed",
    "keep every tensor that the graph uses alive, and give it new values with copy_()"};

void report_overrun(RuleState& rule_state, Pool& pool, const Extent& owner, const Touch& touch) {
  const Range bytes = touch.region.span();
  Finding finding{Id::kOutOfBounds,
                  fmt::format("{} leaves its own memory", touch.name),
                  kStayWithin,
                  {rule_state.party(touch.describe())}};
  const Extent* neighbour = nullptr;
  pool.for_each_live_in(bytes, [&](const Extent& other) {
    if (neighbour == nullptr && &other != &owner) neighbour = &other;
  });
  finding = rule_state.blocks.located(std::move(finding), bytes, {owner.bytes, *owner.allocator});
  if (neighbour != nullptr) {
    finding.message += ", and overruns into a neighbour in the pool";
    finding.background.push_back({*neighbour->allocator, "allocated the neighbour"});
  }
  rule_state.report(finding);
}

void check_region(RuleState& rule_state, Pool& pool, const Touch& touch) {
  const Range bytes = touch.region.span();
  const Extent* owner = pool.live_at(bytes.begin);
  // PyTorch passes the start of a tensor's storage. Others may pass the pool's, with an offset.
  if (const Extent* at_base = pool.live_at(touch.base);
      at_base != nullptr && at_base != owner && rule_state.sites.caller().site->is_torch_npu()) {
    owner = at_base;
  }
  if (owner != nullptr) {
    if (common(owner->bytes, bytes) != bytes) report_overrun(rule_state, pool, *owner, touch);
  } else if (!pool.serves_graphs && pool.freed_at(bytes.begin) != nullptr) {
    rule_state.report({Id::kUseAfterFree,
                       fmt::format("{} is in memory that was given back to its pool", touch.name),
                       kKeepAlive,
                       {rule_state.party(touch.describe())}},
                      bytes);
  }
}

// A graph holds addresses, so its tensors must be the ones that were there when it was captured.
void check_replayed_region(RuleState& rule_state, Pool& pool, const Touch& touch) {
  const Range bytes = touch.region.span();
  const Pool::Freed* freed = pool.freed_at(bytes.begin);
  if (pool.serves_graphs || freed == nullptr) return;
  const Extent* live = pool.live_at(bytes.begin);
  if (live != nullptr && live->allocator->regions_before < rule_state.sites.caller().regions_before)
    return;
  Finding finding{
      Id::kUseAfterFree,
      fmt::format("a graph is replayed after {} was given back to its pool", touch.name),
      kKeepForGraph,
      {rule_state.party(touch.describe())}};
  finding.background.push_back({freed->freer, "freed the memory"});
  rule_state.report(
      rule_state.blocks.located(std::move(finding), bytes, {freed->bytes, freed->allocator}));
}

}  // namespace

void register_region(RuleState& rule_state, Range bytes, bool written, bool in_capture) {
  Block* block = rule_state.blocks.around(bytes.begin);
  if (block == nullptr || bytes.empty()) return;
  if (block->freer || common(block->bytes, bytes) != bytes) {
    return rule_state.report({block->freer ? Id::kUseAfterFree : Id::kOutOfBounds,
                              "the region is not within a live allocation",
                              "cut each region from one allocation, before that is freed",
                              {rule_state.party("registers a region")}},
                             bytes);
  }
  if (block->pool == nullptr) block->pool = std::make_unique<Pool>();
  Extent& region = block->pool->add(bytes, rule_state.sites.caller());
  rule_state.sites.count_region();
  block->pool->serves_graphs |= in_capture;
  if (written) region.written.write(Region({0, bytes.size()}));
}

void unregister_region(RuleState& rule_state, int64_t start, uint64_t tick) {
  const Block* block = rule_state.blocks.around(start);
  Pool* pool = block != nullptr ? block->pool.get() : nullptr;
  if (pool == nullptr || pool->remove(start, rule_state.sites.caller(), tick)) return;
  const Pool::Freed* freed = pool->freed_at(start);
  if (freed == nullptr || freed->bytes.begin != start) return;
  rule_state.report({Id::kUseAfterFree,
                     "the region was already given back to its pool",
                     kKeepAlive,
                     {rule_state.party("gives it back")}},
                    freed->bytes);
}

LaunchRegions::LaunchRegions(Blocks& blocks, const Touches& touches) {
  for (const Touch& touch : touches) {
    const int64_t start = touch.region.span().begin;
    const Block* block = blocks.around(start);
    if (block == nullptr || block->pool == nullptr) continue;
    if (const Extent* live = block->pool->live_at(start)) {
      regions_.push_back({live->bytes, *live->allocator});
    }
  }
}

Finding LaunchRegions::located(Blocks& blocks, Finding finding, Range bytes) const {
  for (const PoolRegion& region : regions_) {
    if (region.bytes.contains(bytes.begin))
      return blocks.located(std::move(finding), bytes, region);
  }
  return blocks.located(std::move(finding), bytes);
}

void check_regions(RuleState& rule_state, const Touches& touches) {
  for (const Touch& touch : touches) {
    const Block* block = rule_state.blocks.around(touch.region.span());
    if (block == nullptr || block->pool == nullptr) continue;
    const bool is_replayed = rule_state.sites.caller().is_replayed;
    (is_replayed ? check_replayed_region : check_region)(rule_state, *block->pool, touch);
  }
}

}  // namespace foothill::check
