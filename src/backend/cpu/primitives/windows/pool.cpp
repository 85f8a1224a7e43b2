// A box of a few channels is copied so that its channels are adjacent. Vectors then go across them,
// which suits any window, and adds each window's elements in row-major order.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/tables/window.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

using enum Pool::Role;

constexpr size_t kSlidingRank = 3;
constexpr size_t kFirstSliding = 2;

// A box of this many positions stays in the second-level cache.
constexpr int64_t kBoxPositions = kKiB;

// How windows lie along one dimension.
struct Slide {
  int64_t length;  // Of the source.
  int64_t windows;
  int64_t size;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
  bool is_adaptive = false;  // Then the size and the stride are upper bounds.

  static Slide adaptive(int64_t length, int64_t windows) {
    const int64_t stride = ceil_div(length, windows);
    return {length, windows, stride + 1, stride, 0, 1, true};
  }

  int64_t start(int64_t window) const { return window * stride - padding; }
  int64_t span() const { return (size - 1) * dilation + 1; }

  // The positions in the source that these windows reach over.
  Range reach(Range some) const {
    if (is_adaptive) {
      return {math::adaptive_window(some.begin, windows, length).begin,
              math::adaptive_window(some.end - 1, windows, length).end};
    }
    const int64_t begin = std::clamp<int64_t>(start(some.begin), 0, length);
    return {begin, std::clamp(start(some.end - 1) + span(), begin, length)};
  }
  int64_t widest_reach(int64_t count) const {
    return std::min(length, (count - 1) * stride + span());
  }

  // In a box that begins at the position `origin`, and has positions `pitch` apart.
  Taps taps(int64_t window, int64_t origin, int64_t pitch, bool counts_padding) const {
    if (is_adaptive) {
      const Range own = reach({window, window + 1});
      return {(own.begin - origin) * pitch, own.size(), static_cast<double>(own.size()), own.begin};
    }
    const int64_t first = start(window);
    const int64_t skipped = ceil_div(-first, dilation);
    const int64_t count = std::min(size, ceil_div(length - first, dilation)) - skipped;
    if (count <= 0) return {0, 0, 0, 0};
    const int64_t weight = counts_padding ? std::min(size, length + padding - first) : count;
    const int64_t position = first + skipped * dilation;
    return {(position - origin) * pitch, count, static_cast<double>(weight), position};
  }
};

class Pooler {
 public:
  Pooler(const Machine& machine, const Pool& pool, Operands operands)
      : machine_(machine),
        pool_(pool),
        out_(operands[kOut]),
        source_(operands[kSource]),
        positions_(operands[kPositions] ? &operands[kPositions] : nullptr),
        dtype_(has_wide_positions() ? DType::kF64 : computed(source_.dtype)) {
    for (size_t i = 0; i < kSlidingRank; ++i) {
      const Window& window = pool.window;
      slides_[i] = {source_.shape()[kFirstSliding + i],
                    out_.shape()[kFirstSliding + i],
                    pool.size[i],
                    window.stride[i],
                    window.padding[i],
                    window.dilation[i]};
      if (pool.is_adaptive) slides_[i] = Slide::adaptive(slides_[i].length, slides_[i].windows);
    }
    const Operand& side = positions_ != nullptr ? *positions_ : out_;
    Axes planes = axes_of({out_.shape()[0], out_.shape()[1]},
                          {out_.strides(), source_.strides(), side.strides()});
    merge_adjacent(planes);
    const bool batch_is_longer = planes.size() == 2 && planes[0].size < 4 && planes[1].size >= 4;
    channels_ = extract_axis(planes, batch_is_longer ? 1 : 0);
    group_ = std::min(channels_.size, kPoolGroupBytes / size_of(dtype_));

    size_boxes();
    for (size_t i = kSlidingRank; i-- > 0;) {
      const Axis windows{slides_[i].windows,
                         {out_.stride(kFirstSliding + i), 0, side.stride(kFirstSliding + i)}};
      boxes_.push_back(windows.in_blocks(box_windows_[i]));
    }
    boxes_.push_back(channels_.in_blocks(group_));
    boxes_.push_back(extract_axis(planes));
  }

  void run() const {
    machine_.pool.parallel_for(iteration_count(boxes_), grain_for(box_positions_ * group_),
                               [&](int64_t begin, int64_t end) { pool_boxes(begin, end); });
  }

 private:
  // Kernels count positions in lanes as wide as the values'.
  bool has_wide_positions() const {
    const Dims& shape = source_.shape();
    return positions_ != nullptr && shape[2] * shape[3] * shape[4] > INT32_MAX;
  }

