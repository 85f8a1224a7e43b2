#pragma once

#include "backend/cuda/kernels/locator.cuh"

namespace foothill::cuda {

// Which iterations a block does, if it takes a square of the first two axes and not a run.
class Tiles {
 public:
  static constexpr int kSide = 32;

  Tiles() = default;
  explicit Tiles(const Axes& axes)
      : columns_(static_cast<int32_t>(axes[0].size)), rows_(static_cast<int32_t>(axes[1].size)) {
    Axes tiles;
    tiles.push_back({ceil_div(columns_, kSide), {kSide, 0, 0}});
    tiles.push_back({ceil_div(rows_, kSide), {0, kSide, 0}});
    tiles.push_back({iteration_count(axes) / columns_ / rows_, {0, 0, rows_}});
    corners_ = decltype(corners_)(tiles);
    count_ = iteration_count(tiles);
  }

  __host__ __device__ int64_t count() const { return count_; }

  // A warp covers 8 x 4 elements, so that both directions use most of each 32-byte sector.
  template <size_t Turns>
  __device__ std::array<uint32_t, Turns> iterations(int32_t tile) const {
    const auto [left, top, rows_before] = corners_.offsets(tile);
    const uint32_t warp = threadIdx.x / kWarpSize;
    const uint32_t lane = threadIdx.x % kWarpSize;
    const uint32_t column = left + warp % 4 * 8 + lane % 8;
    std::array<uint32_t, Turns> found;
    FOOTHILL_UNROLL
    for (uint32_t turn = 0; turn < Turns; ++turn) {
      const uint32_t row = top + warp / 4 * 16 + turn * 4 + lane / 8;
      const bool inside = column < uint32_t(columns_) && row < uint32_t(rows_);
      found[turn] = inside ? (rows_before + row) * columns_ + column : UINT32_MAX;
    }
    return found;
  }

 private:
  int32_t columns_ = 0;
  int32_t rows_ = 0;
  int64_t count_ = 0;
  Locator<3, int32_t, 3> corners_;
};

}  // namespace foothill::cuda
