// A slot is a slice of the output that a tuple of indices can name, numbered in row-major order.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "backend/cpu/bits.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

constexpr int64_t kBatch = 512;
constexpr int64_t kPrefetchDistance = 32;
// From this size on, a table of each slot's last update is under 1% of the output.
constexpr int64_t kLongSliceBytes = kKiB;

struct Update {
  int64_t slot;
  int64_t target;  // Offsets into the output and the updates.
  int64_t source;
};

template <class T>
void store_elements(std::byte* out, const std::byte* updates, std::span<const Update> listed) {
  auto* to = reinterpret_cast<T*>(out);
  const auto* from = reinterpret_cast<const T*>(updates);
  const auto count = std::ssize(listed);
  for (int64_t i = 0; i < count; ++i) {
    prefetch_element(to, listed[std::min(i + kPrefetchDistance, count - 1)].target);
    to[listed[i].target] = from[listed[i].source];
  }
}

constexpr std::array kStoreElements{store_elements<uint8_t>, store_elements<uint16_t>,
                                    store_elements<uint32_t>, store_elements<uint64_t>,
                                    store_elements<Bits128>};

class SliceScatterer {
 public:
  SliceScatterer(const Machine& machine, Operands operands)
      : machine_(machine),
        out_(operands[0]),
        base_(operands[1]),
        index_(operands[2]),
        updates_(operands[3]),
        depth_(index_.shape().back()),
        slots_(out_.layout->dimensions(0, depth_)),
        out_slice_(out_.layout->dimensions(depth_, out_.rank())),
        base_slice_(base_.layout->dimensions(depth_, out_.rank())),
        update_slice_(updates_.layout->dimensions(index_.rank() - 1, updates_.rank())) {
    const Layout tuples = index_.layout->dimensions(0, index_.rank() - 1);
    tuple_count_ = tuples.count();
    tuple_rows_ = axes_of(tuples.shape, {index_.strides(), updates_.strides()});
    merge_adjacent(tuple_rows_);
    tuple_columns_ = extract_axis(tuple_rows_);

    slice_blocks_ = axes_of(out_slice_.shape,
                            {&out_slice_.strides, &update_slice_.strides, &base_slice_.strides});
    sort_by_stride(slice_blocks_, kOut);
    merge_adjacent(slice_blocks_);
    slice_columns_ = extract_axis(slice_blocks_);
    slice_rows_ = extract_axis(slice_blocks_);
  }

  Outcome run() const {
    const bool long_slices = out_slice_.count() * size_of(out_.dtype) >= kLongSliceBytes;
    if (long_slices && slots_.count() > 0 && (!in_place() || slots_.count() <= 16 * tuple_count_)) {
      return write_each_slot_once();
    }
    copy_operand(machine_, out_, base_);
    return apply_in_order();
  }

 private:
  // The operands of a slice's axes.
  static constexpr size_t kOut = 0;
  static constexpr size_t kUpdate = 1;
  static constexpr size_t kBase = 2;

  using Visitor = FunctionRef<void(std::span<const Update>)>;

  bool in_place() const { return out_.data == base_.data; }

  // Passes on, in order and in batches, the updates whose slots are `owned`. Returns whether every
  // index was valid. It does not branch on ownership, which is a coin toss.
  template <class Index>
  bool list_updates(Range owned, Visitor visit) const {
    std::array<Update, kBatch> listed;
    int64_t count = 0;
    bool valid = true;
    const int64_t component_stride = index_.layout->strides.back();
    Odometer row(tuple_rows_);
    for (int64_t left = iteration_count(tuple_rows_); left > 0; --left, row.advance()) {
      for (int64_t c = 0; c < tuple_columns_.size; ++c) {
        const int64_t first = row.offset(0) + c * tuple_columns_.strides[0];
        uint64_t slot = 0;
        uint64_t target = 0;
        bool in_range = true;
        for (size_t d = 0; d < depth_; ++d) {
          const auto position = static_cast<uint64_t>(int64_t{reinterpret_cast<const Index*>(
              index_.data)[first + static_cast<int64_t>(d) * component_stride]});
          in_range &= position < static_cast<uint64_t>(slots_.shape[d]);
          slot = slot * slots_.shape[d] + position;
          target += position * slots_.strides[d];
        }
        listed[count] = {static_cast<int64_t>(slot), static_cast<int64_t>(target),
                         row.offset(1) + c * tuple_columns_.strides[1]};
        valid &= in_range;
        count += static_cast<int>(in_range) &
                 static_cast<int>(slot - owned.begin < static_cast<uint64_t>(owned.size()));
        if (count < kBatch) continue;
        visit(listed);
        count = 0;
      }
    }
    visit({listed.data(), static_cast<size_t>(count)});
    return valid;
  }

