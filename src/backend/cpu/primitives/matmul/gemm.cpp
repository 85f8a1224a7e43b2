#include "backend/cpu/primitives/matmul/gemm.h"

#include <cstring>

#include "backend/cpu/primitives/matmul/panels.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// A panel of a stays in the first-level cache.
constexpr int64_t kPanelBytes = 14 * kKiB;

// a is packed this much at a time, unless so few rows would not repay packing b again.
constexpr int64_t kSlabBytes = 4 * kMiB - kPanelOverrun;
constexpr int64_t kFewestSlabRows = 96;

class Gemm {
 public:
  Gemm(const Kernels& kernels, DType computed, int64_t k, bool accumulate)
      : kernels_(kernels),
        tile_(kernels, computed),
        k_(k),
        depth_(std::min(k, piece_size(k, floor_div(kPanelBytes, tile_.rows * size_), 8))),
        accumulate_(accumulate) {}

  const TileKernel& tile() const { return tile_; }

  // Calls body(a product of some of the rows, memory for them packed).
  template <class Body>
  void for_each_slab(const Product& whole, const Body& body) const {
    const int64_t most = std::max(floor_div(kSlabBytes, k_ * size_ * tile_.rows),
                                  ceil_div(kFewestSlabRows, tile_.rows));
    const int64_t panels = ceil_div(whole.m, tile_.rows);
    const int64_t rows = ceil_div(panels, ceil_div(panels, most)) * tile_.rows;
    // Repeated elements can make k larger than any memory, and then the allocation fails.
    const Scratch packed(rows * std::min(k_, kMaxSpanBytes / 1024) * size_ + kPanelOverrun);
    for (int64_t row = 0; row < whole.m; row += rows) {
      body(whole.rows(row, std::min(row + rows, whole.m)), packed.data());
    }
  }

  // `begin` is a multiple of the tile's rows.
  void pack_rows(std::byte* packed, const Block& a, int64_t begin, int64_t end) const {
    pack(packed + begin * k_ * size_, tile_.rows, a.at(begin, 0), {end - begin, k_});
  }

  void multiply_packed(const Product& slab, const std::byte* packed) const {
    const PanelMultiplier multiplier(tile_, depth_, slab.n);
    const int64_t columns = multiplier.block_columns();
    const bool is_direct = slab.out.dtype == dtype_ && (slab.out.column_stride == 1 || slab.n == 1);
    const int64_t pitch = padded_pitch(columns, dtype_);
    const Scratch sums(is_direct ? 0 : slab.m * pitch * size_);
    for (int64_t column = 0; column < slab.n; column += columns) {
      Product part = slab.columns(column, std::min(column + columns, slab.n));
      const Block out = part.out;
      if (!is_direct) {
        part.out = {sums.data(), dtype_, pitch, 1};
        if (accumulate_) copy_block(kernels_, part.out, out, {part.m, part.n});
      }
      multiplier.multiply(
          part.out, {part.m, part.n}, {0, k_}, accumulate_,
          [&](Range piece) {
            return PanelMultiplier::Left{packed + piece.begin * tile_.rows * size_, k_ * size_};
          },
          [&](std::byte* panels, Range piece, Range some) {
            pack(panels, tile_.columns, part.b.at(piece.begin, some.begin).transposed(),
                 {some.size(), piece.size()});
          });
      if (!is_direct) copy_block(kernels_, out, part.out, {part.m, part.n});
    }
  }

