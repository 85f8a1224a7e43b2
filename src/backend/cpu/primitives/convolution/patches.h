// Convolutions and their weights' gradients as matrix products. The matrix of patches is never
// made: in a padded copy of the source, its elements lie at the sum of two offsets, one for the tap
// and one for the position. The panels of the tile kernels are packed straight from there.
#pragma once

#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/convolution/sweep.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/matmul/panels.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu::patches {

using OffsetSpan = std::span<const int64_t>;

// A block of panels is at most this deep.
inline constexpr int64_t kDeepest = 320;

inline Range piece(int64_t number, int64_t size, int64_t whole) {
  return {number * size, std::min((number + 1) * size, whole)};
}

inline OffsetSpan part_of(OffsetSpan offsets, Range range) {
  return offsets.subspan(range.begin, range.size());
}

// Repeated elements can ask for more than any memory, and then the allocation fails.
inline int64_t bytes_for(std::initializer_list<int64_t> factors) {
  int64_t bytes = 1;
  for (const int64_t factor : factors) {
    if (__builtin_mul_overflow(bytes, factor, &bytes) || bytes > kMaxSpanBytes)
      return kMaxSpanBytes;
  }
  return bytes;
}

// The elements of some dimensions, in row-major order.
class Walk {
 public:
  explicit Walk(const Layout& layout)
      : count_(layout.count()), outer_(axes_of(layout.shape, {&layout.strides})) {
    merge_adjacent(outer_);
    run_ = extract_axis(outer_);
  }

  // Of [N, C, D, H, W], without the channels.
  static Walk over_positions(Layout layout) {
    layout.shape[1] = 1;
    return Walk(layout);
  }

  int64_t count() const { return count_; }
  int64_t step() const { return run_.strides[0]; }

  // Calls visit(the first offset, which of the range's elements) for those that are step() apart.
  void for_each_run(Range range, FunctionRef<void(int64_t, Range)> visit) const {
    Odometer line(outer_, range.begin / run_.size);
    int64_t skipped = range.begin % run_.size;
    for (int64_t done = 0; done < range.size(); line.advance(), skipped = 0) {
      const int64_t count = std::min(run_.size - skipped, range.size() - done);
      visit(line.offset(0) + skipped * step(), {done, done + count});
      done += count;
    }
  }

  void list(std::vector<int64_t>& offsets, Range range) const {
    offsets.resize(range.size());
    for_each_run(range, [&, gap = step()](int64_t offset, Range run) {
      for (int64_t i = run.begin; i < run.end; ++i, offset += gap) offsets[i] = offset;
    });
  }

  std::vector<int64_t> all() const {
    std::vector<int64_t> offsets;
    list(offsets, {0, count_});
    return offsets;
  }

 private:
  int64_t count_;
  Axes outer_;
  Axis run_{};
};

// How the copy holds one dimension. It is cut into phases of elements that are a step apart in the
// source, so that neighbouring positions are neighbours. Taps share a phase if they overlap on it.
struct Phases {
  explicit Phases(const SweptAxis& given) : axis(given), gap(std::abs(given.spacing)) {
    const int64_t common = std::gcd(axis.step, gap);
    shift = gap / common;
    count = shift <= axis.size ? std::min(axis.step / common, axis.taps) : axis.taps;
    length = axis.size + (axis.taps - 1) / count * shift;
  }

  int64_t extent() const { return count * length; }

  int64_t place_of(int64_t tap) const {
    const int64_t rank = axis.spacing > 0 ? tap : axis.taps - 1 - tap;
    return rank % count * length + rank / count * shift;
  }

  // Where in the source a phase begins, which may be outside.
  int64_t origin_of(int64_t phase) const {
    return axis.source_of(0, axis.spacing > 0 ? 0 : axis.taps - 1) + phase * gap;
  }

  Range inside(int64_t phase) const {
    const int64_t origin = origin_of(phase);
    return {ceil_div(-origin, axis.step),
            std::min(length, ceil_div(axis.source_size - origin, axis.step))};
  }

  SweptAxis axis;
  int64_t gap;
  int64_t shift;  // From one tap of a phase to its next.
  int64_t count;
  int64_t length;
};

// The padded copy of a source, in the sums' type.
class Patches {
 public:
  // Whichever goes across the panels should be adjacent in memory.
  enum class Adjacent : uint8_t { kPositions, kChannels };

