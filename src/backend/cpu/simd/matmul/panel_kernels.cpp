// Packs matrices into the panels that the tile kernels read.
#include "backend/cpu/simd/matmul/blocks.h"
#include "backend/cpu/simd/matmul/parts.h"
#include "base/layout.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

// More rows than the first-level cache has ways could evict each other.
constexpr int64_t kRowsAtOnce = 8;

// Stores each 128 bits `pitch` after the one before.
template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> values, D floats, float* to, int64_t pitch) {
  if constexpr (hn::MaxLanes(D{}) == 4) {
    hn::StoreU(values, floats, to);
  } else {
    const hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, values), half, to, pitch);
    store_blocks(hn::UpperHalf(half, values), half, to + hn::MaxLanes(half) / 4 * pitch, pitch);
  }
}

template <class T>
class Packer {
 public:
  using Sum = Computed<T>;

  Packer(const Panels& out, const Block& in, BlockShape shape)
      : out_(out), in_(in), shape_(shape) {}

  void run() const {
    if (in_.column_stride == 1) {
      for (int64_t row = 0; row < shape_.rows; row += kRowsAtOnce) {
        const Range rows{row, std::min(row + kRowsAtOnce, shape_.rows)};
        for_each_panel([&](Sum* to, const T* from, int64_t left) { copy(to, from, rows, left); });
      }
    } else {
      for_each_panel([&](Sum* to, const T* from, int64_t left) {
        const int64_t width = std::min(out_.width, left);
        gather(to, from, {transpose(to, from, width), shape_.rows}, width);
      });
    }
    const int64_t last_width = (shape_.columns - 1) % out_.width + 1;
    if (last_width == out_.width) return;
    Sum* last = reinterpret_cast<Sum*>(out_.data) + shape_.columns / out_.width * out_.panel_stride;
    for (int64_t row = 0; row < shape_.rows; ++row, last += out_.pitch) {
      std::fill(last + last_width, last + out_.pitch, Sum{});
    }
  }

 private:
  // The body is told how many columns are left, its own among them.
  template <class Body>
  HWY_INLINE void for_each_panel(const Body& body) const {
    Sum* to = reinterpret_cast<Sum*>(out_.data);
    for (int64_t column = 0; column < shape_.columns;
         column += out_.width, to += out_.panel_stride) {
      body(to, row_of<T>(in_.transposed(), column), shape_.columns - column);
    }
  }

  HWY_INLINE void gather(Sum* to, const T* from, Range rows, int64_t width) const {
    const int64_t step = in_.column_stride;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const T* source = from + row * in_.row_stride;
      Sum* target = to + row * out_.pitch;
#pragma GCC unroll 4
      for (int64_t i = 0; i < width; ++i) target[i] = cast<Sum>(source[i * step]);
    }
  }

  // A panel that is narrower than its pitch gets some columns of the next, which nobody reads.
  HWY_INLINE void copy(Sum* to, const T* from, Range rows, int64_t left) const {
    const hn::CappedTag<Sum, 8> lanes;
    const int64_t pitch = out_.pitch;
    const int64_t stride = in_.row_stride;
    if (left < pitch) return gather(to, from, rows, std::min(out_.width, left));
    to += rows.begin * pitch;
    from += rows.begin * stride;
    for (int64_t i = 0; i < pitch; i += hn::MaxLanes(lanes)) {
      for (int64_t row = 0; row < rows.size(); ++row) {
        // The rows are too short for the hardware's prefetcher.
        prefetch_element<Cache::kSecondLevel>(from, (row + 2 * kRowsAtOnce) * stride + i);
        hn::StoreU(load_lanes(lanes, from + row * stride + i), lanes, to + row * pitch + i);
      }
    }
  }

  // Packs the first rows of a source whose rows are adjacent, and returns their number.
  HWY_INLINE int64_t transpose([[maybe_unused]] Sum* to, [[maybe_unused]] const T* from,
                               [[maybe_unused]] int64_t width) const {
    if constexpr (std::is_same_v<Sum, float>) {
      if (in_.row_stride != 1 || width < 4) return 0;
      const Tag<float> floats;
      constexpr int64_t kLanes = Pack<float>::kLanes;
      const int64_t rows = shape_.rows & -kLanes;
      const int64_t pitch = out_.pitch;
      const int64_t stride = in_.column_stride;
      for (int64_t next = 0; next < width; next += 4) {
        const int64_t first = std::min(next, width - 4);  // The last four may overlap the others.
        const T* four = from + first * stride;
        for (int64_t i = 0; i < rows; i += kLanes) {
#pragma GCC unroll 4
          for (int64_t j = 0; j < 4; ++j) {
            prefetch_element<Cache::kSecondLevel>(four, (4 + j) * stride + i);
          }
          const auto turned = transpose_blocks(
              floats, {load(four + i).raw, load(four + stride + i).raw,
                       load(four + 2 * stride + i).raw, load(four + 3 * stride + i).raw});
#pragma GCC unroll 4
          for (int64_t j = 0; j < 4; ++j) {
            store_blocks(turned[j], floats, to + (i + j) * pitch + first, 4 * pitch);
          }
        }
      }
      return rows;
    } else {
      return 0;
    }
  }

  Panels out_;
  Block in_;
  BlockShape shape_;
};

template <class T>
void add_packer(MatmulKernels& kernels) {
  kernels.tile[ordinal(kDTypeOf<Computed<T>>)].pack[ordinal(kDTypeOf<T>)] =
      [](const Panels& out, const Block& in, BlockShape shape) { Packer<T>(out, in, shape).run(); };
}

}  // namespace

void add_panel_kernels(MatmulKernels& kernels) {
  add_packer<Half>(kernels);
  add_packer<BFloat16>(kernels);
  add_packer<float>(kernels);
  add_packer<double>(kernels);
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