  // Boxes are as long as they can be along W, and then along H. They are at least two windows long,
  // so that not too much is copied twice.
  void size_boxes() {
    for (size_t i = kSlidingRank; i-- > 0;) {
      const Slide& slide = slides_[i];
      int64_t room = kBoxPositions / box_positions_;
      for (size_t outer = 0; outer < i; ++outer) room /= slides_[outer].widest_reach(1);
      room = std::max(room, 2 * slide.widest_reach(1));
      box_windows_[i] = room >= slide.length
                            ? slide.windows
                            : std::min(slide.windows, (room - slide.span()) / slide.stride + 1);
      box_positions_ *= slide.widest_reach(box_windows_[i]);
    }
  }

  void pool_boxes(int64_t begin, int64_t end) const {
    const int64_t position_bytes = group_ * size_of(dtype_);
    const Scratch in(box_positions_ * position_bytes + kPoolGroupBytes);
    const int64_t out_bytes =
        box_windows_[0] * box_windows_[1] * box_windows_[2] * position_bytes + kPoolGroupBytes;
    const Scratch out(positions_ != nullptr ? 2 * out_bytes : out_bytes);
    std::vector<Taps> taps(box_windows_[0] + box_windows_[1] + box_windows_[2]);
    Odometer box(boxes_, begin);
    for (int64_t left = end - begin; left > 0; --left, box.advance()) {
      pool_box(box, in.data(), out.data(), out.data() + out_bytes, taps.data());
    }
  }

  void pool_box(const Odometer& box, std::byte* in, std::byte* out, std::byte* positions,
                Taps* taps) const {
    const int64_t channels = std::min(group_, channels_.size - box.counter(kSlidingRank) * group_);
    Layout read{{0, 0, 0, channels}, {0, 0, 0, channels_.strides[kSource]}};
    Layout written{{0, 0, 0, channels}, {0, 0, 0, channels_.strides[kOut]}};
    PoolTile tile{out,       in, channels, {}, {}, {}, static_cast<double>(pool_.divisor),
                  positions, {}, {}};
    int64_t offset = box.offset(kSource);
    int64_t pitch = channels;
    int64_t plane = 1;
    for (size_t i = kSlidingRank; i-- > 0;) {
      const Slide& slide = slides_[i];
      const int64_t first = box.counter(kSlidingRank - 1 - i) * box_windows_[i];
      const Range windows{first, std::min(first + box_windows_[i], slide.windows)};
      const Range reach = slide.reach(windows);
      read.shape[i] = reach.size();
      read.strides[i] = source_.stride(kFirstSliding + i);
      written.shape[i] = tile.windows[i] = windows.size();
      written.strides[i] = out_.stride(kFirstSliding + i);
      tile.taps[i] = taps;
      for (int64_t window = first; window < windows.end; ++window) {
        *taps++ =
            slide.taps(window, reach.begin, pitch, pool_.kind == Pool::Kind::kMeanWithPadding);
      }
      tile.steps[i] = std::min(slide.dilation, reach.size()) * pitch;
      offset += reach.begin * read.strides[i];
      pitch *= reach.size();
      tile.position_strides[i] = plane;
      tile.position_steps[i] = std::min(slide.dilation, slide.length) * plane;
      plane *= slide.length;
    }

    const Layout dense_in = Layout::row_major(read.shape);
    const Layout dense_out = Layout::row_major(written.shape);
    const WindowKernels& kernels = *machine_.kernels.window;
    copy_serially(machine_.kernels, {in, dtype_, &dense_in},
                  {source_.at(offset), source_.dtype, &read});
    std::memset(in + pitch * size_of(dtype_), 0, kPoolGroupBytes);
    const auto& max = positions_ != nullptr ? kernels.located_max : kernels.max;
    (pool_.kind == Pool::Kind::kMax ? max : kernels.mean)[ordinal(dtype_)](tile);
    copy_serially(machine_.kernels, {out_.at(box.offset(kOut)), out_.dtype, &written},
                  {out, dtype_, &dense_out});
    if (positions_ == nullptr) return;
    for (size_t i = 0; i < kSlidingRank; ++i)
      written.strides[i] = positions_->stride(kFirstSliding + i);
    written.strides.back() = channels_.strides[kPositions];
    copy_serially(machine_.kernels,
                  {positions_->at(box.offset(kPositions)), positions_->dtype, &written},
                  {positions, dtype_ == DType::kF64 ? DType::kI64 : DType::kI32, &dense_out});
  }

  const Machine& machine_;
  const Pool& pool_;
  const Operand& out_;
  const Operand& source_;
  const Operand* positions_;  // Null unless they are wanted.
  DType dtype_;
  std::array<Slide, kSlidingRank> slides_{};
  Axis channels_{};    // Of the batch too, where the strides allow.
  int64_t group_ = 1;  // The channels in a box.
  std::array<int64_t, kSlidingRank> box_windows_{};
  int64_t box_positions_ = 1;
  Axes boxes_;  // Along W, H, D, the channels, and what remains.
};

}  // namespace

Outcome run(const Machine& machine, const Pool& pool, Operands operands) {
  if (operands[kOut].count() > 0) Pooler(machine, pool, operands).run();
  return Outcome::kDone;
}

}  // namespace foothill::cpu
