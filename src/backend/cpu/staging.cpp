#include "backend/cpu/staging.h"

#include "backend/cpu/memory.h"
#include "base/arithmetic.h"

namespace foothill::cpu {
namespace {

// Shorter rows are packed before they are converted, since a call for each would cost more.
constexpr int64_t kShortestConvertedRow = 16;

bool is_convertible(const Block& block, BlockShape shape) {
  return is_flat(block, shape) ||
         (block.column_stride == 1 && shape.columns >= kShortestConvertedRow);
}

void convert_rows(const Kernels& kernels, const Block& out, const Block& in, BlockShape shape) {
  const ConvertKernel convert = kernels.convert[ordinal(in.dtype)][ordinal(out.dtype)];
  if (is_flat(out, shape) && is_flat(in, shape)) shape = {1, shape.count()};
  for (int64_t row = 0; row < shape.rows; ++row) {
    convert(out.at(row, 0).data, in.at(row, 0).data, shape.columns);
  }
}

}  // namespace

void copy_block(const Kernels& kernels, const Block& out, const Block& in, BlockShape shape) {
  if (out.dtype == in.dtype) return kernels.copy[size_class(size_of(out.dtype))](out, in, shape);
  const bool packs = !is_convertible(in, shape);
  const bool unpacks = !is_convertible(out, shape);
  if (!packs && !unpacks) return convert_rows(kernels, out, in, shape);

  const int64_t packed_bytes = packs ? round_up(shape.count() * size_of(in.dtype), kCacheLine) : 0;
  const Scratch spare(packed_bytes + (unpacks ? shape.count() * size_of(out.dtype) : 0));
  const Block source = packs ? Block{spare.data(), in.dtype, shape.columns, 1} : in;
  const Block target =
      unpacks ? Block{spare.data() + packed_bytes, out.dtype, shape.columns, 1} : out;
  if (packs) copy_block(kernels, source, in, shape);
  convert_rows(kernels, target, source, shape);
  if (unpacks) copy_block(kernels, out, target, shape);
}

int64_t padded_pitch(int64_t columns, DType dtype) {
  // An odd number of cache lines visits every set.
  const int64_t lines = ceil_div(columns * size_of(dtype), kCacheLine) | 1;
  return lines * kCacheLine / size_of(dtype);
}

}  // namespace foothill::cpu
