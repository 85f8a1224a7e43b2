// The kernels of Rotate. Both members of a pair are read before either is written.
//
// The tails use short vectors, because GCC 12 fuses a scalar pair's products against its flags.
#pragma once

#include <array>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/pack.h"

namespace foothill::cpu::FOOTHILL_TARGET {

class RotatedRow {
 public:
  HWY_INLINE RotatedRow(const std::array<Block, 4>& operands, int64_t row)
      : out_(start(operands[0], row)),
        x_(start(operands[1], row)),
        cos_(start(operands[2], row)),
        sin_(start(operands[3], row)) {}

  template <class D>
  HWY_INLINE void turn_apart(D lanes, int64_t i, int64_t j) const {
    const auto a = hn::LoadU(lanes, x_ + i);
    const auto b = hn::LoadU(lanes, x_ + j);
    write(lanes, i, a, hn::Neg(b));
    write(lanes, j, b, a);
  }

  template <class D>
  HWY_INLINE void turn_neighbours(D lanes, int64_t i) const {
    const auto x = hn::LoadU(lanes, x_ + i);
    const auto swapped = hn::Reverse2(lanes, x);
    write(lanes, i, x, hn::OddEven(swapped, hn::Neg(swapped)));
  }

 private:
  static HWY_INLINE float* start(const Block& block, int64_t row) {
    return reinterpret_cast<float*>(block.data) + row * block.row_stride;
  }

  template <class D>
  HWY_INLINE void write(D lanes, int64_t i, hn::Vec<D> x, hn::Vec<D> turned) const {
    hn::StoreU(hn::Add(hn::Mul(x, hn::LoadU(lanes, cos_ + i)),
                       hn::Mul(turned, hn::LoadU(lanes, sin_ + i))),
               lanes, out_ + i);
  }

  float* out_;
  const float* x_;
  const float* cos_;
  const float* sin_;
};

inline void rotate_halves(const std::array<Block, 4>& operands, BlockShape shape) {
  constexpr int64_t kStep = Pack<float>::kLanes;
  const int64_t half = shape.columns / 2;
  for (int64_t r = 0; r < shape.rows; ++r) {
    const RotatedRow row(operands, r);
    int64_t i = 0;
    for (; i + kStep <= half; i += kStep) row.turn_apart(Tag<float>{}, i, half + i);
    for (; i < half; ++i) row.turn_apart(hn::FixedTag<float, 1>{}, i, half + i);
  }
}

inline void rotate_neighbours(const std::array<Block, 4>& operands, BlockShape shape) {
  constexpr int64_t kStep = Pack<float>::kLanes;
  for (int64_t r = 0; r < shape.rows; ++r) {
    const RotatedRow row(operands, r);
    int64_t i = 0;
    for (; i + kStep <= shape.columns; i += kStep) row.turn_neighbours(Tag<float>{}, i);
    for (; i < shape.columns; i += 2) row.turn_neighbours(hn::FixedTag<float, 2>{}, i);
  }
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
