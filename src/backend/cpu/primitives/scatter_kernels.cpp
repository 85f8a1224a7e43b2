#include "backend/cpu/primitives/scatter_kernels.h"

#include <algorithm>
#include <array>

#include "backend/cpu/bits.h"
#include "backend/cpu/prefetch.h"

namespace foothill::cpu {
namespace {

using math::Combine;

constexpr int64_t kRowsAhead = 4;
constexpr int64_t kUpdatesAhead = 48;

// This many indices are read before any of their stores. A load that follows a store to an address
// not yet known may have to wait for it, and always does where speculative store bypass is off, as
// in many virtual machines.
constexpr int64_t kAtOnce = 8;
constexpr int64_t kStridedAtOnce = 4;  // Strides take up the other registers.

template <class T>
T* row_of(const Block& block, int64_t row) {
  return reinterpret_cast<T*>(block.data) + row * block.row_stride;
}

// Makes the compiler compute the value here, and not later or under a branch.
template <class T>
[[gnu::always_inline]] inline T pinned(T value) {
  asm volatile("" : "+r"(value));
  return value;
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
      const auto apply = [&](T* line, int64_t c, int64_t position) {
        if (static_cast<uint64_t>(position) < limit) [[likely]] {
          T& element = line[Panel ? position * b.step : position];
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
        // Else the compiler keeps a counter for each of the lines, and has no registers for them.
        T* lines = Panel ? pinned(target + c) : target;
#pragma GCC unroll 8
        for (int64_t k = 0; k < kAtOnce; ++k) apply(lines + (Panel ? k : 0), c + k, positions[k]);
      }
      for (; c < b.shape.columns; ++c) apply(target + (Panel ? c : 0), c, index[c]);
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
      if (!block.owned.contains(position)) continue;
      T* __restrict target =
          row_of<T>(block.target, r) + (position - block.owned.begin) * block.step;
      const T* __restrict update = row_of<T>(block.updates, r);
      const int64_t columns = block.shape.columns;
      // The next row's target is as good as random, so its start is asked for now.
      const int64_t next = *row_of<Index>(block.index, std::min(r + 1, block.shape.rows - 1));
      if (block.owned.contains(next)) {
        prefetch_run(target, (next - position) * block.step,
                     std::min<int64_t>(columns, kStreamAhead / sizeof(T) / 2));
      }
#pragma omp simd simdlen(16)
      for (int64_t c = 0; c < columns; ++c) target[c] = math::combine<How>(target[c], update[c]);
    }
    return valid;
  }

  // A line that is not in cache, and may be shared. Other threads' updates go to a dummy, because
  // ownership is a coin toss and a branch on it would cost more than the update.
  static bool distant_line(const ScatterBlock& block) {
    const ScatterBlock b = block;
    std::array<T, kStridedAtOnce> dummies{};
    uint64_t largest = 0;
    for (int64_t r = 0; r < b.shape.rows; ++r) {
      T* target = row_of<T>(b.target, r);
      const Index* index = row_of<Index>(b.index, r);
      const T* update = row_of<T>(b.updates, r);
      const auto locate = [&](int64_t position, T* dummy) {
        const uint64_t steps = static_cast<uint64_t>(position) - b.owned.begin;
        const auto address = pinned(reinterpret_cast<uintptr_t>(target) + steps * sizeof(T));
        const bool owned = steps < static_cast<uint64_t>(b.owned.size());
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<T*>(pinned(__builtin_expect_with_probability(owned, 1, 0.5)
                                               ? address
                                               : reinterpret_cast<uintptr_t>(dummy)));
      };
      const auto apply = [&](T* element) {
        *element = math::combine<How>(*element, *update);
        update += b.updates.column_stride;
      };
      int64_t c = 0;
      for (; c + kStridedAtOnce + kUpdatesAhead <= b.shape.columns; c += kStridedAtOnce) {
        prefetch_stream(index + c);
        prefetch_stream(update);
        std::array<T*, kStridedAtOnce> elements;
#pragma GCC unroll 4
        for (int64_t k = 0; k < kStridedAtOnce; ++k) {
          prefetch_element<Cache::kSecondLevel>(
              locate(index[c + k + kUpdatesAhead], dummies.data()), 0);
          largest = std::max(largest, static_cast<uint64_t>(index[c + k]));
          elements[k] = locate(index[c + k], &dummies[k]);
        }
#pragma GCC unroll 4
        for (T* element : elements) apply(element);
      }
      for (; c < b.shape.columns; ++c) {
        largest = std::max(largest, static_cast<uint64_t>(index[c]));
        apply(locate(index[c], dummies.data()));
      }
    }
    return largest < static_cast<uint64_t>(b.limit);
  }

