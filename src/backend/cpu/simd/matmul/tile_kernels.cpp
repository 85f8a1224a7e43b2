// The tiles of matrix products and convolutions.
#include "backend/cpu/simd/matmul/blocks.h"
#include "backend/cpu/simd/matmul/parts.h"
#include "backend/cpu/simd/target.h"
#include "backend/cpu/simd/unrolled.h"
#include "base/arithmetic.h"

namespace foothill::cpu::FOOTHILL_TARGET {
namespace {

// A tile's sums fill three quarters of the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int64_t kTilePacks = 4;
#else
constexpr int64_t kTilePacks = 2;
#endif

enum class Access : uint8_t { kStrided, kIndirect, kColumnwise };

template <class T>
HWY_INLINE Pack<T> multiply_add(Pack<T> a, Pack<T> b, Pack<T> sum) {
  if constexpr (std::is_integral_v<T>) {
    return multiply_low(a, b) + sum;
  } else {
    return hn::MulAdd(a.raw, b.raw, sum.raw);
  }
}

// Prefetches come between stretches of this many steps along k. A burst of them would stall.
constexpr int64_t kStretch = 16;

// Shares the lines of what is upcoming among a product's stretches.
class Prefetcher {
 public:
  Prefetcher(const TileProduct& product, int64_t tiles)
      : next_(product.upcoming[0]), later_(product.upcoming[1]) {
    if (next_.runs == 0) std::swap(next_, later_);
    const auto lines = [](const Upcoming& each) {
      return each.runs * (each.run_bytes / kCacheLine + 1);
    };
    share_ = std::min<int64_t>(
        ceil_div(lines(next_) + lines(later_), tiles * (product.k / kStretch) + 1), 4);
  }

  HWY_INLINE void fetch_share() {
    for (int64_t wanted = share_; wanted > 0; --wanted) {
      prefetch_element<Cache::kSecondLevel>(next_.data, start_ + done_);
      done_ += kCacheLine;
      if (done_ <= next_.run_bytes) continue;
      start_ += next_.pitch_bytes;
      done_ = 0;
      if (--next_.runs > 0) continue;
      next_ = std::exchange(later_, {});
      start_ = 0;
      if (next_.runs == 0) wanted = share_ = 0;
    }
  }

 private:
  Upcoming next_;
  Upcoming later_;
  int64_t share_;
  int64_t start_ = 0;  // Of the current run.
  int64_t done_ = 0;
};

template <class T>
struct Tile {
  std::array<const T*, kTileRows> a;  // The last row stands in for those that are missing.
  const T* b;
  T* out;
  const T* addend;
  BlockShape shape;
};

// For a tile that lacks some of its rows or lanes.
template <class T>
HWY_NOINLINE void store_part(const TileProduct& product, const Tile<T>& tile, const T* sums) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  const int64_t step = product.addend.column_stride;
  for (int64_t r = 0; r < tile.shape.rows; ++r, sums += kTilePacks * kLanes) {
    T* out = tile.out + r * product.out.row_stride;
    const T* addend =
        tile.addend != nullptr ? tile.addend + r * product.addend.row_stride : nullptr;
    int64_t i = 0;
    for (; i + kLanes <= tile.shape.columns; i += kLanes) {
      Pack<T> sum = load(sums + i);
      if (addend != nullptr) sum = sum + (step == 0 ? Pack<T>(*addend) : load(addend + i));
      store(sum, out + i);
    }
    for (; i < tile.shape.columns; ++i) {
      out[i] = addend != nullptr ? sums[i] + addend[i * step] : sums[i];
    }
  }
}

template <class T, Access How, int64_t Rows, int64_t Packs>
[[gnu::flatten, gnu::noinline]] void multiply_tile(const TileProduct& product, const Tile<T>& tile,
                                                   Prefetcher& prefetcher) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  const auto for_each_sum = [](const auto& body) {
    unrolled<Rows>([&](int64_t r) { unrolled<Packs>([&](int64_t p) { body(r, p); }); });
  };
  std::array<std::array<Pack<T>, Packs>, Rows> sums;
  for_each_sum([&](int64_t r, int64_t p) { sums[r][p] = Pack<T>(0); });
  T* const out = tile.out;
  const int64_t out_pitch = product.out.row_stride;
  if constexpr (How == Access::kStrided) {
    unrolled<Rows>([&](int64_t r) { prefetch_run(out, r * out_pitch, Packs * kLanes + 1); });
  }

