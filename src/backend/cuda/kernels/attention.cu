// A block takes a tile of rows through the keys, with a softmax that it corrects as it goes
// (Milakov and Gimelshein, 2018). Where tiles are few, as in decoding, the keys are cut into spans
// too.
#include "backend/cuda/kernels/faults.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/scores.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace attention {
namespace {

constexpr float kLowest = std::numeric_limits<float>::lowest();

struct Forward {
  static constexpr int kMaxThreads = kUsualThreads;

  Scores scores;
  Tiling tiling;
  Tensor<4> out;
  Tensor<4> row_max;
  Tensor<4> row_sum;
  Tensor<1> sinks;
  // [tiles and key heads, rows, spans, the totals and then the maximum and the sum]
  Tensor<4> states;

  // Stores the row's statistics, and gives what its totals are to be multiplied by.
  __device__ float finish(const Line& line, float maximum, float sum, bool stores) const {
    float fade = 1;
    if (sinks) {
      const auto sink = sinks.read<float>({line.head});
      const float higher = maximum < sink ? sink : maximum;
      fade = std::exp(maximum - higher);
      sum = sum * fade + std::exp(sink - higher);
      maximum = higher;
    }
    if (stores && row_max) {
      row_max.write(line.at(0), maximum);
      row_sum.write(line.at(0), sum);
    }
    return sum == 0 ? 0 : fade / sum;
  }
};

__device__ Quad<float> times(Quad<float> quad, float factor) {
  FOOTHILL_UNROLL
  for (float& each : quad) each *= factor;
  return quad;
}

struct Attend : Forward {
  static constexpr int kEnoughBlocks = 2;

  Unraveller<4> blocks;  // Into a tile, a key head, some features and a span.
  int64_t span_keys;

  struct Rows {
    Quad<float> maxima{kLowest, kLowest, kLowest, kLowest};
    Quad<float> sums{};  // Of this thread's columns.
    Totals totals{};
  };

  __device__ void operator()(int64_t block) const {
    const auto [number, key_head, chunk, span] = blocks(block);
    const Tile tile = tiling.tile(number, key_head);
    const int count = TileShape::side(scores.rows_of(tile) - tile.first);
    const Interval seen = scores.keys_of(tile, tile.first, count);
    const int64_t end = std::min(seen.end, (span + 1) * span_keys);
    Rows rows;
    for (int64_t first = std::max(seen.begin, span * span_keys); first < end; first += kTileSide) {
      const TileShape shape{count, TileShape::side(end - first)};
      weigh(rows, tile, {first, first + shape.columns}, shape);
      add_weighted<true>(rows.totals, count, scores.value, chunk * kBlockFeatures, shape.columns,
                         [&](int line) { return scores.key_line(tile, first + line, end); });
    }
    rows.sums = across_tile(rows.sums, [](float a, float b) { return a + b; });
    store(rows, tile, number * scores.key.shape[1] + key_head, span,
          chunk * kBlockFeatures + patch_column());
  }

  __device__ void weigh(Rows& rows, const Tile& tile, Interval keys, TileShape shape) const {
    uint32_t hidden = 0;
    Patch<float> patch = scores.score(tile, tile.first, keys, shape, hidden);
    // A NaN is passed over here, and shows in the sum.
    const auto larger = [](float a, float b) { return b > a ? b : a; };
    Quad<float> maxima = rows.maxima;
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      FOOTHILL_UNROLL
      for (const float score : patch[i]) maxima[i] = larger(maxima[i], score);
    }
    maxima = across_tile(maxima, larger);
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      const float fade = std::exp(rows.maxima[i] - maxima[i]);
      rows.sums[i] *= fade;
      FOOTHILL_UNROLL
      for (Patch<float>& totals : rows.totals) totals[i] = times(totals[i], fade);
      FOOTHILL_UNROLL
      for (int j = 0; j < kQuad; ++j) {
        float weight = -0.0F;
        if ((hidden >> (i * kQuad + j) & 1U) == 0) {
          weight = std::exp(patch[i][j] - maxima[i]);
          rows.sums[i] += weight;
          if (scores.dropout) {
            weight *=
                scores.kept(tile, tile.first + patch_row() + i, keys.begin + patch_column() + j);
          }
        }
        shared_weights()[(patch_column() + j) * kPanelPitch + patch_row() + i] = weight;
      }
    }
    rows.maxima = maxima;
  }

  __device__ void store(const Rows& rows, const Tile& tile, int64_t group, int64_t span,
                        int64_t feature) const {
    const int64_t features = out.shape[3];
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      const int row = patch_row() + i;
      const Line line = scores.query_line(tile, tile.first + row);
      if (!line.exists) continue;
      if (states && feature == 0) {
        states.write({group, row, span, states.shape[3] - 2}, rows.maxima[i]);
        states.write({group, row, span, states.shape[3] - 1}, rows.sums[i]);
      }
      const float factor = states ? 1 : finish(line, rows.maxima[i], rows.sums[i], feature == 0);
      FOOTHILL_UNROLL
      for (int part = 0; part < kFeatureTiles; ++part) {
        const int64_t first = feature + part * kTileSide;
        if (first >= features) continue;
        (states ? states : out)
            .write_quad(states ? Coordinates<4>{group, row, span, first} : line.at(first),
                        times(rows.totals[part][i], factor));
      }
    }
  }
};

