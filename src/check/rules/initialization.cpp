#include "check/rules/initialization.h"

#include <fmt/format.h>

#include <algorithm>

namespace foothill::check {
namespace {

Block* device_block(Scene& scene, const Touch& touch) {
  Block* block = scene.blocks.around(touch.region.span());
  return block != nullptr && !block->is_pinned() && !block->freer ? block : nullptr;
}

void check_read(Scene& scene, const Caller& caller, Block& block, const Touch& read) {
  const Region region = read.region.moved_by(-block.bytes.begin);
  std::string message;
  int64_t first = region.span().begin;
  if (!read.exact) {
    if (!block.written.is_blank(region.span())) return;
    message = fmt::format("no byte of {} has been written", read.name);
  } else if (const auto gap = block.written.gap_in(region, read.scattered_bytes)) {
    first = gap->first;
    message = fmt::format(
        "at least {} bytes of {} have not been written, from byte {} of the allocation on",
        gap->count, read.name, first);
  } else {
    return;
  }
  Finding finding{Id::kUninitializedRead,
                  message,
                  "copy data there or set it with aclrtMemset first, or correct the view's shape, "
                  "strides and offset",
                  {{caller, read.describe()}}};
  if (block.workspace_user && block.latest_workspace.contains(block.bytes.begin + first)) {
    finding.background.push_back({*block.workspace_user, "overwrote these bytes as its workspace"});
  }
  scene.report(std::move(finding), read.region.span());
}

void record_write(const Caller& caller, Block& block, const Touch& write) {
  const Region region = write.region.moved_by(-block.bytes.begin);
  if (write.is_workspace) {
    block.written.spoil(region.span());
    block.latest_workspace = write.region.span();
    block.workspace_user = caller;
  } else if (write.exact) {
    block.written.write(region);
  } else {
    block.written.write_some(region.span(), write.scattered_bytes);
  }
}

}  // namespace

void follow_writes(Scene& scene, const Caller& caller, const Touches& touches) {
  for (const bool writes : {false, true}) {
    for (const Touch& touch : touches) {
      Block* block = touch.writes == writes ? device_block(scene, touch) : nullptr;
      if (block == nullptr) continue;
      writes ? record_write(caller, *block, touch) : check_read(scene, caller, *block, touch);
    }
  }
}

void follow_move(Scene& scene, const Caller& caller, const Touches& touches) {
  const auto span_in = [](const Block& block, const Touch& touch) {
    return touch.region.moved_by(-block.bytes.begin).span();
  };
  const auto reads_something = [&](const Touch& touch) {
    const Block* block = device_block(scene, touch);
    return !touch.writes && (block == nullptr || !block->written.is_blank(span_in(*block, touch)));
  };
  if (std::ranges::all_of(touches, &Touch::writes) ||
      std::ranges::any_of(touches, reads_something)) {
    return follow_writes(scene, caller, touches);
  }
  for (const Touch& touch : touches) {
    Block* block = touch.writes && touch.region.is_dense() ? device_block(scene, touch) : nullptr;
    if (block != nullptr) block->written.spoil(span_in(*block, touch));
  }
}

void follow_copy(Scene& scene, const Transfer& transfer, const Touches& touches) {
  Block* target = device_block(scene, touches[0]);
  Block* source = device_block(scene, touches[1]);
  if (target == nullptr) return;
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
