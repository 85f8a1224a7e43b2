// Each gradient has a launch of its own, which computes the weights again from the statistics that
// the forward pass saved. So every sum has one owner, and needs no atomics.
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/scores.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace attention {
namespace {

enum class Goal : uint8_t { kMeans, kQuery, kKey, kValue };

// The weighted mean of the weights' gradients equals gradient . output. The rounding of a 16-bit
// output can exceed their spread, so within that slack a launch sums over the weights themselves.
struct EstimateMeans {
  Tensor<4> gradient;
  Tensor<4> output;
  Tensor<4> means;  // Each with its slack.
  double roundoff;

  __device__ void operator()(const Coordinates<3>& at) const {
    const Line line{true, at[0], at[1], at[2]};
    double sum = 0;
    double magnitude = 0;
    for (int64_t feature = 0; feature < output.shape[3]; feature += kQuad) {
      const Quad<float> a = gradient.read_quad<float>(line.at(feature));
      const Quad<float> b = output.read_quad<float>(line.at(feature));
      FOOTHILL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        sum += double{a[i]} * b[i];
        magnitude += std::fabs(double{a[i]} * b[i]);
      }
    }
    means.write(line.at(0), sum);
    means.write(line.at(1), magnitude * roundoff);
  }
};

struct Differentiate {
  static constexpr int kMaxThreads = kUsualThreads;
  static constexpr int kEnoughBlocks = 2;

  Scores scores;
  Tensor<4> gradient;
  Tensor<4> row_max;
  Tensor<4> row_sum;
  Tensor<4> means;
  Goal goal;
  Tensor<4> out;
  Tiling tiling;
  Unraveller<3> blocks;  // Into a tile, a key head and some features.

  __device__ bool is_of_keys() const { return goal >= Goal::kKey; }

  __device__ void operator()(int64_t block) const {
    const auto [number, key_head, chunk] = blocks(block);
    const Tile tile = tiling.tile(number, key_head);
    const int64_t rows = scores.rows_of(tile);
    const int own = TileShape::side((is_of_keys() ? tile.sequence.keys : rows) - tile.first);
    const Interval others =
        is_of_keys() ? Interval{0, rows} : scores.keys_of(tile, tile.first, own);
    Totals totals{};
    Quad<float> sums{};
    for (int64_t first = others.begin; first < others.end; first += kTileSide) {
      const int other = TileShape::side(others.end - first);
      const int64_t first_row = is_of_keys() ? first : tile.first;
      const int64_t first_key = is_of_keys() ? tile.first : first;
      const TileShape shape = is_of_keys() ? TileShape{other, own} : TileShape{own, other};
      const Interval keys{first_key, first_key + shape.columns};
      const Interval seen = scores.keys_of(tile, first_row, shape.rows);
      if (seen.begin >= keys.end || seen.end <= keys.begin) continue;
      weigh(sums, tile, first_row, keys, shape);
      if (goal == Goal::kMeans) continue;
      add_weighted<false>(
          totals, own, is_of_keys() ? (goal == Goal::kKey ? scores.query : gradient) : scores.key,
          chunk * kBlockFeatures, other, [&](int line) {
            return is_of_keys() ? scores.query_line(tile, first + line)
                                : scores.key_line(tile, first + line, keys.end);
          });
    }
    if (goal == Goal::kMeans) sums = across_tile(sums, [](float a, float b) { return a + b; });
    store(totals, sums, tile, chunk * kBlockFeatures + patch_column());
  }

  // Puts what the goal weighs its lines by into shared memory, or adds to the means' sums.
  __device__ void weigh(Quad<float>& sums, const Tile& tile, int64_t first_row, Interval keys,
                        TileShape shape) const {
    uint32_t hidden = 0;
    const Patch<float> patch = scores.score(tile, first_row, keys, shape, hidden);
    Patch<float> slopes{};
    const int side = PanelShare(true).side;
    const int64_t features = goal == Goal::kValue ? 0 : gradient.shape[3];
    multiply_tile(
        slopes, shape, features,
        Features(gradient, scores.query_line(tile, first_row + side), 0, features),
        Features(scores.value, scores.key_line(tile, keys.begin + side, keys.end), 0, features));
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      const int row = patch_row() + i;
      const Line line = scores.query_line(tile, first_row + row);
      const float maximum = line.exists ? row_max.read<float>(line.at(0)) : 0;
      // A row's sum is at least 1, unless it sees no key.
      const float inverse = line.exists ? 1 / std::max(row_sum.read<float>(line.at(0)), 1.0F) : 0;
      const float mean = line.exists ? means.read<float>(line.at(0)) : 0;
      FOOTHILL_UNROLL
      for (int j = 0; j < kQuad; ++j) {
        const int column = patch_column() + j;
        float result = 0;
        if ((hidden >> (i * kQuad + j) & 1U) == 0) {
          // The maximum is the caller's, and may be anything.
          const float weight = std::exp(std::min(patch[i][j] - maximum, 88.0F)) * inverse;
          const float kept =
              scores.dropout ? scores.kept(tile, first_row + row, keys.begin + column) : 1;
          sums[i] = std::fma(weight, slopes[i][j] * kept, sums[i]);
          result = goal == Goal::kValue ? weight * kept
                                        : (slopes[i][j] * kept - mean) * weight * scores.scale;
        }
        shared_weights()[is_of_keys() ? row * kPanelPitch + column : column * kPanelPitch + row] =
            result;
      }
    }
  }

  __device__ void store(const Totals& totals, const Quad<float>& sums, const Tile& tile,
                        int64_t feature) const {
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      const int64_t number = tile.first + patch_row() + i;
      const Line line = is_of_keys() ? scores.key_line(tile, number, tile.sequence.keys)
                                     : scores.query_line(tile, number);
      if (!line.exists) continue;
      if (goal != Goal::kMeans) {
        FOOTHILL_UNROLL
        for (int part = 0; part < kFeatureTiles; ++part) {
          out.write_quad(line.at(feature + part * kTileSide), totals[part][i]);
        }
      } else if (const auto slack = means.read<float>(line.at(1)); feature == 0 && slack > 0) {
        const auto mean = means.read<float>(line.at(0));
        means.write(line.at(0), std::min(std::max(sums[i], mean - slack), mean + slack));
      }
    }
  }
};

}  // namespace
}  // namespace attention

