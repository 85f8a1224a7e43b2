#include <limits>

#include "backend/cpu/simd/pack.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/tables/window.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

template <class T>
struct Largest {
  static constexpr T kStart = -std::numeric_limits<T>::infinity();

  static HWY_INLINE Mask<T> wins(Pack<T> x, Pack<T> largest) {
    return x > largest || Mask<T>{hn::IsNaN(x.raw)};
  }
  static HWY_INLINE Pack<T> add(Pack<T> largest, Pack<T> x) {
    return select(wins(x, largest), x, largest);
  }
  static HWY_INLINE Pack<T> finish(Pack<T> largest, T /*divisor*/) { return largest; }
};

template <class T>
struct Mean {
  static constexpr T kStart = 0;

  static HWY_INLINE Pack<T> add(Pack<T> sum, Pack<T> x) { return sum + x; }
  // As in PyTorch, a mean is never -0.
  static HWY_INLINE Pack<T> finish(Pack<T> sum, T divisor) {
    return sum / Pack<T>(divisor) + Pack<T>(0);
  }
};

// How many windows from this one on fit in the lanes. They must be alike, each one position
// further.
HWY_INLINE int64_t windows_in_lanes(std::span<const Taps> windows, int64_t channels,
                                    int64_t lanes) {
  int64_t count = 1;
  for (; (count + 1) * channels <= lanes && count < std::ssize(windows); ++count) {
    const Taps& next = windows[count];
    if (next.first != windows[0].first + count * channels || next.count != windows[0].count ||
        next.weight != windows[0].weight) {
      break;
    }
  }
  return count;
}

// The windows along W, for one along D and one along H.
template <class T, class Reduction>
HWY_INLINE void pool_row(T* out, const PoolTile& tile, Taps planes, Taps rows) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  constexpr int64_t kPacks = kPoolGroupBytes / sizeof(Pack<T>);
  const T* in = static_cast<const T*>(tile.in) + planes.first + rows.first;
  const std::span windows(tile.taps[2], tile.windows[2]);
  for (int64_t window = 0, done = 0; window < tile.windows[2];
       window += done, out += done * tile.channels) {
    done = windows_in_lanes(windows.subspan(window), tile.channels, kPacks * kLanes);
    const Taps columns = tile.taps[2][window];
    std::array<Pack<T>, kPacks> totals;
#pragma GCC unroll 4
    for (int64_t k = 0; k < kPacks; ++k) totals[k] = Pack<T>(Reduction::kStart);
    for (int64_t d = 0; d < planes.count; ++d) {
      for (int64_t h = 0; h < rows.count; ++h) {
        const T* row = in + d * tile.steps[0] + h * tile.steps[1] + columns.first;
        for (int64_t w = 0; w < columns.count; ++w) {
#pragma GCC unroll 4
          for (int64_t k = 0; k < kPacks; ++k) {
            totals[k] = Reduction::add(totals[k],
                                       hn::LoadU(Tag<T>{}, row + w * tile.steps[2] + k * kLanes));
          }
        }
      }
    }
    const auto divisor = static_cast<T>(
        tile.divisor != 0 ? tile.divisor : planes.weight * rows.weight * columns.weight);
    // Lanes beyond the channels land where the next windows' results will.
#pragma GCC unroll 4
    for (int64_t k = 0; k < kPacks; ++k) {
      hn::StoreU(Reduction::finish(totals[k], divisor).raw, Tag<T>{}, out + k * kLanes);
    }
  }
}

// The same for maxima with their positions. As in PyTorch, the first of equals wins, or the last
// NaN.
template <class T>
HWY_INLINE void locate_row(T* out, const PoolTile& tile, Taps planes, Taps rows) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  constexpr int64_t kPacks = kPoolGroupBytes / sizeof(Pack<T>);
  const auto as_lanes = [](int64_t position) {
    using Integer = hwy::MakeSigned<T>;
    return same_lanes<T>(Pack<Integer>(static_cast<Integer>(position)));
  };
  const T* in = static_cast<const T*>(tile.in) + planes.first + rows.first;
  T* positions = static_cast<T*>(tile.positions) + (out - static_cast<T*>(tile.out));
  const int64_t corner =
      planes.position * tile.position_strides[0] + rows.position * tile.position_strides[1];
  for (int64_t window = 0; window < tile.windows[2]; ++window) {
    const Taps columns = tile.taps[2][window];
    const int64_t first = corner + columns.position;
    std::array<Pack<T>, kPacks> largest;
    std::array<Pack<T>, kPacks> places;
    largest.fill(Pack<T>(Largest<T>::kStart));
    places.fill(as_lanes(first));
    for (int64_t d = 0; d < planes.count; ++d) {
      for (int64_t h = 0; h < rows.count; ++h) {
        const T* row = in + d * tile.steps[0] + h * tile.steps[1] + columns.first;
        const int64_t start = first + d * tile.position_steps[0] + h * tile.position_steps[1];
        for (int64_t w = 0; w < columns.count; ++w) {
          const Pack<T> place = as_lanes(start + w * tile.position_steps[2]);
#pragma GCC unroll 4
          for (int64_t k = 0; k < kPacks; ++k) {
            const Pack<T> x = hn::LoadU(Tag<T>{}, row + w * tile.steps[2] + k * kLanes);
            const Mask<T> wins = Largest<T>::wins(x, largest[k]);
            largest[k] = select(wins, x, largest[k]);
            places[k] = select(wins, place, places[k]);
          }
        }
      }
    }
#pragma GCC unroll 4
    for (int64_t k = 0; k < kPacks; ++k) {
      hn::StoreU(largest[k].raw, Tag<T>{}, out + window * tile.channels + k * kLanes);
      hn::StoreU(places[k].raw, Tag<T>{}, positions + window * tile.channels + k * kLanes);
    }
  }
}

template <class T, auto Row>
void pool(const PoolTile& given) {
  const PoolTile tile = given;  // A copy, which the stores cannot alias.
  T* out = static_cast<T*>(tile.out);
  for (int64_t d = 0; d < tile.windows[0]; ++d) {
    for (int64_t h = 0; h < tile.windows[1]; ++h, out += tile.windows[2] * tile.channels) {
      Row(out, tile, tile.taps[0][d], tile.taps[1][h]);
    }
  }
}

constexpr WindowKernels kWindowKernels = [] {
  WindowKernels table{};
  table.max[ordinal(DType::kF32)] = pool<float, pool_row<float, Largest<float>>>;
  table.max[ordinal(DType::kF64)] = pool<double, pool_row<double, Largest<double>>>;
  table.located_max[ordinal(DType::kF32)] = pool<float, locate_row<float>>;
  table.located_max[ordinal(DType::kF64)] = pool<double, locate_row<double>>;
  table.mean[ordinal(DType::kF32)] = pool<float, pool_row<float, Mean<float>>>;
  table.mean[ordinal(DType::kF64)] = pool<double, pool_row<double, Mean<double>>>;
  return table;
}();

}  // namespace

void add_window_kernels(Kernels& kernels) { kernels.window = &kWindowKernels; }

}  // namespace foothill::cpu::FOOTHILL_TARGET