  // Any strides.
  static bool strided(const ScatterBlock& block) {
    const ScatterBlock b = block;
    bool valid = true;
    for (int64_t r = 0; r < b.shape.rows; ++r) {
      T* target = row_of<T>(b.target, r);
      const Index* index = row_of<Index>(b.index, r);
      const T* update = row_of<T>(b.updates, r);
      const auto apply = [&](int64_t position) {
        if (static_cast<uint64_t>(position) < static_cast<uint64_t>(b.limit)) [[likely]] {
          target[position * b.step] = math::combine<How>(target[position * b.step], *update);
        } else {
          valid = false;
        }
        target += b.target.column_stride;
        update += b.updates.column_stride;
      };
      int64_t left = b.shape.columns;
      for (; left >= kStridedAtOnce; left -= kStridedAtOnce) {
        prefetch_stream(index);
        prefetch_stream(update);
        if (b.distant && left > kUpdatesAhead + kStridedAtOnce) {
          for (int64_t k = kUpdatesAhead; k < kUpdatesAhead + kStridedAtOnce; ++k) {
            const auto steps = static_cast<uint64_t>(index[k * b.index.column_stride]) * b.step;
            prefetch_element<Cache::kSecondLevel>(
                target, static_cast<int64_t>(steps + k * b.target.column_stride));
          }
        }
        std::array<int64_t, kStridedAtOnce> positions;
#pragma GCC unroll 4
        for (int64_t& position : positions) {
          position = pinned(int64_t{*index});
          index += b.index.column_stride;
        }
#pragma GCC unroll 4
        for (const int64_t position : positions) apply(position);
      }
      for (; left > 0; --left, index += b.index.column_stride) apply(*index);
    }
    return valid;
  }

  static bool run(const ScatterBlock& block) {
    const bool panel = block.target.column_stride == 1;
    const bool line = block.target.column_stride == 0 && block.step == 1;
    if (panel && block.index.column_stride == 0 && block.updates.column_stride == 1)
      return whole_rows(block);
    if (line && block.shareable) return distant_line(block);
    if (block.index.column_stride == 1 && !block.distant && block.shape.columns > 1) {
      if (block.updates.column_stride == 1) {
        if (block.shape.columns == 2) return narrow<2>(block);
        if (block.shape.columns == 3) return narrow<3>(block);
        if (block.shape.columns == 4) return narrow<4>(block);
        if (line || panel) return (line ? dense<false, false> : dense<true, false>)(block);
      }
      if (block.updates.column_stride == 0 && (line || panel))
        return (line ? dense<false, true> : dense<true, true>)(block);
    }
    if (block.shape.columns >= kAtOnce || block.shape.rows <= block.shape.columns)
      return strided(block);
    // Short rows are taken a column at a time, in pieces that stay in cache meanwhile.
    constexpr int64_t kPiece = 1024;
    bool valid = true;
    for (int64_t r = 0; r < block.shape.rows; r += kPiece) {
      valid =
          strided(block.part(r, 0, {std::min(kPiece, block.shape.rows - r), block.shape.columns})
                      .transposed()) &&
          valid;
    }
    return valid;
  }
};

template <Combine How, class T>
ScatterKernel for_index(DType index) {
  return index == DType::kI32 ? Loops<How, T, int32_t>::run : Loops<How, T, int64_t>::run;
}

}  // namespace

ScatterKernel scatter_kernel(Combine combine, DType dtype, DType index) {
  ScatterKernel kernel = nullptr;
  visit_element_type(dtype, [&]<class T>(std::type_identity<T>) {
    if (combine == Combine::kReplace) {
      kernel = for_index<Combine::kReplace, MoverOf<T>>(index);
    } else if constexpr (!Float16<T>) {
      // Signed and unsigned integers wrap to the same bits.
      using Combined = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;
      kernel = combine == Combine::kAdd ? for_index<Combine::kAdd, Combined>(index)
                                        : for_index<Combine::kMultiply, Combined>(index);
    }
  });
  return kernel;
}

}  // namespace foothill::cpu
