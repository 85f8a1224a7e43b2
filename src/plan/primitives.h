// What a back end can be asked to do. Every primitive writes one output, and some write side
// outputs too. Any operand may have any strides, and an output's dtype is its own to choose unless
// the primitive says otherwise.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "base/dtype.h"
#include "base/scalar.h"
#include "math/combine.h"
#include "math/distributions.h"
#include "math/norm.h"
#include "math/philox.h"

namespace foothill {

// How a step reads an input. It is kWhole unless the primitive has a function `access`.
enum class Access : uint8_t {
  kAligned,  // Every element, each before the output's element at the same coordinates is written.
  kWhole,    // Every element, at any time.
  kIndexed,  // Those that indices name: it may touch any element, or none.
};

struct AllAligned {
  static constexpr Access access(size_t /*input*/) { return Access::kAligned; }
};

struct FirstAligned {
  static constexpr Access access(size_t input) {
    return input == 0 ? Access::kAligned : Access::kWhole;
  }
};

// The index is read a second time to report a fault, so the output must not replace it.
struct FirstIndexed {
  static constexpr Access access(size_t input) {
    return input == 0 ? Access::kIndexed : Access::kWhole;
  }
};

// Listed in math/formula_list.h, which few files then have to include.
enum class Formula : uint16_t;

// output = formula(inputs..., parameters...), all of one shape. The inputs are cast to `dtype`, and
// the result from it. The parameters have the type that `dtype` is computed in.
struct Map {
  static constexpr const char* kName = "Map";
  static constexpr auto access = AllAligned::access;
  Formula formula;
  DType dtype;
  std::array<Scalar, 3> parameters{};
};

// Inputs: source. output = source, cast.
struct Copy {
  static constexpr const char* kName = "Copy";
  static constexpr auto access = AllAligned::access;
  // Writes in row-major order, for an output that overlaps itself.
  bool ordered = false;
};

// Inputs: source, of the output's shape and dtype. In each matrix, output[r, c] = source[r, c] if
// c - r is at least (`upper`) or at most `diagonal`, and else 0.
struct Triangle {
  static constexpr const char* kName = "Triangle";
  static constexpr auto access = AllAligned::access;
  bool upper;
  int64_t diagonal;
};

// No inputs. output[i] = start + i * step, in row-major order. Both are int64, or both double.
struct Iota {
  static constexpr const char* kName = "Iota";
  Scalar start;
  Scalar step;
};

// No inputs. The output, which has one dimension, gets these values.
struct Literal {
  static constexpr const char* kName = "Literal";
  std::shared_ptr<const std::vector<int64_t>> values;
};

// Inputs: source. Reduces each slice along `dim` to a factor, and scales the slice by it.
struct ScaleSlices {
  static constexpr const char* kName = "ScaleSlices";
  static constexpr auto access = AllAligned::access;
  size_t dim;
  math::NormLimit limit;
};

// Inputs: source, then the weight and the bias if there are any, all of the output's shape. A row
// is the last `row_rank` dimensions; each is reduced, and then mapped while it is in cache.
// Side outputs: the rows' mean and their reciprocal deviation, if they are wanted.
struct Normalize {
  static constexpr const char* kName = "Normalize";
  static constexpr auto access = FirstAligned::access;
  enum class Kind : uint8_t { kSoftmax, kLogSoftmax, kRootMeanSquare, kStandard };
  Kind kind;
  size_t row_rank = 1;
  double epsilon = 0;
  bool has_weight = false;
  bool has_bias = false;
  bool gives_mean = false;
  bool gives_rstd = false;
};

// Inputs: source, which is cast to `dtype`. Reduces its last `rank` dimensions; the output has the
// others. A position is a row-major one among the reduced elements.
struct Reduce {
  static constexpr const char* kName = "Reduce";
  enum class Kind : uint8_t {
    kSum,
    kMean,
    kNorm,
    kProduct,
    kMax,
    kMin,
    kPositionOfMax,
    kPositionOfMin
  };
  Kind kind;
  DType dtype;
  size_t rank;
  double order = 2;  // Of the norm.
};

// Inputs: source, which is cast to `dtype`. Running totals along the last dimension.
struct Scan {
  static constexpr const char* kName = "Scan";
  static constexpr auto access = AllAligned::access;
  math::Combine combine;
  DType dtype;
};

// Inputs: source. The output gets the positions that sort the last dimension, stably, with NaN as
// the largest value. Side output, if any: the sorted values. Shorter outputs get the first results.
struct Sort {
  static constexpr const char* kName = "Sort";
  bool descending;
};

// Inputs: source, index. output[i] = the element of source at row-major position index[i].
struct Gather {
  static constexpr const char* kName = "Gather";
  static constexpr auto access = FirstIndexed::access;
};

// Inputs: source, index. Each index names a slice along `dim`, and index's dimensions take that
// one's place in the output, of source's dtype. If all ranks are equal, each names an element.
struct GatherSlices {
  static constexpr const char* kName = "GatherSlices";
  static constexpr auto access = FirstIndexed::access;
  size_t dim;
};

// Inputs: mask, and perhaps a source of its shape. Where the mask is not zero, in row-major order,
// the output gets the source's next element, or without one a row of the coordinates. The rest of
// the output stays, and what does not fit is dropped. Rank 1 takes coordinates column by column.
struct Compress {
  static constexpr const char* kName = "Compress";
  static constexpr bool kKeepsPartOfOutput = true;
  std::shared_ptr<std::atomic<int64_t>> count;  // Gets the number that were stored.
};

// Inputs: base, index, updates (of index's shape, and of output's type or the one that it is
// computed in). output = base, and then each update is combined, in row-major order, with the
// element at its own coordinates, but for its index along `dim`.
struct Scatter {
  static constexpr const char* kName = "Scatter";
  static constexpr auto access = FirstAligned::access;
  size_t dim;
  math::Combine combine;
};

// Inputs: base, index, updates. output = base, and then each tuple along index's last dimension
// names a slice of it, which is replaced, in row-major order.
struct ScatterSlices {
  static constexpr const char* kName = "ScatterSlices";
  static constexpr auto access = FirstAligned::access;
  // The caller's index lacks the last dimension, which is 1, so reports leave it out.
  bool single_indices = false;
};

// Inputs: none; or a seed, which replaces the key's, and an offset, which is added to the key's.
struct Random {
  static constexpr const char* kName = "Random";
  math::RandomKey key;
  std::variant<math::UniformIntegers, math::UniformReals> distribution;
};

// Inputs: a [..., M, K] and b [..., K, N], with the output's batch shape, which are cast to
// `dtype`. output = a @ b.
struct Matmul {
  static constexpr const char* kName = "Matmul";
  DType dtype;
};

// Inputs: x [M, K], weight, scale [ceil(K / group), N], and perhaps an offset of scale's shape.
// output = x @ ((weight + offset) * scale). The weight is int8 [K, N], or bytes that each hold two
// signed 4-bit neighbours, the first in the low half: [K / 2, N] or [K, N / 2].
struct QuantizedMatmul {
  static constexpr const char* kName = "QuantizedMatmul";
  enum class Packing : uint8_t { kBytes, kNibblesAlongK, kNibblesAlongN };
  Packing packing;
  int64_t group;
};

// Inputs: b [..., M, N] and a [..., M, M], of which one triangle counts. a @ output = b.
struct SolveTriangular {
  static constexpr const char* kName = "SolveTriangular";
  bool upper;
  bool unit_diagonal;
};

// How a window moves along depth, height and width. The shapes imply the padding at the far end.
struct Window {
  using Numbers = std::array<int32_t, 3>;
  Numbers stride{1, 1, 1};
  Numbers padding{};
  Numbers dilation{1, 1, 1};
};

// Inputs: source [N, C, D, H, W], weight (as PyTorch lays it out), and perhaps a bias [channels].
struct Convolution {
  static constexpr const char* kName = "Convolution";
  Window window;
  int64_t groups;
  bool transposed;
};

// Inputs: a plain convolution's source and the gradient of its output. output = that of its weight.
struct WeightGradient {
  static constexpr const char* kName = "WeightGradient";
  Window window;
  int64_t groups;
};

// Inputs: source [N, C, D, H, W]. Reduces each window. Side output, if there is one: the row-major
// position of each maximum among D, H and W.
struct Pool {
  static constexpr const char* kName = "Pool";
  enum class Kind : uint8_t { kMax, kMean, kMeanWithPadding };
  Kind kind;
  Window::Numbers size;
  Window window;
  int64_t divisor = 0;  // Replaces a mean's count, unless it is 0.
};

// Inputs: source, of floats. Along `dim`, each element of the output is a weighted sum of a few of
// the source's. Interpolation, adaptive pooling, padding and their gradients are such maps.
struct Resample {
  static constexpr const char* kName = "Resample";
  struct Tap {
    int64_t position;
    double weight;
  };
  struct Taps {
    std::vector<int64_t> starts;  // Element i has the taps [starts[i], starts[i + 1]).
    std::vector<Tap> taps;
  };
  size_t dim;
  std::shared_ptr<const Taps> taps;
};

// Inputs: source [N, C, H, W], grid [N, Y, X, 2]. output [N, C, Y, X] = source at the grid's
// points.
struct GridSample {
  static constexpr const char* kName = "GridSample";
  enum class Interpolation : uint8_t { kBilinear, kNearest, kBicubic };
  enum class Padding : uint8_t { kZeros, kBorder, kReflection };
  Interpolation interpolation;
  Padding padding;
  bool aligns_corners;
};

// Inputs: query [B, N, S, D], key [B, H, T, D], value [B, H, T, E], and perhaps a bias
// [B, N, S, T]. output = softmax(scale * query @ key' + bias) @ value, where head n reads key and
// value n / (N / H). A row all of -inf bias gives 0. Side outputs, if any: rows' peaks and sums.
struct Attention {
  static constexpr const char* kName = "Attention";
  double scale;
};

// Inputs: x, cos, sin, all of one shape. output = x * cos + turned(x) * sin, where each pair (a, b)
// in the last dimension turns to (-b, a). Its members are neighbours, or half the dimension apart.
struct Rotate {
  static constexpr const char* kName = "Rotate";
  static constexpr auto access = FirstAligned::access;
  bool interleaved;
};

using Primitive = std::variant<Map, Copy, Triangle, Iota, Literal, ScaleSlices, Normalize, Reduce,
                               Scan, Sort, Gather, GatherSlices, Compress, Scatter, ScatterSlices,
                               Random, Matmul, QuantizedMatmul, SolveTriangular, Convolution,
                               WeightGradient, Pool, Resample, GridSample, Attention, Rotate>;

const char* name(const Primitive& primitive);

}  // namespace foothill