  Patches(const Machine& machine, const Operand& source, DType dtype, int64_t groups,
          const std::array<SweptAxis, 3>& axes, Adjacent adjacent)
      : phases_{Phases(axes[0]), Phases(axes[1]), Phases(axes[2])},
        dtype_(dtype),
        adjacent_(adjacent),
        memory_(bytes_for({size_of(dtype), source.shape()[0], source.shape()[1],
                           phases_[0].extent(), phases_[1].extent(), phases_[2].extent()})),
        layout_(dense_layout(source.shape()[0], groups, source.shape()[1] / groups)) {
    if (is_padded()) {
      machine.pool.parallel_for(
          layout_.count() * size_of(dtype), 8 * kParallelGrain,
          [&](int64_t begin, int64_t end) { std::memset(memory_.data() + begin, 0, end - begin); });
    }
    for (int64_t d = 0; d < phases_[0].count; ++d) {
      for (int64_t h = 0; h < phases_[1].count; ++h) {
        for (int64_t w = 0; w < phases_[2].count; ++w) load(machine, source, {d, h, w});
      }
    }
  }

  const std::byte* of_group(int64_t group) const { return at(group * layout_.strides[1]); }

  // Of all images.
  Walk positions() const {
    const Dims& strides = layout_.strides;
    return Walk(
        {{layout_.shape[0], phases_[0].axis.size, phases_[1].axis.size, phases_[2].axis.size},
         {strides[0], strides[3], strides[4], strides[5]}});
  }

  // Of a group: [channels, D, H, W], or [D, H, W, channels] if those are adjacent.
  std::vector<int64_t> taps() const {
    std::vector<int64_t> offsets{0};
    const auto add_dimension = [&](int64_t count, FunctionRef<int64_t(int64_t)> offset_of) {
      std::vector<int64_t> inner(count);
      for (int64_t i = 0; i < count; ++i) inner[i] = offset_of(i);
      std::vector<int64_t> sums;
      sums.reserve(offsets.size() * count);
      for (const int64_t outer : offsets) {
        for (const int64_t offset : inner) sums.push_back(outer + offset);
      }
      offsets = std::move(sums);
    };
    const auto channel = [&](int64_t i) { return i * layout_.strides[2]; };
    if (adjacent_ == Adjacent::kPositions) add_dimension(layout_.shape[2], channel);
    for (size_t d = 0; d < phases_.size(); ++d) {
      add_dimension(phases_[d].axis.taps,
                    [&](int64_t tap) { return phases_[d].place_of(tap) * layout_.strides[3 + d]; });
    }
    if (adjacent_ == Adjacent::kChannels) add_dimension(layout_.shape[2], channel);
    return offsets;
  }

 private:
  std::byte* at(int64_t offset) const { return memory_.data() + offset * size_of(dtype_); }

  Layout dense_layout(int64_t images, int64_t groups, int64_t channels) const {
    Layout layout = Layout::row_major(
        {images, groups, channels, phases_[0].extent(), phases_[1].extent(), phases_[2].extent()});
    if (adjacent_ == Adjacent::kChannels) {
      layout.strides[2] = 1;
      for (size_t d = 3; d < layout.rank(); ++d) layout.strides[d] *= channels;
    }
    return layout;
  }

  bool is_padded() const {
    return std::any_of(phases_.begin(), phases_.end(), [](const Phases& each) {
      return each.inside(0).begin > 0 || each.inside(each.count - 1).end < each.length;
    });
  }

  void load(const Machine& machine, const Operand& source,
            const std::array<int64_t, 3>& phase) const {
    Layout to = layout_;
    Layout from{{}, {source.stride(0), source.stride(1) * layout_.shape[2], source.stride(1)}};
    int64_t first_to = 0;
    int64_t first_from = 0;
    for (size_t d = 0; d < phase.size(); ++d) {
      const Phases& along = phases_[d];
      const Range inside = along.inside(phase[d]);
      if (inside.empty()) return;
      to.shape[3 + d] = inside.size();
      first_to += (phase[d] * along.length + inside.begin) * to.strides[3 + d];
      first_from +=
          (along.origin_of(phase[d]) + inside.begin * along.axis.step) * source.stride(2 + d);
      // A step that is never taken may be large enough to overflow.
      from.strides.push_back(inside.size() > 1 ? along.axis.step * source.stride(2 + d) : 0);
    }
    from.shape = to.shape;
    copy_operand(machine, {at(first_to), dtype_, &to},
                 {source.at(first_from), source.dtype, &from});
  }

  std::array<Phases, 3> phases_;
  DType dtype_;
  Adjacent adjacent_;
  Scratch memory_;
  Layout layout_;  // [N, groups, channels, D, H, W]
};

// Makes a panel of each `width` lanes, of f32 or f64. Element (lane, depth) is at the sum of their
// offsets. The last lane fills the last panel.
void pack(DType dtype, std::byte* panels, int64_t width, const std::byte* source, OffsetSpan lanes,
          OffsetSpan depths);

}  // namespace foothill::cpu::patches
