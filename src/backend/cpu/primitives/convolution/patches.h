// Convolutions and their weights' gradients as matrix products. The matrix of patches is never
// made. The positions are cut into boxes, and each thread copies a box's part of the source, with
// its padding. There an element lies at the sum of two offsets, one for the tap and one for the
// position.
#pragma once

#include <vector>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/convolution/sweep.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/matmul/tiles.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu::patches {

// With a stride of 0, a size can exceed any real buffer, and then the allocation fails.
int64_t bytes_for(std::initializer_list<int64_t> factors);

// The elements of some dimensions, in row-major order.
class Walk {
 public:
  explicit Walk(const Layout& layout);

  int64_t count() const { return count_; }
  int64_t step() const { return run_.strides[0]; }

  // Calls visit(the first offset, which elements of the whole) for those that are step() apart.
  void for_each_run(Range range, FunctionRef<void(int64_t, Range)> visit) const;

 private:
  int64_t count_;
  Axes outer_;
  Axis run_{};
};

// Some positions along N, D, H and W.
using Box = std::array<Range, 4>;

inline int64_t count_of(const Box& box) {
  return box[0].size() * box[1].size() * box[2].size() * box[3].size();
}

// A box and some channels of an operand [N, C, D, H, W].
struct Region {
  Region(const Operand& whole, const Box& box, Range channels);

  Operand operand() const { return {data, dtype, &layout}; }
  // Its innermost two dimensions in memory.
  Upcoming upcoming() const;

  std::byte* data;
  DType dtype;
  Layout layout;
};

// Cuts the positions of a shape [N, C, D, H, W] into boxes of at most about `most`.
class Boxes {
 public:
  Boxes(const Dims& shape, int64_t most);

  int64_t count() const { return count_; }
  Box operator[](int64_t number) const;

 private:
  std::array<int64_t, 4> sizes_;
  std::array<int64_t, 4> extents_{};
  int64_t count_ = 1;
};

// How the copy holds one dimension: whole, or cut into phases of elements that are a step apart in
// the source. Those leave out what no tap reads, and make neighbouring positions neighbours. Taps
// share a phase if they overlap on it.
struct CopiedAxis {
  CopiedAxis(const SweptAxis& given, int64_t positions, bool may_be_whole);

  int64_t extent() const { return count * length; }
  int64_t place_of(int64_t tap) const;
  // Where in the source a phase begins, which may be outside.
  int64_t origin_of(int64_t phase, int64_t first_position) const;
  // The elements of a phase that these positions read, and that are not padding.
  Range inside(int64_t phase, Range positions) const;

  SweptAxis axis;
  int64_t gap;
  int64_t source_step;    // From one element of a phase to its next.
  int64_t position_step;  // This and the next count those elements.
  int64_t shift;          // From one tap of a phase to its next.
  int64_t count;
  int64_t length;
};

// How a thread's copy of a box is laid out.
class PatchLayout {
 public:
  enum class Kind : uint8_t {
    kPatches,    // Taps have channels. The order in memory is the source's.
    kLines,      // Taps have channels, and neighbouring positions are neighbours.
    kDepthwise,  // Channels are adjacent, and each has the same taps.
  };

  // No box or range of channels is larger than the first.
  PatchLayout(Kind kind, const Operand& source, const Tiles& tiles,
              const std::array<SweptAxis, 3>& axes, const Box& first, int64_t channels);

  // In the order [channels, D, H, W].
  const std::vector<int64_t>& taps() const { return taps_; }
  // From one position to the next along N, D, H and W.
  const std::array<int64_t, 4>& steps() const { return steps_; }

  // What a box reads of the source, unless that has gaps.
  Upcoming upcoming(const Box& box, Range channels) const;

 private:
  friend class Patches;

  Operand source_;
  DType dtype_;
  std::array<CopiedAxis, 3> phases_;
  int64_t bytes_;
  Dims strides_;  // [N, C, D, H, W]
  std::array<int64_t, 4> steps_{};
  std::vector<int64_t> taps_;
};

// One thread's copy, in the sums' type.
class Patches {
 public:
  Patches(const Kernels& kernels, const PatchLayout& layout);

  void load(const Box& box, Range channels);

  const std::byte* data() const { return memory_.data(); }
  // The offsets of the positions of the box that was loaded.
  const std::vector<int64_t>& positions();

 private:
  void copy_phase(const std::array<int64_t, 3>& phase) const;

  const Kernels& kernels_;
  const PatchLayout& layout_;
  Scratch memory_;
  Box box_{};
  Range channels_;
  // Of the phases along each dimension. While these stay the same, so does the padding.
  std::vector<Range> insides_;
  std::vector<int64_t> positions_;
};

// Whether the lanes should be the groups.
inline bool is_depthwise(const Tiles& tiles, int64_t groups, int64_t inputs, int64_t outputs) {
  return inputs == 1 && outputs == 1 && 2 * groups > tiles.kernels.lanes;
}

// Of a depthwise convolution's tasks: a tile's, or more if the planes are small.
int64_t depthwise_channels(const Tiles& tiles, int64_t groups, const Dims& shape);

// Of a box, for its copy of the source to have about this size.
int64_t positions_within(int64_t bytes, int64_t channel_bytes,
                         const std::array<SweptAxis, 3>& axes);

// Boxes of up to `most` positions, or of fewer if a dilated window would make their copies huge.
Boxes boxes_for(const Dims& shape, int64_t most, int64_t channel_bytes,
                const std::array<SweptAxis, 3>& axes);

}  // namespace foothill::cpu::patches