  std::array<const T*, Rows> a;
  unrolled<Rows>([&](int64_t r) { a[r] = tile.a[r]; });
  const T* b = tile.b;
  const int64_t pitch = product.b.pitch;
  const int64_t stride = product.a.depth_stride;
  const int64_t* depths = product.a.depths;
  int64_t depth = 0;
  const auto step = [&] {
    if constexpr (How != Access::kStrided) depth = *depths++;
    // Otherwise the compiler gives each row a pointer of its own to advance.
    asm("" : "+r"(depth));
    std::array<Pack<T>, Packs> right;
    unrolled<Packs>([&](int64_t p) { right[p] = load(b + p * kLanes); });
    for_each_sum([&](int64_t r, int64_t p) {
      const T* left = a[r] + depth;
      sums[r][p] =
          multiply_add(How == Access::kColumnwise ? load(left + p * kLanes) : Pack<T>(*left),
                       right[p], sums[r][p]);
    });
    b += pitch;
    if constexpr (How == Access::kStrided) depth += stride;
  };
  int64_t steps = product.k;
  for (; steps >= kStretch; steps -= kStretch) {
    prefetcher.fetch_share();
#pragma GCC unroll 4
    for (int64_t i = 0; i < kStretch; ++i) step();
  }
  for (; steps > 0; --steps) step();

  if (tile.shape != BlockShape{Rows, Packs * kLanes}) {
    std::array<T, Rows * kTilePacks * kLanes> spilled;
    for_each_sum(
        [&](int64_t r, int64_t p) { store(sums[r][p], &spilled[(r * kTilePacks + p) * kLanes]); });
    return store_part(product, tile, spilled.data());
  }
  const T* addend = tile.addend;
  const int64_t addend_pitch = product.addend.row_stride;
  const auto finish = [&](const auto& term) {
    for_each_sum([&](int64_t r, int64_t p) {
      store(term(sums[r][p], r * addend_pitch, p * kLanes), out + r * out_pitch + p * kLanes);
    });
  };
  if (addend == nullptr) {
    finish([](Pack<T> sum, int64_t /*row*/, int64_t /*column*/) { return sum; });
  } else if (product.addend.column_stride == 0) {
    finish(
        [&](Pack<T> sum, int64_t row, int64_t /*column*/) { return sum + Pack<T>(addend[row]); });
  } else {
    finish([&](Pack<T> sum, int64_t row, int64_t column) {
      return sum + load(addend + row + column);
    });
  }
}

// For 2, 4 and 6 rows, and each number of packs.
template <class T, Access How>
constexpr auto kTileKernels = []<size_t... I>(std::index_sequence<I...>) {
  return std::array{multiply_tile<T, How, 2 * (I / kTilePacks + 1), I % kTilePacks + 1>...};
}
(std::make_index_sequence<kTileRows / 2 * kTilePacks>());

// Some rows of a stay in the first-level cache while b's panels pass.
template <class T, Access How>
void multiply_tiles(const TileProduct& product) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  constexpr int64_t kColumns = kTilePacks * kLanes;
  const LeftFactor& left = product.a;
  const T* a = reinterpret_cast<const T*>(left.data);
  Prefetcher prefetcher(product, ceil_div(product.m, kTileRows) * ceil_div(product.n, kColumns));
  for (int64_t row = 0; row < product.m; row += kTileRows) {
    Tile<T> tile;
    tile.shape.rows = std::min(kTileRows, product.m - row);
    unrolled<kTileRows>([&](int64_t r) {
      const int64_t own = std::min(r, tile.shape.rows - 1);
      tile.a[r] =
          a + (How == Access::kStrided ? row / kTileRows * left.tile_stride + own * left.row_stride
                                       : left.rows[row + own]);
    });
    const auto* kernels = &kTileKernels<T, How>[(tile.shape.rows - 1) / 2 * kTilePacks];
    for (int64_t column = 0; column < product.n; column += kColumns) {
      tile.shape.columns = std::min(kColumns, product.n - column);
      tile.b =
          reinterpret_cast<const T*>(product.b.data) + column / kColumns * product.b.panel_stride;
      tile.out = row_of<T>(product.out, row) + column;
      tile.addend = product.addend.data == nullptr
                        ? nullptr
                        : row_of<T>(product.addend, row) + column * product.addend.column_stride;
      if (How == Access::kColumnwise && column > 0) {
        for (const T*& each : tile.a) each += kColumns;
      }
      kernels[(tile.shape.columns - 1) / kLanes](product, tile, prefetcher);
    }
  }
}