struct JoinSpans : Forward {
  static constexpr int kEnoughBlocks = 2;

  __device__ void operator()(const Coordinates<4>& at) const {
    const auto [number, key_head, row, quad] = at;
    const Tile tile = tiling.tile(number, key_head);
    const Line line = scores.query_line(tile, tile.first + row);
    if (!line.exists) return;
    const int64_t group = number * scores.key.shape[1] + key_head;
    const int64_t last = states.shape[3] - 1;
    float maximum = kLowest;
    for (int64_t span = 0; span < states.shape[2]; ++span) {
      maximum = std::max(maximum, states.read<float>({group, row, span, last - 1}));
    }
    float sum = 0;
    Quad<float> totals{};
    for (int64_t span = 0; span < states.shape[2]; ++span) {
      const float fade = std::exp(states.read<float>({group, row, span, last - 1}) - maximum);
      sum += states.read<float>({group, row, span, last}) * fade;
      const Quad<float> own = states.read_quad<float>({group, row, span, quad * kQuad});
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) totals[i] += own[i] * fade;
    }
    out.write_quad(line.at(quad * kQuad), times(totals, finish(line, maximum, sum, quad == 0)));
  }
};

// Only the pages within each sequence's length have to name a block.
struct CheckPages {
  Tiling tiling;
  Tensor<2> table;
  int64_t page_size;
  int64_t blocks;
  FaultSink faults;

  __device__ void operator()(const Coordinates<2>& at) const {
    const Sequence own = tiling.sequence(at[0]);
    if (own.queries == 0 || at[1] * page_size >= own.keys) return;
    is_valid(table.read<int64_t>(at), blocks, at[0] * table.shape[1] + at[1], faults);
  }
};

}  // namespace

void fill_unless_covered(const Machine& machine, const AttentionForm& form,
                         Range AttentionForm::Sequence::*rows, const Operand& out, double value) {
  if (out && !form.covers(rows, out.shape())) fill_operand(machine, out, value);
}

}  // namespace attention

void run(const Machine& machine, const Attention& primitive, Operands operands) {
  using namespace attention;
  using enum Attention::Role;
  const AttentionForm& form = primitive.form;
  if (operands[operands[kRowMax] ? kRowMax : kOut].count() == 0) return;
  constexpr auto kQueries = &AttentionForm::Sequence::queries;
  fill_unless_covered(machine, form, kQueries, operands[kOut], 0);
  fill_unless_covered(machine, form, kQueries, operands[kRowSum], 0);
  fill_unless_covered(machine, form, kQueries, operands[kRowMax], kLowest);

  const Scores scores(form, operands, operands[kKeyTail], operands[kBlockTable]);
  const SequenceList list(machine, form, scores.shape(), scores.sharing_heads);
  const Tiling& tiling = list.tiling();
  if (tiling.count == 0) return;
  if (scores.block_table) {
    for_each_in<2>(machine, {tiling.sequences, scores.block_table.shape[1]},
                   CheckPages{tiling, scores.block_table, scores.key.shape[2], scores.key.shape[0],
                              machine.faults});
  }

  const int64_t key_heads = scores.key.shape[1];
  const int64_t features = scores.value.shape[3];
  const int64_t chunks = std::max<int64_t>(ceil_div(features, kBlockFeatures), 1);
  const int64_t key_tiles = std::max<int64_t>(ceil_div(list.most_keys(), kTileSide), 1);
  const int64_t wanted = 4 * machine.gpu.multiprocessors() / (tiling.count * key_heads * chunks);
  const int64_t span_tiles = ceil_div(key_tiles, std::max<int64_t>(wanted, 1));
  const int64_t spans = ceil_div(key_tiles, span_tiles);
  const int64_t rows = std::min<int64_t>(list.most_queries() * scores.sharing_heads, kTileSide);
  std::optional<Temporary> states;
  if (spans > 1) {
    states.emplace(machine,
                   Dims{tiling.count * key_heads, rows, spans, round_up(features, kQuad) + kQuad},
                   DType::kF32);
  }
  const Forward forward{scores,
                        tiling,
                        batched(operands[kOut]),
                        batched(operands[kRowMax]),
                        batched(operands[kRowSum]),
                        Tensor<1>(operands[kSinks]),
                        Tensor<4>(states ? states->operand() : Operand())};
  const Unraveller<4> blocks({tiling.count, key_heads, chunks, spans});
  launch(machine, {blocks.count(), kUsualThreads, kSharedBytes},
         Attend{forward, blocks, span_tiles * kTileSide});
  if (!states) return;
  for_each_in<4>(machine,
                 {tiling.count, key_heads, rows, std::max<int64_t>(ceil_div(features, kQuad), 1)},
                 JoinSpans{forward});
}

}  // namespace foothill::cuda
