// The flat kernels of one instruction set. They know nothing of shapes or threads.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "backend/cpu/prefetch.h"
#include "base/dtype.h"
#include "math/distributions.h"
#include "math/norm.h"
#include "math/philox.h"

namespace foothill::cpu {

inline constexpr size_t kMaxMapInputs = 4;

// A matrix of elements. Strides count elements.
struct Block {
  std::byte* data;
  DType dtype;
  int64_t row_stride;
  int64_t column_stride;

  Block at(int64_t row, int64_t column) const {
    return {data + (row * row_stride + column * column_stride) * size_of(dtype), dtype, row_stride,
            column_stride};
  }
  Block transposed() const { return {data, dtype, column_stride, row_stride}; }
};

struct BlockShape {
  int64_t rows;
  int64_t columns;

  int64_t count() const { return rows * columns; }
  BlockShape transposed() const { return {columns, rows}; }
  friend bool operator==(const BlockShape&, const BlockShape&) = default;
};

// How a kernel had best go through its operands. The results are the same.
enum class Pass : uint8_t {
  kCached,
  kStreamed,    // They overflow the cache, and the output is apart. See streaming.h.
  kInterleaved  // They overflow the cache, and the output is an input.
};

using ConvertKernel = void (*)(void* out, const void* in, int64_t count);

// Between blocks of one element size, with any strides.
using CopyKernel = void (*)(const Block& out, const Block& in, BlockShape shape);

// Writes the words of `groups` groups from `first_group` on. Meanwhile it prefetches
// `prefetch_bytes` for each group from `prefetch` on, so that memory and arithmetic overlap.
using PhiloxKernel = void (*)(uint64_t* words, math::RandomKey key, int64_t first_group,
                              int64_t groups, const std::byte* prefetch, int64_t prefetch_bytes);

// Makes draws [first, first + count) of the words.
template <class Distribution>
using DrawKernel = void (*)(void* out, const uint64_t* words, int64_t first, int64_t count,
                            const Distribution& distribution);

// The blocks' columns are adjacent. Slices are either the rows or the columns.
struct SliceKernels {
  using Sum = void (*)(double* sums, const Block& in, BlockShape shape);  // Adds to `sums`.
  // Meanwhile it prefetches the input `ahead` elements further on.
  using Scale = void (*)(const Block& out, const Block& in, BlockShape shape, const double* factors,
                         int64_t ahead);

  std::array<Sum, math::kMaxNormOrder + 1> sum;
  Scale scale;
};

template <class T>
using ByDType = std::array<T, kElementTypeCount>;

// Elements are 1, 2, 4, 8 or 16 bytes wide.
inline constexpr size_t kSizeClassCount = 5;
constexpr size_t size_class(int64_t bytes) {
  return std::countr_zero(static_cast<uint64_t>(bytes));
}

// Each is defined in tables/, so that a change to one family recompiles no other.
struct MapKernels;
struct ReduceKernels;
struct NormalizeKernels;
struct MatmulKernels;
struct AttentionKernels;
struct WindowKernels;

struct Kernels {
  const char* target;

  const MapKernels* map;
  const ReduceKernels* reduce;
  const NormalizeKernels* normalize;
  const MatmulKernels* matmul;
  const AttentionKernels* attention;
  const WindowKernels* window;

  ByDType<ByDType<ConvertKernel>> convert;  // [from][to], where can_cast allows.
  std::array<CopyKernel, kSizeClassCount> copy;
  void (*copy_bytes)(void* out, const void* in, int64_t count);
  void (*stream_bytes)(void* out, const void* in, int64_t count);  // See streaming.h.
  void (*finish_streaming)();
  bool (*has_nan)(const float* values, int64_t count);

  PhiloxKernel philox;
  DrawKernel<math::UniformIntegers> draw_i32;  // For 32-bit draws of ranges within int32.
  DrawKernel<math::UniformIntegers> draw_i64;
  DrawKernel<math::UniformReals> draw_f32;
  DrawKernel<math::UniformReals> draw_f64;

  std::array<void (*)(double* sums, int64_t count, double max_norm), math::kMaxNormOrder + 1>
      sums_to_factors;
  ByDType<SliceKernels> row_slices;
  ByDType<SliceKernels> column_slices;
};

// The kernels that this CPU can run, best first.
std::span<const Kernels> supported_kernels();

// The best kernels, or the named ones. Throws if the CPU cannot run them.
const Kernels& choose_kernels(std::string_view target);

}  // namespace foothill::cpu