 private:
  // Makes a panel of each `width` rows of `in`. Zeros fill the last.
  void pack(std::byte* panel, int64_t width, const Block& in, BlockShape shape) const {
    const PanelKernel interleave = dtype_ == DType::kF32 && in.column_stride == 1
                                       ? kernels_.matmul->interleave[ordinal(in.dtype)]
                                       : nullptr;
    const int64_t bytes = width * shape.columns * size_;
    for (int64_t row = 0; row < shape.rows; row += width, panel += bytes) {
      const BlockShape part{std::min(width, shape.rows - row), shape.columns};
      const Block target{panel, dtype_, 1, width};
      if (part.rows < width) std::memset(panel, 0, bytes);
      if (part.rows == width && interleave != nullptr) {
        interleave(reinterpret_cast<float*>(panel), in.at(row, 0), part);
      } else if (in.row_stride == 1) {
        copy_block(kernels_, target.transposed(), in.at(row, 0).transposed(), part.transposed());
      } else {
        copy_block(kernels_, target, in.at(row, 0), part);
      }
    }
  }

  const Kernels& kernels_;
  Tiles tile_;
  DType dtype_ = tile_.dtype;
  int64_t size_ = tile_.size;
  int64_t k_;
  int64_t depth_;
  bool accumulate_;
};

void fill_with_zeros(const Kernels& kernels, const Block& out, BlockShape shape) {
  alignas(kMaxElementSize) std::array<std::byte, kMaxElementSize> zero{};
  copy_block(kernels, out, {zero.data(), out.dtype, 0, 0}, shape);
}

// Tiles are written by rows.
Product with_adjacent_columns(const Product& product) {
  const bool turns = product.out.row_stride == 1 && product.out.column_stride != 1;
  return turns ? product.transposed() : product;
}

}  // namespace

void multiply_serially(const Kernels& kernels, DType computed, const Block& out, const Block& a,
                       const Block& b, int64_t m, int64_t n, int64_t k, bool accumulate) {
  if (m == 0 || n == 0 || (k == 0 && accumulate)) return;
  if (k == 0) return fill_with_zeros(kernels, out, {m, n});
  const Gemm gemm(kernels, computed, k, accumulate);
  gemm.for_each_slab(with_adjacent_columns({out, a, b, m, n, k}),
                     [&](const Product& slab, std::byte* packed) {
                       gemm.pack_rows(packed, slab.a, 0, slab.m);
                       gemm.multiply_packed(slab, packed);
                     });
}

void multiply(const Machine& machine, DType computed, const Product& product, bool accumulate) {
  const auto serially = [&](const Product& part) {
    multiply_serially(machine.kernels, computed, part.out, part.a, part.b, part.m, part.n, part.k,
                      accumulate);
  };
  if (product.m == 0 || product.n == 0 || product.k == 0) return serially(product);
  const Product whole = with_adjacent_columns(product);
  const Gemm gemm(machine.kernels, computed, whole.k, accumulate);
  const int64_t height = gemm.tile().rows;
  const int64_t width = gemm.tile().columns;
  ThreadPool& pool = machine.pool;

  if (whole.m > whole.n && whole.n < 4 * width * pool.threads()) {
    // Too narrow to share by columns. Each piece packs b for itself, so none should be short.
    const int64_t grain =
        std::max(grain_for_products(height * whole.n, whole.k),
                 std::min(kFewestSlabRows, floor_div(whole.m, pool.threads())) / height);
    pool.parallel_for(ceil_div(whole.m, height), grain, [&](int64_t begin, int64_t end) {
      serially(whole.rows(begin * height, std::min(end * height, whole.m)));
    });
    return;
  }
  gemm.for_each_slab(whole, [&](const Product& slab, std::byte* packed) {
    pool.parallel_for(
        ceil_div(slab.m, height), grain_for(height * slab.k), [&](int64_t begin, int64_t end) {
          gemm.pack_rows(packed, slab.a, begin * height, std::min(end * height, slab.m));
        });
    pool.parallel_for(ceil_div(slab.n, width), grain_for_products(slab.m * width, slab.k),
                      [&](int64_t begin, int64_t end) {
                        gemm.multiply_packed(
                            slab.columns(begin * width, std::min(end * width, slab.n)), packed);
                      });
  });
}

}  // namespace foothill::cpu