void run(const Machine& machine, const AttentionGradient& gradient, Operands operands) {
  using namespace attention;
  using enum AttentionGradient::Role;
  if (operands[kRowMax].count() == 0 || operands[kKey].count() + operands[kValue].count() == 0) {
    for (const size_t role : {kGradQuery, kGradKey, kGradValue}) {
      fill_operand(machine, operands[role], 0);
    }
    return;
  }
  const AttentionForm& form = gradient.form;
  fill_unless_covered(machine, form, &AttentionForm::Sequence::queries, operands[kGradQuery], 0);
  fill_unless_covered(machine, form, &AttentionForm::Sequence::keys, operands[kGradKey], 0);
  fill_unless_covered(machine, form, &AttentionForm::Sequence::keys, operands[kGradValue], 0);

  const Scores scores(form, operands, {}, {});
  const auto [batch, heads, length, key_count] = scores.shape();
  const Temporary means(machine, {batch, heads, length, 2}, DType::kF32);
  for_each_in<3>(machine, {batch, heads, length},
                 EstimateMeans{batched(operands[kGradOutput]), batched(operands[kOutput]),
                               batched(means.operand()), gradient.output_roundoff});

  const SequenceList by_rows(machine, form, scores.shape(), scores.sharing_heads);
  const SequenceList by_keys(machine, form, scores.shape(), 0);
  const auto differentiate = [&](Goal goal, const Operand& out, const SequenceList& list) {
    const Unraveller<3> blocks(
        {list.tiling().count, scores.key.shape[1], ceil_div(out.shape()[3], kBlockFeatures)});
    launch(machine, {blocks.count(), kUsualThreads, kSharedBytes},
           Differentiate{scores, batched(operands[kGradOutput]), batched(operands[kRowMax]),
                         batched(operands[kRowSum]), batched(means.operand()), goal, batched(out),
                         list.tiling(), blocks});
  };
  if (gradient.output_roundoff > 0) differentiate(Goal::kMeans, means.operand(), by_rows);
  differentiate(Goal::kQuery, operands[kGradQuery], by_rows);
  differentiate(Goal::kKey, operands[kGradKey], by_keys);
  differentiate(Goal::kValue, operands[kGradValue], by_keys);
}

}  // namespace foothill::cuda
