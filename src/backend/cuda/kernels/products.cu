// The products that cuBLAS cannot do: of integers, and of groups whose sizes only the GPU knows.
// They also stand in for cuBLAS where it is missing.
#include <cstdlib>

#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/locator.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/tile_product.cuh"
#include "backend/cuda/nests.h"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

// The matrices of an operand's last two dimensions. A factor's rows are its side of the tile.
struct Matrices {
  Matrices(const Operand& operand, bool turned)
      : elements(operand),
        row_step(operand.stride(operand.rank() - (turned ? 1 : 2))),
        column_step(operand.stride(operand.rank() - (turned ? 2 : 1))),
        runs_along_rows(std::abs(column_step) <= std::abs(row_step)) {}

  Elements elements;
  int64_t row_step;
  int64_t column_step;
  bool runs_along_rows;
};

template <class T>
struct Factor {
  const Matrices& matrices;
  int64_t start;
  int sides;
  int64_t depths;
  PanelShare share;

  __device__ Factor(const Matrices& all, int64_t first, int side_count, int64_t depth)
      : matrices(all), start(first), sides(side_count), depths(depth), share(all.runs_along_rows) {}

  __device__ Quad<T> read(int64_t depth) const {
    if (share.side >= sides || depth >= depths) return {};
    const bool along = matrices.runs_along_rows;
    return matrices.elements.template read<T>(
        start + share.side * matrices.row_step + depth * matrices.column_step,
        along ? matrices.column_step : matrices.row_step,
        Tensor<2>::quad_size(along ? depths - depth : sides - share.side));
  }
};

// A tile's rows, and where its matrices begin.
struct Band {
  std::array<int64_t, 3> starts;  // Of out, a and b.
  int64_t first_row;
  int64_t end_row;
  int64_t depth;
};

// Which product a row of tiles belongs to.
struct Bands {
  enum class Kind : uint8_t { kBatch, kGroupsOfRows, kGroupsOfDepth };

  Kind kind;
  int64_t m;
  int64_t k;
  Unraveller<2> unravel;  // Into a matrix, and a band of it.
  Locator<3> matrices;
  Tensor<1> ends;

  // Bad ends are reported apart. Here they only have to stay inside.
  __device__ int64_t begin_of(int64_t group, int64_t limit) const {
    return group == 0 ? 0 : std::clamp<int64_t>(ends.read<int64_t>({group - 1}), 0, limit);
  }

  __device__ Band of(int64_t number, const Matrices& a, const Matrices& b) const {
    if (kind == Kind::kGroupsOfRows) return of_rows(number);
    const auto [matrix, band] = unravel(number);
    Band found{matrices.offsets(matrix), band * kTileSide, m, k};
    if (kind == Kind::kGroupsOfDepth) {
      const int64_t begin = begin_of(matrix, k);
      found.starts[1] += begin * a.column_step;
      found.starts[2] += begin * b.column_step;
      found.depth = begin_of(matrix + 1, k) - begin;
    }
    return found;
  }

  // Each group may need one band more than its share, so no sum over the groups is needed. The rows
  // after the last group are one more, without depth.
  __device__ Band of_rows(int64_t number) const {
    const int64_t groups = ends.shape[0];
    const auto first_band = [&](int64_t group) { return begin_of(group, m) / kTileSide + group; };
    const int64_t group =
        first_where(groups, [&](int64_t each) { return first_band(each + 1) > number; });
    const int64_t row =
        begin_of(group, m) + std::max<int64_t>(number - first_band(group), 0) * kTileSide;
    if (group == groups) return {{}, row, m, 0};
    return {matrices.offsets(group), row, begin_of(group + 1, m), k};
  }
};

struct Products {
  static constexpr int kMaxThreads = kUsualThreads;

  Matrices out;
  Matrices a;
  Matrices b;
  Tensor<1> bias;
  int64_t n;
  Bands bands;
  Unraveller<2> tiles;
};

