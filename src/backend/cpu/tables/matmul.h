#pragma once

#include "backend/cpu/kernels.h"

namespace foothill::cpu {

// out [m, n] = a [m, k] @ b [k, n], plus the bias if that has data.
struct Product {
  Block out;
  Block a;
  Block b;
  int64_t m;
  int64_t n;
  int64_t k;
  // Of the sums' type, which is a float. One of its strides is 1, and the other 0. k is not 0.
  Block bias{};

  Product transposed() const {
    return {out.transposed(), b.transposed(), a.transposed(), n, m, k, bias.transposed()};
  }
  Product rows(int64_t begin, int64_t end) const {
    return {out.at(begin, 0), a.at(begin, 0), b, end - begin, n, k, bias.at(begin, 0)};
  }
  Product columns(int64_t begin, int64_t end) const {
    return {out.at(0, begin), a, b.at(0, begin), m, end - begin, k, bias.at(0, begin)};
  }
};

// A tile's sums stay in registers. It has this many rows, and a few vectors in each.
inline constexpr int64_t kTileRows = 6;

// The factor whose elements are broadcast, and so may lie anywhere. Offsets count elements.
struct LeftFactor {
  const std::byte* data;
  int64_t row_stride = 0;
  int64_t depth_stride = 0;
  int64_t tile_stride = kTileRows * row_stride;
  // For convolutions, these replace the strides: an element is at the sum of two offsets.
  const int64_t* rows = nullptr;
  const int64_t* depths = nullptr;
};

// The factor that is read by vectors, in panels of a tile's columns. Each of its rows is readable
// up to a whole vector.
struct RightFactor {
  const std::byte* data;
  int64_t pitch;
  int64_t panel_stride;
};

// Runs of memory that the caller will read next. A kernel prefetches them bit by bit, so that
// memory and arithmetic overlap.
struct Upcoming {
  const std::byte* data = nullptr;
  int64_t runs = 0;
  int64_t run_bytes = 0;
  int64_t pitch_bytes = 0;
};

// out = a @ b, plus the addend if that has data. Each sum starts at 0 and takes k in order,
// wherever it lies. out has adjacent columns. The addend has those or one column, and may be out
// itself.
struct TileProduct {
  Block out;
  Block addend;
  LeftFactor a;
  RightFactor b;
  int64_t m;
  int64_t n;
  int64_t k;
  std::array<Upcoming, 2> upcoming{};
};

// out [rows, count] = bias + weights [rows, taps] @ lines, where a tap's line starts at the source
// plus its offset. Lines are read, and rows written, up to a multiple of kLineStepBytes.
struct LineProduct {
  Block out;
  const std::byte* bias;
  Block weights;
  const std::byte* source;
  std::span<const int64_t> taps;
  BlockShape shape;
};

inline constexpr int64_t kLineStepBytes = 512;

// Where a matrix is packed: `width` columns for each panel, with zeros up to the pitch.
struct Panels {
  std::byte* data;
  int64_t width;
  int64_t pitch;  // A multiple of 8 or of the lanes.
  int64_t panel_stride;
};

// Those of one type of sums.
struct TileKernels {
  using Multiply = void (*)(const TileProduct& product);
  using Pack = void (*)(const Panels& out, const Block& in, BlockShape shape);

  int64_t lanes;
  int64_t columns;  // Of a tile.
  Multiply strided;
  ByDType<Pack> pack;  // From the types that are computed in this one.

  // These are for floats.
  Multiply indirect;
  // Each column has its own a, one element after that of the column before: a depthwise
  // convolution.
  Multiply columnwise;
  void (*lines)(const LineProduct& product);
};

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
  ByDType<TileKernels> tile;               // For f32, f64 and i64.
  ByDType<FewRowsKernel> dot_columns;      // For floats. b's rows are adjacent.
  ByDType<FewRowsKernel> add_scaled_rows;  // For floats. b's columns are adjacent.
  // out is i32, and a is i16 with zeros up to a multiple of kByteStep. b is i8, with adjacent rows,
  // or with adjacent columns whose number is such a multiple too.
  void (*dot_bytes)(const Product& product);
  IntegerKernels bytes;
  IntegerKernels nibbles;
};

}  // namespace foothill::cpu
