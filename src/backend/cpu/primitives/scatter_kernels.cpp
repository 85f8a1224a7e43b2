#include "backend/cpu/primitives/scatter_kernels.h"

#include <algorithm>
#include <array>

#include "backend/cpu/bits.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/primitives/owned_updates.h"

namespace foothill::cpu {
namespace {

using math::Combine;

constexpr int64_t kRowsAhead = 4;

// This many indices are read before any of their stores. A load that follows a store to an address
// not yet known may have to wait for it, and always does where speculative store bypass is off, as
// in many virtual machines.
constexpr int64_t kAtOnce = 8;

template <class T>
T* row_of(const Block& block, int64_t row) {
  return reinterpret_cast<T*>(block.data) + row * block.row_stride;
}

// Keeps the compiler from moving the value's load down to its use.
[[gnu::always_inline]] inline int64_t pinned(int64_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// For any strides and any owned range.
template <class Index>
[[gnu::noinline]] bool scatter_listed(const ScatterBlock& block,
                                      void (*apply)(const ScatterBlock&, std::span<const Update>)) {
  const ScatterBlock b = block;  // A copy, which the stores cannot alias.
  const auto apply_batch = [&](std::span<const Update> listed) { apply(block, listed); };
  OwnedUpdates owned(apply_batch);
  uint64_t largest = 0;
  for (int64_t r = 0; r < b.shape.rows; ++r) {
    const Index* index = row_of<Index>(b.index, r);
    owned.add(b.shape.columns, r * b.updates.row_stride, b.updates.column_stride,
              [&](int64_t c, int64_t& target) {
                const auto position = static_cast<uint64_t>(index[c * b.index.column_stride]);
                const uint64_t steps = position - b.owned.begin;
                largest = std::max(largest, position);
                target = static_cast<int64_t>(steps * b.step + r * b.target.row_stride +
                                              c * b.target.column_stride);
                return steps < static_cast<uint64_t>(b.owned.size());
              });
  }
  owned.flush();
  return largest < static_cast<uint64_t>(b.limit);
}

template <Combine How, class T, class Index>
struct Loops {
  // Adjacent indices and updates (or one update for all), and a target that is adjacent along the
  // scattered dimension (a line) or across it (a panel).
  template <bool Panel, bool OneUpdate>
  static bool dense(const ScatterBlock& block) {
    const ScatterBlock b = block;  // A copy, which the stores cannot alias.
    const auto limit = static_cast<uint64_t>(b.limit);
    // A narrow panel's next elements are some rows down, and otherwise straight ahead.
    const bool gapped = Panel && b.index.row_stride != b.shape.columns;
    const int64_t index_ahead =
        gapped ? kRowsAhead * b.index.row_stride : kStreamAhead / int64_t{sizeof(Index)};
    const int64_t update_ahead =
        gapped ? kRowsAhead * b.updates.row_stride : kStreamAhead / int64_t{sizeof(T)};
    bool valid = true;
    for (int64_t r = 0; r < b.shape.rows; ++r) {
      T* __restrict target = row_of<T>(b.target, r);
      const Index* index = row_of<Index>(b.index, r);
      const T* update = row_of<T>(b.updates, r);
      const auto apply = [&](int64_t c, int64_t position) {
        if (static_cast<uint64_t>(position) < limit) [[likely]] {
          T& element = target[Panel ? position * b.step + c : position];
          element = math::combine<How>(element, update[OneUpdate ? 0 : c]);
        } else {
          valid = false;
        }
      };
      int64_t c = 0;
      for (; c + kAtOnce <= b.shape.columns; c += kAtOnce) {
        prefetch_element(index + c, index_ahead);
        prefetch_element(update, update_ahead + c);
        // A line is hit at random, so the next one has to be there whole before it starts.
        if constexpr (!Panel) prefetch_element<Cache::kSecondLevel>(target, b.next_line + c);
        std::array<int64_t, kAtOnce> positions;
#pragma GCC unroll 8
        for (int64_t k = 0; k < kAtOnce; ++k) positions[k] = pinned(int64_t{index[c + k]});
#pragma GCC unroll 8
        for (int64_t k = 0; k < kAtOnce; ++k) apply(c + k, positions[k]);
      }
      for (; c < b.shape.columns; ++c) apply(c, index[c]);
    }
    return valid;
  }

  // Rows of a few adjacent indices and updates, whose loop the compiler can unroll whole.
  template <int64_t Columns>
  static bool narrow(const ScatterBlock& block) {
    const ScatterBlock b = block;
    bool valid = true;
    for (int64_t r = 0; r < b.shape.rows; ++r) {
      T* target = row_of<T>(b.target, r);
      const Index* index = row_of<Index>(b.index, r);
      const T* update = row_of<T>(b.updates, r);
      prefetch_stream(index);
      std::array<int64_t, Columns> positions;
#pragma GCC unroll 4
      for (int64_t c = 0; c < Columns; ++c) positions[c] = pinned(int64_t{index[c]});
#pragma GCC unroll 4
      for (int64_t c = 0; c < Columns; ++c) {
        if (static_cast<uint64_t>(positions[c]) < static_cast<uint64_t>(b.limit)) [[likely]] {
          T& element = target[positions[c] * b.step + c * b.target.column_stride];
          element = math::combine<How>(element, update[c]);
        } else {
          valid = false;
        }
      }
    }
    return valid;
  }

  // One index for each whole row, as when a column of indices is expanded.
  static bool whole_rows(const ScatterBlock& block) {
    bool valid = true;
    for (int64_t r = 0; r < block.shape.rows; ++r) {
      const int64_t position = *row_of<Index>(block.index, r);
      valid = valid && position >= 0 && position < block.limit;
      if (position < block.owned.begin || position >= block.owned.end) continue;
      T* __restrict target =
          row_of<T>(block.target, r) + (position - block.owned.begin) * block.step;
      const T* __restrict update = row_of<T>(block.updates, r);
      const int64_t columns = block.shape.columns;
      // The next row's target is as good as random, so its start is asked for now.
      const int64_t next = *row_of<Index>(block.index, std::min(r + 1, block.shape.rows - 1));
      if (next >= block.owned.begin && next < block.owned.end) {
        prefetch_run(target, (next - position) * block.step,
                     std::min<int64_t>(columns, kStreamAhead / sizeof(T) / 2));
      }
#pragma omp simd simdlen(16)
      for (int64_t c = 0; c < columns; ++c) target[c] = math::combine<How>(target[c], update[c]);
    }
    return valid;
  }

  static void apply_listed(const ScatterBlock& block, std::span<const Update> listed) {
    T* target = row_of<T>(block.target, 0);
    const T* updates = row_of<T>(block.updates, 0);
    apply_prefetching(target, listed, [&](Update update) {
      target[update.target] = math::combine<How>(target[update.target], updates[update.source]);
    });
  }

  static bool run(const ScatterBlock& block) {
    const bool panel = block.target.column_stride == 1;
    const bool line = block.target.column_stride == 0 && block.step == 1;
    if (panel && block.index.column_stride == 0 && block.updates.column_stride == 1) {
      return whole_rows(block);
    }
    if (block.index.column_stride == 1 && block.owned.size() == block.limit && (line || panel)) {
      if (block.updates.column_stride == 1) {
        switch (block.shape.columns) {
          case 2: return narrow<2>(block);
          case 3: return narrow<3>(block);
          case 4: return narrow<4>(block);
          default: return (line ? dense<false, false> : dense<true, false>)(block);
        }
      }
      if (block.updates.column_stride == 0)
        return (line ? dense<false, true> : dense<true, true>)(block);
    }
    return scatter_listed<Index>(block, apply_listed);
  }
};

template <Combine How, class T>
ScatterKernel for_index(DType index) {
  return index == DType::kI32 ? Loops<How, T, int32_t>::run : Loops<How, T, int64_t>::run;
}

template <class From, class To, class Index>
void cast_each_indexed(const ScatterBlock& block, const Block& to, int64_t to_step) {
  for (int64_t r = 0; r < block.shape.rows; ++r) {
    for (int64_t c = 0; c < block.shape.columns; ++c) {
      const int64_t position = row_of<Index>(block.index, r)[c * block.index.column_stride];
      if (position < block.owned.begin || position >= block.owned.end) continue;
      const int64_t steps = position - block.owned.begin;
      row_of<To>(to, r)[c * to.column_stride + steps * to_step] = cast<To>(
          row_of<From>(block.target, r)[c * block.target.column_stride + steps * block.step]);
    }
  }
}

template <class T, class Index>
void cast_either_way(const ScatterBlock& block, const Block& to, int64_t to_step) {
  to.dtype == DType::kF32 ? cast_each_indexed<T, float, Index>(block, to, to_step)
                          : cast_each_indexed<float, T, Index>(block, to, to_step);
}

}  // namespace

ScatterKernel scatter_kernel(Combine combine, DType dtype, DType index) {
  ScatterKernel kernel = nullptr;
  visit_element_type(dtype, [&]<class T>(std::type_identity<T>) {
    if (combine == Combine::kReplace) {
      kernel = for_index<Combine::kReplace, BitsOf<T>>(index);
    } else if constexpr (!Float16<T>) {
      // Signed and unsigned integers wrap to the same bits.
      using Combined = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;
      kernel = combine == Combine::kAdd ? for_index<Combine::kAdd, Combined>(index)
                                        : for_index<Combine::kMultiply, Combined>(index);
    }
  });
  return kernel;
}

void cast_indexed(const ScatterBlock& block, const Block& to, int64_t to_step) {
  const bool half = block.target.dtype == DType::kF16 || to.dtype == DType::kF16;
  if (block.index.dtype == DType::kI32) {
    (half ? cast_either_way<Half, int32_t> : cast_either_way<BFloat16, int32_t>)(block, to,
                                                                                 to_step);
  } else {
    (half ? cast_either_way<Half, int64_t> : cast_either_way<BFloat16, int64_t>)(block, to,
                                                                                 to_step);
  }
}

}  // namespace foothill::cpu
