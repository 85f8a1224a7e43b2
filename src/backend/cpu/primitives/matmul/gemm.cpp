#include "backend/cpu/primitives/matmul/gemm.h"

#include <cstdlib>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/tiles.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// a is taken this much at a time, unless so few rows would not repay packing b again.
constexpr int64_t kSlabBytes = 4 * kMiB;
constexpr int64_t kFewestSlabRows = 96;
// The most that one thread takes at a time, where threads share the rows.
constexpr int64_t kPieceRows = 512;

// With steps along k of up to this size, a is about as quick to read where it lies as from panels.
constexpr int64_t kLongestDirectStep = 512;
constexpr int64_t kMostDirectRows = 128;
constexpr int64_t kLeftPitch = 8;

// With at most this many rows, packing b would be a large part of the work.
constexpr int64_t kMostTurnedRows = 64;

class Gemm {
 public:
  Gemm(const Kernels& kernels, DType computed, const Product& given, bool accumulate)
      : kernels_(kernels),
        tiles_(kernels, computed),
        whole_(turns(given) ? given.transposed() : given),
        depth_(tiles_.depth_for(given.k)),
        accumulate_(accumulate) {}

  const Product& whole() const { return whole_; }
  int64_t tile_columns() const { return tiles_.columns; }
  bool stages_rows() const { return !is_direct(whole_.a); }

  void multiply_rows(int64_t begin, int64_t end) const {
    for_each_slab(whole_.rows(begin, end), [&](const Product& slab, std::byte* memory) {
      if (stages_rows()) stage_rows(memory, slab.a, 0, slab.m);
      multiply_staged(slab, memory);
    });
  }

  // Calls body(a product of some of the rows, memory to stage them in).
  template <class Body>
  void for_each_slab(const Product& product, const Body& body) const {
    // With a stride of 0, k can exceed any real buffer, and then the allocation fails.
    const int64_t tile_bytes =
        k_ < kMaxSpanBytes / 8192 ? tile_stride() * tiles_.size : kMaxSpanBytes / 32;
    const int64_t most = std::max(floor_div(kSlabBytes, tile_bytes), kFewestSlabRows / kTileRows);
    const int64_t tiles = piece_size(ceil_div(product.m, kTileRows), most);
    const Scratch memory(stages_rows() ? tiles * tile_bytes : 0);
    for (int64_t row = 0; row < product.m; row += tiles * kTileRows) {
      body(product.rows(row, std::min(row + tiles * kTileRows, product.m)), memory.data());
    }
  }

  // `begin` is a multiple of a tile's rows.
  void stage_rows(std::byte* memory, const Block& a, int64_t begin, int64_t end) const {
    memory += begin / kTileRows * tile_stride() * tiles_.size;
    if (interleaves()) {
      tiles_.pack({memory, kTileRows, kLeftPitch, tile_stride()}, a.at(begin, 0).transposed(),
                  {k_, end - begin});
    } else {
      copy_block(kernels_, {memory, dtype_, padded_pitch(k_, dtype_), 1}, a.at(begin, 0),
                 {end - begin, k_});
    }
  }

  void multiply_staged(const Product& slab, const std::byte* memory) const {
    const bool writes_out =
        slab.out.dtype == dtype_ && (slab.out.column_stride == 1 || slab.n == 1);
    const int64_t columns =
        piece_size(slab.n, tiles_.most_columns(writes_out ? depth_ : std::max(depth_, slab.m / 2)),
                   tiles_.columns);
    // A small b with whole vectors in its rows is as good as packed.
    const bool reads_b = slab.b.dtype == dtype_ && tiles_.parts == 1 && slab.b.column_stride == 1 &&
                         slab.n % tiles_.kernels.lanes == 0 &&
                         std::abs(slab.b.row_stride) <= kLongestDirectStep / tiles_.size &&
                         k_ <= kMostDirectRows;
    Panels panels = tiles_.panels_for({depth_, std::min(columns, slab.n)});
    const int64_t panel_bytes = tiles_.bytes_of(panels, std::min(columns, slab.n));
    const int64_t pitch = padded_pitch(columns, dtype_);
    const Scratch scratch(panel_bytes + (writes_out ? 0 : slab.m * pitch * tiles_.size));
    panels.data = scratch.data();
    for (int64_t column = 0; column < slab.n; column += columns) {
      const Product part = slab.columns(column, std::min(column + columns, slab.n));
      const Block sums = writes_out ? Block{part.out.data, dtype_, part.out.row_stride, 1}
                                    : Block{scratch.data() + panel_bytes, dtype_, pitch, 1};
      if (!writes_out && accumulate_) copy_block(kernels_, sums, part.out, {part.m, part.n});
      for (int64_t done = 0; done < k_; done += depth_) {
        const int64_t depth = std::min(depth_, k_ - done);
        const Block b = part.b.at(done, 0);
        if (!reads_b) tiles_.pack(panels, b, {depth, part.n});
        tiles_.multiply(
            {sums,
             accumulate_ || done > 0 ? sums : part.bias,
             left_from(part.a, memory, done),
             reads_b ? RightFactor{b.data, b.row_stride, tiles_.columns} : tiles_.factor(panels),
             part.m,
             part.n,
             depth,
             {block_after(slab, done, column, columns)}});
      }
      if (!writes_out) copy_block(kernels_, part.out, sums, {part.m, part.n});
    }
  }

