#include "plan/plan.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "aclnn/acl_meta.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "plan/backend.h"

namespace foothill {
namespace {

[[noreturn]] void refuse_size() {
  fail(
      ACLNN_ERR_PARAM_INVALID,
      "the intermediate results would need more than 2^56 bytes; split the call into smaller ones");
}

bool holds_temporary(const View& view) {
  return view.storage == View::Storage::kTemporary && view.count() > 0;
}

template <class Visit>
void for_each_temporary(const Step& step, const Visit& visit) {
  for (size_t i = 0; i < step.output_count(); ++i) {
    if (holds_temporary(step.output_at(i))) visit(step.output_at(i).slot);
  }
  for (const View& input : step.inputs) {
    if (holds_temporary(input)) visit(input.slot);
  }
}

// For each temporary, the last step that uses it, or kUnused.
using LastUses = SmallVector<size_t, 16>;
constexpr size_t kUnused = SIZE_MAX;

// A bad index is reported, and Compress stores a count, even if nobody reads the output.
bool has_effect(const Step& step, const LastUses& last_uses) {
  for (size_t i = 0; i < step.output_count(); ++i) {
    const View& view = step.output_at(i);
    const bool is_read =
        view.storage == View::Storage::kArgument || last_uses[view.slot] != kUnused;
    if (is_read && view.count() > 0) return true;
  }
  const View* index = step.index();
  return (index != nullptr && index->count() > 0) || step.keeps_part_of_output();
}

// First fit.
class ArenaLayout {
 public:
  int64_t size() const { return size_; }

  int64_t take(int64_t bytes) {
    const auto hole = std::ranges::find_if(holes_, [&](const auto& each) {
      return each.second - each.first >= bytes || each.second == size_;
    });
    const int64_t offset = hole != holes_.end() ? hole->first : size_;
    if (hole != holes_.end()) {
      if (offset + bytes < hole->second) holes_.emplace(offset + bytes, hole->second);
      holes_.erase(hole);
    }
    size_ = std::max(size_, offset + bytes);
    if (size_ > kMaxSpanBytes) refuse_size();
    return offset;
  }

  void give_back(int64_t begin, int64_t end) {
    if (const auto next = holes_.find(end); next != holes_.end()) {
      end = next->second;
      holes_.erase(next);
    }
    const auto after = holes_.lower_bound(begin);
    if (after != holes_.begin() && std::prev(after)->second == begin)
      begin = std::prev(after)->first;
    holes_[begin] = end;
  }

 private:
  int64_t size_ = 0;
  std::map<int64_t, int64_t> holes_;  // Where each ends, by where it begins.
};

}  // namespace

View Plan::temporary(DType dtype, const Dims& shape) {
  // Sizes of 0 count as 1, since the strides must not overflow either.
  int64_t bound = 1;
  for (const int64_t size : shape) {
    if (__builtin_mul_overflow(bound, std::max<int64_t>(size, 1), &bound)) refuse_size();
  }
  const int64_t count = element_count(shape);
  if (count > kMaxSpanBytes / size_of(dtype)) refuse_size();
  const auto slot = static_cast<uint32_t>(temporaries.size());
  temporaries.push_back({count * size_of(dtype)});
  return {View::Storage::kTemporary, dtype, slot, 0, Layout::row_major(shape), {}};
}

void Plan::finish() {
  if (temporaries.empty()) return;
  LastUses last_uses(temporaries.size(), kUnused);
  SmallVector<bool, 32> is_kept(steps.size(), false);
  for (size_t s = steps.size(); s-- > 0;) {
    is_kept[s] = has_effect(steps[s], last_uses);
    if (!is_kept[s]) continue;
    for_each_temporary(steps[s], [&](uint32_t slot) {
      if (last_uses[slot] == kUnused) last_uses[slot] = s;
    });
  }

  ArenaLayout arena;
  SmallVector<bool, 32> is_placed(temporaries.size(), false);
  const auto room = [&](uint32_t slot) {
    return round_up(temporaries[slot].bytes, kAllocationAlignment);
  };
  size_t kept = 0;
  for (size_t s = 0; s < steps.size(); ++s) {
    if (!is_kept[s]) continue;
    for_each_temporary(steps[s], [&](uint32_t slot) {
      if (!std::exchange(is_placed[slot], true)) temporaries[slot].offset = arena.take(room(slot));
    });
    for_each_temporary(steps[s], [&](uint32_t slot) {
      if (last_uses[slot] != s) return;
      last_uses[slot] = kUnused;
      arena.give_back(temporaries[slot].offset, temporaries[slot].offset + room(slot));
    });
    if (kept != s) steps[kept] = std::move(steps[s]);
    ++kept;
  }
  while (steps.size() > kept) steps.extract(steps.size() - 1);
  arena_bytes = arena.size();
}

int64_t Plan::cost() const {
  constexpr double kEnough = 0x1p40;
  double total = 0;
  for (const Step& step : steps) total += step.cost();
  return static_cast<int64_t>(std::ceil(std::min(total, kEnough)));
}

}  // namespace foothill
