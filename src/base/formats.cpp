#include "base/formats.h"

#include <algorithm>
#include <array>
#include <bit>

#include "acl/acl_base.h"
#include "base/arithmetic.h"
#include "base/error.h"

namespace foothill {
namespace {

// The side of the cube unit's matrices.
constexpr int64_t kFractal = 16;
constexpr int64_t kLargestBlock = 64;

bool is_fractal_nz(int format) {
  return format == ACL_FORMAT_FRACTAL_NZ ||
         (format >= ACL_FORMAT_FRACTAL_NZ_C0_16 && format <= ACL_FORMAT_FRACTAL_NZ_C0_8);
}

int64_t usual_block(int format, DType dtype) {
  switch (format) {
    case ACL_FORMAT_FRACTAL_NZ: return size_of(dtype) == 1 ? 32 : kFractal;
    case ACL_FORMAT_FRACTAL_NZ_C0_32: return 32;
    case ACL_FORMAT_FRACTAL_NZ_C0_2: return 2;
    case ACL_FORMAT_FRACTAL_NZ_C0_4:
    case ACL_FORMAT_NC1HWC0_C04: return 4;
    case ACL_FORMAT_FRACTAL_NZ_C0_8: return 8;
    default: return kFractal;
  }
}

// [..., M, N] is stored as [..., N1, M1, 16, N0]. A vector is one column.
Blocking matrices_in_blocks(Dims shape, int64_t block) {
  while (shape.size() < 2) shape.push_back(1);
  const int64_t columns = shape.extract(shape.size() - 1);
  const int64_t rows = shape.extract(shape.size() - 1);
  const int64_t batch = element_count(shape);
  for (const int64_t size : {ceil_div(columns, block), ceil_div(rows, kFractal), kFractal, block}) {
    shape.push_back(size);
  }
  return {{batch, rows, columns},
          {batch, round_up(rows, kFractal), round_up(columns, block)},
          2,
          block,
          {0, 2, 1, 3},
          shape};
}

// Images [N, C, D, H, W] are stored as [N, D, C1, H, W, C0], and a convolution's weights as
// [D * C1 * H * W, N1, 16, C0].
Blocking channels_in_blocks(const Dims& shape, int64_t block, bool is_weight, bool has_depth) {
  const auto [n, c, d, h, w] = std::array{shape[0], shape[1], shape[2], shape[3], shape[4]};
  const int64_t blocks = ceil_div(c, block);
  Blocking blocking{{n, c, d, h * w}, {n, blocks * block, d, h * w}, 1, block,
                    {0, 3, 1, 4, 2},  {n, d, blocks, h, w, block}};
  if (!has_depth) blocking.storage_shape.extract(1);
  if (!is_weight) return blocking;
  blocking.padded[0] = round_up(n, kFractal);
  blocking.order = {3, 1, 4, 0, 2};
  blocking.storage_shape = {d * blocks * h * w, ceil_div(n, kFractal), kFractal, block};
  return blocking;
}

}  // namespace

bool is_private_format(int format) {
  return is_fractal_nz(format) || format == ACL_FORMAT_NC1HWC0 ||
         format == ACL_FORMAT_NC1HWC0_C04 || format == ACL_FORMAT_FRACTAL_Z ||
         format == ACL_FORMAT_NDC1HWC0 || format == ACL_FRACTAL_Z_3D;
}

Blocking blocking_of(const char* name, int format, const Dims& shape, DType dtype, int64_t block,
                     int status) {
  if (block > kLargestBlock || !std::has_single_bit(static_cast<uint64_t>(block)) || block < 0)
    block = usual_block(format, dtype);
  // Padding can multiply the number of elements by a thousand.
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(std::max<int64_t>(size, 1));
  if (count > 0x1p40) {
    fail(status, "{} has shape {} and format {}, which holds at most 2^40 elements", name,
         to_string(shape), format);
  }
  if (is_fractal_nz(format)) return matrices_in_blocks(shape, block);
  const bool has_depth = format == ACL_FORMAT_NDC1HWC0 || format == ACL_FRACTAL_Z_3D;
  if (has_depth ? shape.size() != 5 : shape.size() > 4) {
    fail(status, "{} has shape {} and format {}, which takes {} dimensions", name, to_string(shape),
         format, has_depth ? "5" : "at most 4");
  }
  Dims whole = shape;
  if (!has_depth) {
    // Fewer than four dimensions start with the channels.
    const size_t first = shape.size() == 4 ? 0 : 1;
    Dims image(4, 1);
    std::ranges::copy(shape, image.begin() + first);
    whole = {image[0], image[1], 1, image[2], image[3]};
  }
  return channels_in_blocks(
      whole, block, format == ACL_FORMAT_FRACTAL_Z || format == ACL_FRACTAL_Z_3D, has_depth);
}

}  // namespace foothill