template <class T>
struct MultiplyTiles : Products {
  __device__ void operator()(int64_t block) const {
    const auto [number, tile] = tiles(block);
    const Band band = bands.of(number, a, b);
    if (band.first_row >= band.end_row) return;
    const int64_t first_column = tile * kTileSide;
    const TileShape shape{TileShape::side(band.end_row - band.first_row),
                          TileShape::side(n - first_column)};
    Patch<T> sums{};
    multiply_tile(
        sums, shape, band.depth,
        Factor<T>{a, band.starts[1] + band.first_row * a.row_step, shape.rows, band.depth},
        Factor<T>{b, band.starts[2] + first_column * b.row_step, shape.columns, band.depth});

    const int64_t column = first_column + patch_column();
    if (column >= n) return;
    const Quad<T> shifts = bias ? bias.read_quad<T>({column}) : Quad<T>{};
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      if (patch_row() + i >= shape.rows) continue;
      FOOTHILL_UNROLL
      for (int j = 0; j < kQuad; ++j) {
        sums[i][j] = math::combine<math::Combine::kAdd>(sums[i][j], shifts[j]);
      }
      const int64_t row = band.first_row + patch_row() + i;
      out.elements.write(band.starts[0] + row * out.row_step + column * out.column_step,
                         out.column_step, Tensor<2>::quad_size(n - column), sums[i]);
    }
  }
};

struct CheckEnds {
  Bands bands;
  int64_t limit;
  FaultSink faults;

  __device__ void operator()(int64_t group) const {
    const int64_t begin = bands.begin_of(group, limit);
    const auto end = bands.ends.read<int64_t>({group});
    if (end < begin || end > limit) report(faults, group * (limit + 1) + begin, end);
  }
};

void multiply(const Machine& machine, DType dtype, const Operand& out, const Operand& a,
              const Operand& b, const Operand& bias, const Bands& bands, int64_t band_count) {
  const int64_t n = out.shape().back();
  const Products products{{out, false},
                          {a, false},
                          {b, true},
                          Tensor<1>(bias),
                          n,
                          bands,
                          Unraveller<2>({band_count, ceil_div(n, kTileSide)})};
  const auto launch_as = [&]<class T>(std::type_identity<T>) {
    launch(machine, {products.tiles.count(), kUsualThreads, kTileProductBytes<T>},
           MultiplyTiles<T>{products});
  };
  if (kComplexTypes.contains(dtype)) return launch_as(std::type_identity<Complex<double>>());
  if (kFloats.contains(dtype)) return visit_computed(dtype, launch_as);
  if (size_of(dtype) <= 4) return launch_as(std::type_identity<int32_t>());
  launch_as(std::type_identity<int64_t>());
}

}  // namespace

void multiply_in_tiles(const Machine& machine, const Matmul& matmul, Operands operands) {
  const Operand& out = operands[Matmul::kOut];
  const CastSource cast_a(machine, operands[Matmul::kA], matmul.dtype);
  const CastSource cast_b(machine, operands[Matmul::kB], matmul.dtype);
  const Operand& a = cast_a.operand();
  const Operand& b = cast_b.operand();
  const size_t batch_rank = out.rank() - 2;
  const Axes batch = nest_over(out.shape(), 0, batch_rank, Order::kRowMajor,
                               {*out.strides(), *a.strides(), *b.strides()});
  const int64_t m = out.shape()[batch_rank];
  const Unraveller<2> unravel({iteration_count(batch), ceil_div(m, kTileSide)});
  multiply(machine, matmul.dtype, out, a, b, operands[Matmul::kBias],
           {Bands::Kind::kBatch, m, a.shape().back(), unravel, Locator<3>(batch), {}},
           unravel.count());
}

void run(const Machine& machine, const GroupedMatmul& matmul, Operands operands) {
  const Operand& out = operands[GroupedMatmul::kOut];
  if (out.count() == 0) return;
  const CastSource cast_a(machine, operands[GroupedMatmul::kA], matmul.dtype);
  const CastSource cast_b(machine, operands[GroupedMatmul::kB], matmul.dtype);
  const Operand& a = cast_a.operand();
  const Operand& b = cast_b.operand();
  const Tensor<1> ends(operands[GroupedMatmul::kEnds]);
  const int64_t groups = ends.shape[0];
  const int64_t m = a.shape()[0];
  const int64_t k = a.shape()[1];
  const bool cuts_rows = out.rank() == 2;
  Axes members;
  members.push_back({groups, {cuts_rows ? 0 : out.stride(0), 0, cuts_rows ? b.stride(0) : 0}});
  const Bands bands{cuts_rows ? Bands::Kind::kGroupsOfRows : Bands::Kind::kGroupsOfDepth,
                    m,
                    k,
                    Unraveller<2>({groups, ceil_div(m, kTileSide)}),
                    Locator<3>(members),
                    ends};
  for_each_item(machine, groups, CheckEnds{bands, cuts_rows ? m : k, machine.faults});
  multiply(machine, matmul.dtype, out, a, b, {}, bands,
           cuts_rows ? m / kTileSide + groups + 1 : bands.unravel.count());
}

}  // namespace foothill::cuda