template <class T, int64_t Rows>
[[gnu::flatten, gnu::noinline]] void weigh_lines(const LineProduct& product, int64_t first) {
  constexpr int64_t kLanes = Pack<T>::kLanes;
  constexpr int64_t kPacks = Rows == 1 ? 8 : 4;
  static_assert(kLineStepBytes % (kPacks * sizeof(Pack<T>)) == 0);
  const auto for_each_sum = [](const auto& body) {
    unrolled<kPacks>([&](int64_t p) { unrolled<Rows>([&](int64_t r) { body(r, p); }); });
  };
  const T* bias = reinterpret_cast<const T*>(product.bias) + first;
  const int64_t weight_pitch = product.weights.row_stride;
  const int64_t weight_step = product.weights.column_stride;
  for (int64_t i = 0; i < product.shape.columns; i += kPacks * kLanes) {
    std::array<std::array<Pack<T>, kPacks>, Rows> sums;
    for_each_sum([&](int64_t r, int64_t p) { sums[r][p] = Pack<T>(bias[r]); });
    const T* source = reinterpret_cast<const T*>(product.source) + i;
    const T* weights = row_of<T>(product.weights, first);
    for (const int64_t tap : product.taps) {
      unrolled<kPacks>([&](int64_t p) {
        auto line = load(source + tap + p * kLanes).raw;
        settle(line);  // Or it would be loaded again for each row.
        unrolled<Rows>([&](int64_t r) {
          sums[r][p] = multiply_add(Pack<T>(weights[r * weight_pitch]), Pack<T>(line), sums[r][p]);
        });
      });
      weights += weight_step;
    }
    for_each_sum([&](int64_t r, int64_t p) {
      store(sums[r][p], row_of<T>(product.out, first + r) + i + p * kLanes);
    });
  }
}

template <class T>
void multiply_lines(const LineProduct& product) {
  for (int64_t row = 0, rows = 0; row < product.shape.rows; row += rows) {
    const int64_t left = product.shape.rows - row;
    rows = left == 4 ? 2 : std::min<int64_t>(left, 3);
    std::array{weigh_lines<T, 1>, weigh_lines<T, 2>, weigh_lines<T, 3>}[rows - 1](product, row);
  }
}

template <class T>
TileKernels tile_kernels() {
  TileKernels kernels{};
  kernels.lanes = Pack<T>::kLanes;
  kernels.columns = kTilePacks * kernels.lanes;
  kernels.strided = multiply_tiles<T, Access::kStrided>;
  if constexpr (std::is_floating_point_v<T>) {
    kernels.indirect = multiply_tiles<T, Access::kIndirect>;
    kernels.columnwise = multiply_tiles<T, Access::kColumnwise>;
    kernels.lines = multiply_lines<T>;
  }
  return kernels;
}

}  // namespace

void add_matmul_kernels(Kernels& kernels) {
  static MatmulKernels table;
  table.tile[ordinal(DType::kF32)] = tile_kernels<float>();
  table.tile[ordinal(DType::kF64)] = tile_kernels<double>();
  table.tile[ordinal(DType::kI64)] = tile_kernels<uint64_t>();  // It wraps.
  add_panel_kernels(table);
  add_float_kernels(table);
  add_byte_kernels(table);
  add_integer_kernels(table);
  kernels.matmul = &table;
}

}  // namespace foothill::cpu::FOOTHILL_TARGET