 private:
  bool is_direct(const Block& a) const {
    if (a.dtype != dtype_) return false;
    return tiles_.parts > 1 ? a.column_stride == 1
                            : std::abs(a.column_stride) <= kLongestDirectStep / tiles_.size;
  }

  // Tiles are written by rows, but above all the much larger factor should be read where it lies.
  bool turns(const Product& product) const {
    const auto is_better_left = [&](const Product& each) {
      return each.n <= kMostTurnedRows && each.m >= 4 * each.n && each.k >= 4 * each.n &&
             each.a.column_stride == 1;
    };
    if (is_better_left(product)) return false;
    return is_better_left(product.transposed()) ||
           (product.out.row_stride == 1 && product.out.column_stride != 1);
  }

  Upcoming block_after(const Product& slab, int64_t row, int64_t column, int64_t columns) const {
    row += depth_;
    if (row >= k_) {
      row = 0;
      column += columns;
    }
    if (column >= slab.n) return {};
    return upcoming(slab.b.at(row, column),
                    {std::min(depth_, k_ - row), std::min(columns, slab.n - column)});
  }

  bool interleaves() const { return tiles_.parts == 1 && whole_.a.row_stride == 1; }

  int64_t tile_stride() const {
    return interleaves() ? padded_pitch(k_ * kLeftPitch, dtype_)
                         : kTileRows * padded_pitch(k_, dtype_);
  }

  LeftFactor left_from(const Block& a, const std::byte* memory, int64_t depth) const {
    if (!stages_rows()) return left_factor(a.at(0, depth));
    if (!interleaves()) return {memory + depth * tiles_.size, padded_pitch(k_, dtype_), 1};
    return {memory + depth * kLeftPitch * tiles_.size, 1, kLeftPitch, tile_stride()};
  }

  const Kernels& kernels_;
  Tiles tiles_;
  DType dtype_ = tiles_.dtype;
  Product whole_;
  int64_t k_ = whole_.k;
  int64_t depth_;
  bool accumulate_;
};

void fill_with_zeros(const Kernels& kernels, const Block& out, BlockShape shape) {
  alignas(kMaxElementSize) std::array<std::byte, kMaxElementSize> zero{};
  copy_block(kernels, out, {zero.data(), out.dtype, 0, 0}, shape);
}

}  // namespace

void multiply_serially(const Kernels& kernels, DType computed, const Product& product,
                       bool accumulate) {
  if (product.m == 0 || product.n == 0 || (product.k == 0 && accumulate)) return;
  if (product.k == 0) return fill_with_zeros(kernels, product.out, {product.m, product.n});
  const Gemm gemm(kernels, computed, product, accumulate);
  gemm.multiply_rows(0, gemm.whole().m);
}

void share_columns(ThreadPool& pool, const Product& product, FunctionRef<void(Range)> work) {
  constexpr int64_t kUnit = 32;
  const int64_t size = round_up(ceil_div(product.n, 4 * int64_t{pool.threads()}), kUnit);
  // Memory sets the pace, so a piece may have fewer multiplications than usual.
  pool.parallel_for(ceil_div(product.n, size), grain_for_products(4 * product.m * size, product.k),
                    [&](int64_t begin, int64_t end) {
                      work({begin * size, std::min(end * size, product.n)});
                    });
}

void multiply(const Machine& machine, DType computed, const Product& product, bool accumulate) {
  ThreadPool& pool = machine.pool;
  if (product.m == 0 || product.n == 0 || product.k == 0 || pool.threads() == 1) {
    return multiply_serially(machine.kernels, computed, product, accumulate);
  }
  const Gemm gemm(machine.kernels, computed, product, accumulate);
  const Product& whole = gemm.whole();
  const int64_t width = gemm.tile_columns();
  if (whole.m > whole.n && whole.n < 4 * width * pool.threads()) {
    // Too narrow to share by columns. Each piece packs b for itself, so none should be short.
    const int64_t pieces = pool.threads() * ceil_div(whole.m, pool.threads() * kPieceRows);
    const int64_t rows = round_up(ceil_div(whole.m, pieces), kTileRows);
    pool.parallel_for(ceil_div(whole.m, rows), grain_for_products(rows * whole.n, whole.k),
                      [&](int64_t begin, int64_t end) {
                        gemm.multiply_rows(begin * rows, std::min(end * rows, whole.m));
                      });
    return;
  }
  gemm.for_each_slab(whole, [&](const Product& slab, std::byte* memory) {
    pool.parallel_for(
        gemm.stages_rows() ? ceil_div(slab.m, kTileRows) : 0,
        grain_for(kTileRows * std::min(slab.k, kKiB / 8)), [&](int64_t begin, int64_t end) {
          gemm.stage_rows(memory, slab.a, begin * kTileRows, std::min(end * kTileRows, slab.m));
        });
    pool.parallel_for(ceil_div(slab.n, width), grain_for_products(slab.m * width, slab.k),
                      [&](int64_t begin, int64_t end) {
                        gemm.multiply_staged(
                            slab.columns(begin * width, std::min(end * width, slab.n)), memory);
                      });
  });
}

}  // namespace foothill::cpu
