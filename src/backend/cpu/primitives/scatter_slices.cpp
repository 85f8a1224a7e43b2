// A slot is a slice of the output that a tuple of indices can name, numbered in row-major order.
#include <algorithm>
#include <array>
#include <atomic>

#include "backend/cpu/bits.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/owned_updates.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/scatter_points.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/streaming.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

// From this size on, a table of each slot's last update is under 1% of the output.
constexpr int64_t kLongSliceBytes = kKiB;

template <class T>
void store_elements(std::byte* out, const std::byte* updates, std::span<const Update> listed) {
  auto* to = reinterpret_cast<T*>(out);
  const auto* from = reinterpret_cast<const T*>(updates);
  apply_prefetching(to, listed, [&](Update update) { to[update.target] = from[update.source]; });
}

constexpr std::array kStoreElements{store_elements<uint8_t>, store_elements<uint16_t>,
                                    store_elements<uint32_t>, store_elements<Bits64>,
                                    store_elements<Bits128>};

class SliceScatterer {
 public:
  SliceScatterer(const Machine& machine, const ScatterSlices& scatter, Operands operands)
      : machine_(machine),
        skips_negative_(scatter.skips_negative),
        out_(operands[ScatterSlices::kOut]),
        base_(operands[ScatterSlices::kBase]),
        index_(operands[ScatterSlices::kIndex]),
        updates_(operands[ScatterSlices::kUpdates]),
        depth_(index_.shape().back()),
        slots_(out_.layout->dimensions(0, depth_)),
        out_slice_(out_.layout->dimensions(depth_, out_.rank())),
        base_slice_(base_.layout->dimensions(depth_, out_.rank())),
        update_slice_(updates_.layout->dimensions(index_.rank() - 1, updates_.rank())) {
    const Layout tuples = index_.layout->dimensions(0, index_.rank() - 1);
    tuple_count_ = tuples.count();
    slice_length_ = out_slice_.count();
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
    const bool long_slices = slice_length_ * size_of(out_.dtype) >= kLongSliceBytes;
    if (long_slices && slots_.count() > 0 && (!in_place() || slots_.count() <= 16 * tuple_count_)) {
      return write_each_slot_once();
    }
    if (copies_one_run() && depth_ == out_.rank() && tuple_rows_.empty() && !skips_negative_) {
      const PointScatter points{out_, base_, index_, updates_, tuple_columns_};
      if (gains_from_sorting(machine_, points)) {
        return scatter_sorted_points(machine_, points) ? Outcome::kDone : Outcome::kBadIndex;
      }
    }
    return apply_in_order();
  }

 private:
  // The operands of a slice's axes.
  static constexpr size_t kOut = 0;
  static constexpr size_t kUpdate = 1;
  static constexpr size_t kBase = 2;

  using Visitor = FunctionRef<void(std::span<const Update>)>;

  bool in_place() const { return out_.data == base_.data; }
  bool copies_one_run() const {
    return !in_place() && out_.layout->is_row_major() && base_.layout->is_row_major();
  }
  bool copy_overflows_cache() const {
    return machine_.overflows_cache(2 * out_.count() * size_of(out_.dtype));
  }

  // Passes on, in order and in batches, the updates whose slots are `owned`. Their targets are
  // offsets by `slot_strides`. Returns whether every index was valid.
  template <class Index, size_t FixedDepth>
  bool list_updates(Range owned, const Dims& slot_strides, Visitor visit) const {
    // Local copies, which the stores cannot alias.
    const size_t depth = FixedDepth != 0 ? FixedDepth : depth_;
    std::array<uint64_t, FixedDepth != 0 ? FixedDepth : kUsualMaxRank> sizes{};
    decltype(sizes) strides{};
#pragma GCC unroll 2
    for (size_t d = 0; d < depth; ++d) {
      sizes[d] = slots_.shape[d];
      strides[d] = slot_strides[d];
    }
    const Axis columns = tuple_columns_;
    const int64_t component_stride = index_.layout->strides.back();

    OwnedUpdates listed(visit);
    bool valid = true;
    Odometer row(tuple_rows_);
    for (int64_t left = iteration_count(tuple_rows_); left > 0; --left, row.advance()) {
      const Index* tuples = reinterpret_cast<const Index*>(index_.data) + row.offset(0);
      listed.add(columns.size, row.offset(1), columns.strides[1], [&](int64_t c, int64_t& target) {
        const Index* tuple = tuples + c * columns.strides[0];
        prefetch_stream(tuple);
        uint64_t slot = 0;
        uint64_t offset = 0;
#pragma GCC unroll 2
        for (size_t d = 0; d < depth; ++d) {
          const auto position =
              static_cast<uint64_t>(tuple[static_cast<int64_t>(d) * component_stride]);
          if (position >= sizes[d]) [[unlikely]] {
            valid = valid && skips_negative_ && *tuple < 0;
            return false;
          }
          slot = slot * sizes[d] + position;
          offset += position * strides[d];
        }
        target = static_cast<int64_t>(offset);
        return slot - owned.begin < static_cast<uint64_t>(owned.size());
      });
    }
    listed.flush();
    return valid;
  }

