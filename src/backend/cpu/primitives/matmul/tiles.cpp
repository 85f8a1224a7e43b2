#include "backend/cpu/primitives/matmul/tiles.h"

#include <cstring>

#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// A tile's rows of a stay in the first-level cache.
constexpr int64_t kDepthBytes = 2304;
constexpr int64_t kBlockBytes = 192 * kKiB;
constexpr int64_t kMostPanels = 32;

DType real_type(DType dtype) {
  return dtype == DType::kC64 ? DType::kF32 : dtype == DType::kC128 ? DType::kF64 : dtype;
}

// The second half of each row becomes the first times i.
template <class T>
void add_turned_halves(std::byte* panel, int64_t rows, int64_t width) {
  auto* numbers = reinterpret_cast<Complex<T>*>(panel);
  for (; rows > 0; --rows, numbers += 2 * width) {
    for (int64_t i = 0; i < width; ++i) numbers[width + i] = {-numbers[i].imag, numbers[i].real};
  }
}

}  // namespace

Tiles::Tiles(const Kernels& all, DType type)
    : dtype(type),
      size(size_of(type)),
      parts(real_type(type) == type ? 1 : 2),
      kernels(all.matmul->tile[ordinal(real_type(type))]),
      columns(kernels.columns / parts),
      all_(all) {}

int64_t Tiles::depth_for(int64_t k) const {
  return std::min(k, piece_size(k, floor_div(kDepthBytes, size), 16));
}

int64_t Tiles::most_columns(int64_t depth) const {
  return std::clamp<int64_t>(floor_div(kBlockBytes, depth * parts * size * columns), 1,
                             kMostPanels) *
         columns;
}

// An odd number of cache lines between panels spreads their rows over the sets.
Panels Tiles::panels_for(BlockShape shape) const {
  const int64_t width = std::min(columns, round_up(shape.columns, kernels.lanes));
  return {nullptr, width, width * parts, padded_pitch(shape.rows * width * parts, dtype)};
}

int64_t Tiles::bytes_of(const Panels& panels, int64_t count) const {
  return ceil_div(count, panels.width) * panels.panel_stride * size;
}

Panels Tiles::from_row(Panels panels, int64_t row) const {
  panels.data += row * panels.pitch * size;
  return panels;
}

void Tiles::pack(const Panels& out, const Block& in, BlockShape shape) const {
  if (const auto kernel = kernels.pack[ordinal(in.dtype)]; kernel != nullptr && parts == 1) {
    return kernel(out, in, shape);
  }
  std::byte* panel = out.data;
  for (int64_t column = 0; column < shape.columns; column += out.width) {
    const int64_t count = std::min(out.width, shape.columns - column);
    if (count < out.width) std::memset(panel, 0, shape.rows * out.pitch * size);
    copy_block(all_, {panel, dtype, out.pitch, 1}, in.at(0, column), {shape.rows, count});
    if (dtype == DType::kC64) add_turned_halves<float>(panel, shape.rows, out.width);
    if (dtype == DType::kC128) add_turned_halves<double>(panel, shape.rows, out.width);
    panel += out.panel_stride * size;
  }
}

RightFactor Tiles::factor(const Panels& panels, int64_t row, int64_t column) const {
  return {from_row(panels, row).data + bytes_of(panels, column), panels.pitch,
          panels.panel_stride * parts};
}

void Tiles::multiply(const TileProduct& product) const {
  if (parts == 1) return kernels.strided(product);
  TileProduct real = product;
  for (int64_t* each : {&real.out.row_stride, &real.addend.row_stride, &real.a.row_stride,
                        &real.a.tile_stride, &real.n, &real.k}) {
    *each *= 2;
  }
  kernels.strided(real);
}

}  // namespace foothill::cpu
