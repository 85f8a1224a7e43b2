// A few rows meet the weights as those are read. For more, the weights become floats first, a slab
// of columns at a time.
#include <cstdlib>

#include "backend/cuda/kernels/fold.cuh"
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

using Packing = QuantizedMatmul::Packing;

constexpr int kFewRows = 8;

struct Weights {
  Packing packing;
  int64_t depth;
  math::Divider<> by_group;
  bool groups_hold_quads;
  Tensor<2> bytes;
  Tensor<2> scales;
  Tensor<2> offsets;

  // Rows k to k + 3 of column n, with zeros after the last.
  __device__ Quad<float> read(int64_t k, int64_t n) const {
    const bool along_k = packing == Packing::kNibblesAlongK;
    const int size = Tensor<2>::quad_size(depth - k);
    const int64_t at =
        bytes.offset({along_k ? k / 2 : k, packing == Packing::kNibblesAlongN ? n / 2 : n});
    const Quad<int32_t> stored =
        bytes.elements.read<int32_t>(at, bytes.strides[0], along_k ? (size + 1) / 2 : size);
    Quad<float> quad{};
    float scale = 0;
    float offset = 0;
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      if (i >= size) continue;
      if (i == 0 || !groups_hold_quads) {
        const int64_t group = by_group.divide(k + i);
        scale = scales.read<float>({group, n});
        if (offsets) offset = offsets.read<float>({group, n});
      }
      int32_t number = along_k ? stored[i / 2] : stored[i];
      if (packing != Packing::kBytes) {
        const bool is_high = ((along_k ? i : n) & 1) != 0;
        number = is_high ? number >> 4 : ((number & 15) ^ 8) - 8;
      }
      quad[i] = (static_cast<float>(number) + offset) * scale;
    }
    return quad;
  }
};

struct FewRows {
  static constexpr int kEnoughBlocks = 2;

  using State = std::array<float, kFewRows>;

  Weights weights;
  Tensor<2> x;
  Tensor<2> out;

  __device__ State start() const { return {}; }
  __device__ int64_t row(int64_t column) const { return column; }

  __device__ State join(State a, const State& b) const {
    FOOTHILL_UNROLL
    for (int m = 0; m < kFewRows; ++m) a[m] += b[m];
    return a;
  }

  __device__ void add(State& sums, int64_t column, int64_t quad) const {
    const Quad<float> w = weights.read(quad * kQuad, column);
    FOOTHILL_UNROLL
    for (int m = 0; m < kFewRows; ++m) {
      if (m >= x.shape[0]) continue;
      const Quad<float> own = x.read_quad<float>({m, quad * kQuad});
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) sums[m] = std::fma(own[i], w[i], sums[m]);
    }
  }

  __device__ void finish(int64_t column, const State& sums) const {
    FOOTHILL_UNROLL
    for (int m = 0; m < kFewRows; ++m) {
      if (m < x.shape[0]) out.write({m, column}, sums[m]);
    }
  }
};

struct Dequantize {
  Weights weights;
  Tensor<2> slab;  // [columns, K]
  int64_t first_column;
  bool runs_along_k;

  __device__ void operator()(const Coordinates<2>& at) const {
    const int64_t column = runs_along_k ? at[0] : at[1];
    const int64_t k = (runs_along_k ? at[1] : at[0]) * kQuad;
    slab.write_quad({column, k}, weights.read(k, first_column + column));
  }
};

}  // namespace

void run(const Machine& machine, const QuantizedMatmul& matmul, Operands operands) {
  using enum QuantizedMatmul::Role;
  const Operand& out = operands[kOut];
  if (out.count() == 0) return;
  const int64_t n = out.shape()[1];
  const int64_t k = operands[kX].shape()[1];
  if (k == 0) return fill_operand(machine, out, 0);
  const Operand& stored = operands[kWeight];
  const Weights weights{matmul.packing,
                        k,
                        math::Divider<>(matmul.group),
                        matmul.group % kQuad == 0,
                        Tensor<2>({stored.data, DType::kI8, stored.layout}),
                        Tensor<2>(operands[kScale]),
                        Tensor<2>(operands[kOffset])};
  const bool runs_along_k = std::abs(stored.stride(0)) <= std::abs(stored.stride(1));
  const int64_t quads = ceil_div(k, kQuad);
  if (out.shape()[0] <= kFewRows) {
    return fold(machine, FewRows{weights, Tensor<2>(operands[kX]), Tensor<2>(out)},
                {n, quads, !runs_along_k});
  }

  const int64_t most = std::clamp<int64_t>(machine.gpu.chunk_bytes() / (4 * k), 1, n);
  const Temporary memory(machine, {most, k}, DType::kF32);
  for (int64_t first = 0; first < n; first += most) {
    const int64_t columns = std::min(most, n - first);
    const Layout slab{{k, columns}, runs_along_k ? Dims{1, k} : Dims{columns, 1}};
    const Layout turned{{columns, k}, {slab.strides[1], slab.strides[0]}};
    for_each_in<2>(machine, {runs_along_k ? columns : quads, runs_along_k ? quads : columns},
                   Dequantize{weights, Tensor<2>(memory.seen_as(turned)), first, runs_along_k});
    const Layout part{{out.shape()[0], columns}, *out.strides()};
    run(machine, Matmul{DType::kF32},
        std::array{Operand{out.at(first * out.stride(1)), out.dtype, &part}, operands[kX],
                   memory.seen_as(slab), Operand()});
  }
}

}  // namespace foothill::cuda
