#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// out [m, n] = a [m, k] @ b [k, n].
struct Product {
  Block out;
  Block a;
  Block b;
  int64_t m;
  int64_t n;
  int64_t k;

  Product transposed() const { return {out.transposed(), b.transposed(), a.transposed(), n, m, k}; }
  Product rows(int64_t begin, int64_t end) const {
    return {out.at(begin, 0), a.at(begin, 0), b, end - begin, n, k};
  }
  Product columns(int64_t begin, int64_t end) const {
    return {out.at(0, begin), a, b.at(0, begin), m, end - begin, k};
  }
};

// Multiplies two panels: `rows` rows of a and `columns` columns of b, interleaved so that each step
// along k reads neighbours. b's panel is aligned to the largest power of two in its step's bytes,
// and a kernel may read up to kPanelOverrun bytes beyond either.
struct TileKernel {
  int64_t rows;
  int64_t columns;
  // Writes the first `shape` of the tile. out's columns are adjacent.
  void (*multiply)(const Block& out, BlockShape shape, const void* a, const void* b, int64_t k,
                   bool accumulate);
};

inline constexpr int64_t kPanelOverrun = 1024;

// Interleaves the rows of `in`, whose columns are adjacent, as floats. Their number is the panel's
// width, and at least 4.
using PanelKernel = void (*)(float* panel, const Block& in, BlockShape shape);

// out and a have adjacent columns, and the type that b is computed in.
using FewRowsKernel = void (*)(const Product& product);

struct MatmulKernels {
  ByDType<TileKernel> tile;                // For f32, f64, i64, c64 and c128.
  ByDType<PanelKernel> interleave;         // For floats of up to 32 bits.
  ByDType<FewRowsKernel> dot_columns;      // For floats. b's rows are adjacent.
  ByDType<FewRowsKernel> add_scaled_rows;  // For floats. b's columns are adjacent.
};

}  // namespace foothill::cpu
