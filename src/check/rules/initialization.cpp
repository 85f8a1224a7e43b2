#include "check/rules/initialization.h"

#include <fmt/format.h>

#include <algorithm>

#include "python/pytorch.h"

namespace foothill::check {
namespace {

constexpr Advice kWriteFirst{
    "copy data there or set it with aclrtMemset first, or correct the view's shape, strides and "
    "offset",
    "make the tensor with torch.zeros or torch.full in place of torch.empty, or write all of it "
    "before this line"};

Block* live_device_block(RuleState& rule_state, const Touch& touch) {
  Block* block = rule_state.blocks.around(touch.region.span());
  const bool is_tracked =
      block != nullptr && !block->is_pinned() && !block->freer && !block->is_shared;
  return is_tracked ? block : nullptr;
}

// What keeps the state of all the touched bytes. Null if nothing does.
Extent* tracked_extent(RuleState& rule_state, const Touch& touch) {
  Block* block = live_device_block(rule_state, touch);
  if (block == nullptr || block->pool == nullptr) return block;
  const Range bytes = touch.region.span();
  Extent* region = block->pool->live_at(bytes.begin);
  return region != nullptr && bytes.end <= region->bytes.end ? region : nullptr;
}

// For a write that no one region of a pool holds, such as a graph's of its temporaries.
void record_write_across_regions(RuleState& rule_state, const Touch& write) {
  const Block* block = live_device_block(rule_state, write);
  if (block == nullptr || write.is_workspace) return;
  const Range bytes = write.region.span();
  block->pool->for_each_live_in(bytes, [&](Extent& region) {
    region.written.write(Region(shifted(common(bytes, region.bytes), -region.bytes.begin)));
  });
}

// torch-npu's make_graphed_callables warms up and captures on tensors from torch.empty_like.
bool is_graph_placeholder(const Extent& extent) {
  const python::Stack* stack = extent.allocator ? extent.allocator->site->python_stack() : nullptr;
  return stack != nullptr && python::is_in_npu_graphs(*stack->frames.front());
}

void check_read(RuleState& rule_state, const Caller& caller, Extent& extent, const Touch& read) {
  if (read.is_selected || is_graph_placeholder(extent)) return;
  const Region region = read.region.moved_by(-extent.bytes.begin);
  std::string message;
  int64_t first = region.span().begin;
  if (!read.exact) {
    if (!extent.written.is_blank(region.span())) return;
    message = fmt::format("no byte of {} has been written", read.name);
  } else if (const auto gap = extent.written.gap_in(region, read.scattered_bytes)) {
    first = gap->first;
    message = fmt::format(
        "at least {} bytes of {} have not been written, from byte {} of the allocation on",
        gap->count, read.name, first);
  } else {
    return;
  }
  Finding finding{Id::kUninitializedRead, message, kWriteFirst, {{caller, read.describe()}}};
  if (extent.workspace_user && extent.latest_workspace.contains(extent.bytes.begin + first)) {
    finding.background.push_back(
        {*extent.workspace_user, "overwrote these bytes as its workspace"});
  }
  rule_state.report(std::move(finding), read.region.span());
}

void record_write(const Caller& caller, Extent& extent, const Touch& write) {
  const Region region = write.region.moved_by(-extent.bytes.begin);
  if (write.is_workspace) {
    extent.written.spoil(region.span());
    extent.latest_workspace = write.region.span();
    extent.workspace_user = caller;
  } else if (write.exact) {
    extent.written.write(region);
  } else {
    extent.written.write_some(region.span(), write.scattered_bytes);
  }
}

}  // namespace

void follow_writes(RuleState& rule_state, const Caller& caller, const Touches& touches) {
  for (const bool writes : {false, true}) {
    for (const Touch& touch : touches) {
      if (touch.writes != writes) continue;
      if (Extent* extent = tracked_extent(rule_state, touch)) {
        writes ? record_write(caller, *extent, touch)
               : check_read(rule_state, caller, *extent, touch);
      } else if (writes) {
        record_write_across_regions(rule_state, touch);
      }
    }
  }
}

void follow_dense_copy(RuleState& rule_state, const Caller& /*caller*/, const Touches& touches) {
  const Range to = touches[0].region.span();
  const int64_t size = to.size();
  follow_copy(
      rule_state,
      {pointer_to(to.begin), size, pointer_to(touches[1].region.span().begin), size, size, 1},
      touches);
}

void follow_move(RuleState& rule_state, const Caller& caller, const Touches& touches) {
  const auto span_in = [](const Extent& extent, const Touch& touch) {
    return touch.region.moved_by(-extent.bytes.begin).span();
  };
  const auto reads_something = [&](const Touch& touch) {
    const Extent* extent = tracked_extent(rule_state, touch);
    return !touch.writes &&
           (extent == nullptr || !extent->written.is_blank(span_in(*extent, touch)));
  };
  if (std::ranges::all_of(touches, &Touch::writes) ||
      std::ranges::any_of(touches, reads_something)) {
    // Which bytes of the output come from unwritten ones is not known, so none is claimed.
    Touches writes = touches;
    std::erase_if(writes, [](const Touch& touch) { return !touch.writes; });
    return follow_writes(rule_state, caller, writes);
  }
  for (const Touch& touch : touches) {
    Extent* extent =
        touch.writes && touch.region.is_dense() ? tracked_extent(rule_state, touch) : nullptr;
    if (extent != nullptr) extent->written.spoil(span_in(*extent, touch));
  }
}

void follow_copy(RuleState& rule_state, const Transfer& transfer, const Touches& touches) {
  Extent* target = tracked_extent(rule_state, touches[0]);
  Extent* source = tracked_extent(rule_state, touches[1]);
  if (target == nullptr) return record_write_across_regions(rule_state, touches[0]);
  if (source == nullptr ||
      !source->written.gap_in(touches[1].region.moved_by(-source->bytes.begin))) {
    return target->written.write(touches[0].region.moved_by(-target->bytes.begin));
  }
  for (int64_t row = 0; row < transfer.rows; ++row) {
    const int64_t to = address_of(transfer.target) + row * transfer.target_pitch;
    const int64_t from = address_of(transfer.source) + row * transfer.source_pitch;
    target->written.copy(shifted({0, transfer.width}, to - target->bytes.begin), source->written,
                         from - source->bytes.begin);
  }
}

}  // namespace foothill::check