  template <class Index>
  bool list_updates_of(Range owned, const Dims& strides, Visitor visit) const {
    switch (depth_) {
      case 1: return list_updates<Index, 1>(owned, strides, visit);
      case 2: return list_updates<Index, 2>(owned, strides, visit);
      default: return list_updates<Index, 0>(owned, strides, visit);
    }
  }

  bool list_updates(Range owned, const Dims& strides, Visitor visit) const {
    if (tuple_count_ == 0) return true;
    return index_.dtype == DType::kI32 ? list_updates_of<int32_t>(owned, strides, visit)
                                       : list_updates_of<int64_t>(owned, strides, visit);
  }

  bool slices_are_dense(size_t source) const {
    return slice_columns_.size == slice_length_ && slice_columns_.strides[kOut] == 1 &&
           slice_columns_.strides[source] == 1;
  }

  void copy_slice(std::byte* to, std::byte* from, size_t source, bool streams = false) const {
    const int64_t size = size_of(out_.dtype);
    if (slices_are_dense(source)) {
      const Kernels& kernels = machine_.kernels;
      return (streams ? kernels.stream_bytes : kernels.copy_bytes)(to, from, slice_length_ * size);
    }
    Odometer block(slice_blocks_);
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
    if (slice_length_ == 1)
      return kStoreElements[size_class(size)](out_.data, updates_.data, listed);
    if (slice_length_ == 0) return;
    for (const Update& update : listed)
      prefetch_element<Cache::kSecondLevel>(out_.at(update.target), 0);
    for (const Update& update : listed)
      copy_slice(out_.at(update.target), updates_.at(update.source), kUpdate);
  }

  // Every thread reads all the tuples and applies those in its own range of slots. Where that range
  // is one run of memory that a cache can hold, the same thread copies it first, and so finds it in
  // its own cache.
  Outcome apply_in_order() const {
    const int64_t slots = slots_.count();
    const bool owners_copy = copies_one_run() && !copy_overflows_cache();
    if (!owners_copy) copy_operand(machine_, out_, base_);
    const int64_t work = tuple_count_ * slice_length_ + (owners_copy ? out_.count() : 0);
    const int64_t owners = std::max<int64_t>(
        std::min<int64_t>({machine_.pool.threads(), slots, work / (2 * kParallelGrain)}), 1);
    const int64_t share = ceil_div(slots, owners);
    std::atomic<Outcome> outcome = Outcome::kDone;
    machine_.pool.parallel_for(owners, 1, [&](int64_t begin, int64_t end) {
      const Range owned{std::min(begin * share, slots), std::min(end * share, slots)};
      if (owners_copy && out_.count() > 0) {
        machine_.kernels.copy_bytes(out_.at(owned.begin * slice_length_),
                                    base_.at(owned.begin * slice_length_),
                                    owned.size() * slice_length_ * size_of(out_.dtype));
      }
      if (!list_updates(owned, slots_.strides, [&](auto listed) { store(listed); }))
        outcome = Outcome::kBadIndex;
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
    const bool valid = list_updates({0, slots}, Layout::row_major(slots_.shape).strides,
                                    [&](std::span<const Update> listed) {
                                      for (const Update& update : listed)
                                        last_update[update.target] = update.source;
                                    });

    // Strided slices are better copied all together, in tiles.
    const bool base_copied = in_place() || !slices_are_dense(kBase);
    if (base_copied) copy_operand(machine_, out_, base_);

    // With few slots the threads share each slice, and otherwise the slots.
    const bool few_slots = slots < int64_t{4} * machine_.pool.threads();
    const Axes slot_axes = axes_of(slots_.shape, {out_.strides(), base_.strides()});
    const bool streams = !base_copied && copy_overflows_cache();
    const auto write_slots = [&](int64_t begin, int64_t end) {
      const StreamFence fence(machine_.kernels, streams);
      Odometer slot(slot_axes, begin);
      for (int64_t number = begin; number < end; ++number, slot.advance()) {
        const bool updated = last_update[number] != kNone;
        if (!updated && base_copied) continue;
        std::byte* to = out_.at(slot.offset(0));
        std::byte* from = updated ? updates_.at(last_update[number]) : base_.at(slot.offset(1));
        if (few_slots) {
          copy_operand(machine_, {to, out_.dtype, &out_slice_},
                       {from, out_.dtype, updated ? &update_slice_ : &base_slice_});
        } else {
          copy_slice(to, from, updated ? kUpdate : kBase, streams);
        }
      }
    };
    if (few_slots) {
      write_slots(0, slots);
    } else {
      machine_.pool.parallel_for(slots, grain_for(slice_length_), write_slots);
    }
    return valid ? Outcome::kDone : Outcome::kBadIndex;
  }

  const Machine& machine_;
  bool skips_negative_;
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
  int64_t slice_length_;
  Axis tuple_columns_{};  // These two step through the index and the updates.
  Axes tuple_rows_;
  Axis slice_columns_{};
  Axis slice_rows_{};
  Axes slice_blocks_;
};

}  // namespace

Outcome run(const Machine& machine, const ScatterSlices& scatter, Operands operands) {
  return SliceScatterer(machine, scatter, operands).run();
}

}  // namespace foothill::cpu