  bool list_updates(Range owned, Visitor visit) const {
    if (tuple_count_ == 0) return true;
    return index_.dtype == DType::kI32 ? list_updates<int32_t>(owned, visit)
                                       : list_updates<int64_t>(owned, visit);
  }

  void copy_slice(std::byte* to, std::byte* from, size_t source) const {
    Odometer block(slice_blocks_);
    const int64_t size = size_of(out_.dtype);
    for (int64_t left = iteration_count(slice_blocks_); left > 0; --left, block.advance()) {
      const auto block_of = [&](std::byte* data, size_t k) {
        return Block{data + block.offset(k) * size, out_.dtype, slice_rows_.strides[k],
                     slice_columns_.strides[k]};
      };
      copy_block(machine_.kernels, block_of(to, kOut), block_of(from, source),
                 {slice_rows_.size, slice_columns_.size});
    }
  }

  void store(std::span<const Update> listed) const {
    const int64_t size = size_of(out_.dtype);
    const int64_t length = out_slice_.count();
    if (length == 1) return kStoreElements[size_class(size)](out_.data, updates_.data, listed);
    const bool dense = slice_columns_.size == length && slice_columns_.strides[kOut] == 1 &&
                       slice_columns_.strides[kUpdate] == 1;
    for (size_t i = 0; i < listed.size() && length > 0; ++i) {
      prefetch_element(
          out_.data, listed[std::min(i + kPrefetchDistance / 4, listed.size() - 1)].target * size);
      std::byte* to = out_.at(listed[i].target);
      std::byte* from = updates_.at(listed[i].source);
      if (dense) {
        std::memcpy(to, from, length * size);
      } else {
        copy_slice(to, from, kUpdate);
      }
    }
  }

  // Every thread reads all the tuples and applies those in its own range of slots.
  Outcome apply_in_order() const {
    const int64_t slots = slots_.count();
    const int64_t grains = tuple_count_ * out_slice_.count() / (4 * kParallelGrain);
    const int64_t owners =
        std::max<int64_t>(std::min<int64_t>({machine_.pool.threads(), slots, grains}), 1);
    const int64_t share = ceil_div(slots, owners);
    std::atomic<Outcome> outcome = Outcome::kDone;
    machine_.pool.parallel_for(owners, 1, [&](int64_t begin, int64_t end) {
      if (!list_updates({begin * share, end * share}, [&](auto listed) { store(listed); })) {
        outcome = Outcome::kBadIndex;
      }
    });
    return outcome;
  }

  // Finds each slot's last update first, so that nothing is written only to be overwritten.
  Outcome write_each_slot_once() const {
    constexpr int64_t kNone = INT64_MIN;
    const int64_t slots = slots_.count();
    const Scratch table(slots * int64_t{sizeof(int64_t)});
    auto* last_update = table.as<int64_t>();
    std::fill_n(last_update, slots, kNone);
    const bool valid = list_updates({0, slots}, [&](std::span<const Update> listed) {
      for (const Update& update : listed) last_update[update.slot] = update.source;
    });

    // With few slots the threads share each slice, and otherwise the slots.
    const bool few_slots = slots < int64_t{4} * machine_.pool.threads();
    const Axes slot_axes = axes_of(slots_.shape, {out_.strides(), base_.strides()});
    const auto write_slots = [&](int64_t begin, int64_t end) {
      Odometer slot(slot_axes, begin);
      for (int64_t number = begin; number < end; ++number, slot.advance()) {
        const bool updated = last_update[number] != kNone;
        if (!updated && in_place()) continue;
        std::byte* to = out_.at(slot.offset(0));
        std::byte* from = updated ? updates_.at(last_update[number]) : base_.at(slot.offset(1));
        if (few_slots) {
          copy_operand(machine_, {to, out_.dtype, &out_slice_},
                       {from, out_.dtype, updated ? &update_slice_ : &base_slice_});
        } else {
          copy_slice(to, from, updated ? kUpdate : kBase);
        }
      }
    };
    if (few_slots) {
      write_slots(0, slots);
    } else {
      machine_.pool.parallel_for(slots, grain_for(out_slice_.count()), write_slots);
    }
    return valid ? Outcome::kDone : Outcome::kBadIndex;
  }

  const Machine& machine_;
  const Operand& out_;
  const Operand& base_;
  const Operand& index_;
  const Operand& updates_;
  size_t depth_;  // Indices in a tuple.
  Layout slots_;
  Layout out_slice_;
  Layout base_slice_;
  Layout update_slice_;
  int64_t tuple_count_;
  Axis tuple_columns_{};  // These two step through the index and the updates.
  Axes tuple_rows_;
  Axis slice_columns_{};
  Axis slice_rows_{};
  Axes slice_blocks_;
};

}  // namespace

Outcome run(const Machine& machine, const ScatterSlices& /*scatter*/, Operands operands) {
  return SliceScatterer(machine, operands).run();
}

}  // namespace foothill::cpu
