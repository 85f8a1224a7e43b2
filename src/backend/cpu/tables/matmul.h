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

// A multiple of every instruction set's number of 16-bit lanes.
inline constexpr int64_t kByteStep = 32;

// Quantised weights are multiplied as integers, in groups of this many along k.
inline constexpr int64_t kIntegerGroup = 32;

// Columns of weights. Each has adjacent bytes, and adjacent scales, one for each group.
struct QuantizedColumns {
  const uint8_t* weights;
  int64_t weight_pitch;
  const Half* scales;
  int64_t scale_pitch;
  int64_t groups;
  int64_t count;

  QuantizedColumns part(int64_t begin, int64_t end) const {
    return {weights + begin * weight_pitch,
            weight_pitch,
            scales + begin * scale_pitch,
            scale_pitch,
            groups,
            end - begin};
  }
};

// Rows of x as 16-bit integers, with a scale for each group. The kernels choose their order.
struct IntegerRows {
  int16_t* values;
  float* scales;
};

// For weights of one width.
struct IntegerKernels {
  // These two return whether x, which is f16 with adjacent columns, is finite.
  bool (*round_row)(IntegerRows out, const Half* x, int64_t groups);
  bool (*round_tile)(IntegerRows out, const Block& x, int64_t rows, int64_t groups);

  // Multiplies one rounded row. `spare` has room for four floats for each group.
  void (*dot_columns)(float* out, IntegerRows x, const QuantizedColumns& columns, float* spare);

  int64_t tile_rows;
  int64_t tile_columns;
  int64_t panel_bytes;  // For each group.
  // Takes at most tile_columns.
  void (*unpack_panel)(std::byte* panel, const QuantizedColumns& columns);
  // Writes a whole tile.
  void (*multiply_tile)(float* out, int64_t pitch, IntegerRows x, const std::byte* panel,
                        int64_t groups);
};

struct MatmulKernels {
  ByDType<TileKernel> tile;                // For f32, f64, i64, c64 and c128.
  ByDType<PanelKernel> interleave;         // For floats of up to 32 bits.
  ByDType<FewRowsKernel> dot_columns;      // For floats. b's rows are adjacent.
  ByDType<FewRowsKernel> add_scaled_rows;  // For floats. b's columns are adjacent.
  // out is i32, and a is i16 with zeros up to a multiple of kByteStep. b is i8, with adjacent rows,
  // or with adjacent columns whose number is such a multiple too.
  void (*dot_bytes)(const Product& product);
  IntegerKernels bytes;
  IntegerKernels nibbles;
};

}  // namespace foothill::cpu
