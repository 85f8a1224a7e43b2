// What attention and its gradient share: sequences, tiles of scores, and sums of weighted rows. The
// queries of all heads that share a key head are the rows of one group.
#pragma once

#include <optional>
#include <vector>

#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/teams.cuh"
#include "backend/cuda/kernels/tile_product.cuh"
#include "math/lanes.h"

namespace foothill::cuda::attention {

// A block sums this many tiles of features. More are left to other blocks, which score again.
inline constexpr int kFeatureTiles = 2;
inline constexpr int kBlockFeatures = kFeatureTiles * kTileSide;
using Totals = std::array<Patch<float>, kFeatureTiles>;

// The rows that are weighted, which also serve as multiply_tile's panels, and then their weights.
inline constexpr int64_t kSquareBytes = kTileSide * kPanelPitch * int64_t{sizeof(float)};
inline constexpr int64_t kSharedBytes = 2 * kSquareBytes;
__device__ inline float* shared_weights() { return shared_memory<float>(kSquareBytes); }

// Joins a value over the threads that have the same rows of a tile.
template <class Join>
__device__ Quad<float> across_tile(const Quad<float>& values, const Join& join) {
  return Teams{kPatchesAcross, kPatchesAcross}.reduce(values, values,
                                                      [&](Quad<float> a, const Quad<float>& b) {
                                                        FOOTHILL_UNROLL
                                                        for (int i = 0; i < kQuad; ++i)
                                                          a[i] = join(a[i], b[i]);
                                                        return a;
                                                      });
}

// An operand [B, heads, rows, features]. If it has one batch member, all sequences use that.
inline Tensor<4> batched(const Operand& operand) {
  Tensor<4> tensor(operand);
  if (tensor.shape[0] == 1) tensor.strides[0] = 0;
  return tensor;
}

struct Sequence {
  int64_t first_query;
  int64_t queries;
  int64_t first_key;
  int64_t keys;
  int64_t prefix;
  int64_t first_score;  // In the dropout mask.
  int64_t first_tile;
};

// A tile of one group's rows, or of its keys.
struct Tile {
  Sequence sequence;
  int64_t batch;
  int64_t key_head;
  int64_t first;
};

// Numbers the tiles of all sequences, for one key head.
struct Tiling {
  const Sequence* listed;  // Null if all are like `usual`.
  int64_t sequences;
  Sequence usual;  // The second one.
  int64_t count;

  __device__ Sequence sequence(int64_t batch) const {
    if (listed != nullptr) return listed[batch];
    return {
        0, usual.queries, 0, usual.keys, 0, batch * usual.first_score, batch * usual.first_tile};
  }

  __device__ Tile tile(int64_t number, int64_t key_head) const {
    const int64_t batch = listed == nullptr ? floor_div(number, usual.first_tile)
                                            : first_where(sequences - 1, [&](int64_t each) {
                                                return listed[each + 1].first_tile > number;
                                              });
    const Sequence own = sequence(batch);
    return {own, batch, key_head, (number - own.first_tile) * kTileSide};
  }
};

// Keeps a Tiling's list on the GPU.
class SequenceList {
 public:
  // The scores are [B, N, S, T]. With `sharing_heads` 0, the tiles are of keys.
  SequenceList(const Machine& machine, const AttentionForm& form, const Coordinates<4>& scores,
               int64_t sharing_heads) {
    Sequence next{};
    const auto advance = [&](int64_t queries, int64_t keys) {
      next.first_score += scores[1] * queries * keys;
      next.first_tile += ceil_div(sharing_heads > 0 ? queries * sharing_heads : keys, kTileSide);
      most_queries_ = std::max(most_queries_, queries);
      most_keys_ = std::max(most_keys_, keys);
    };
    if (!form.sequences) {
      next.queries = scores[2];
      next.keys = scores[3];
      advance(scores[2], scores[3]);
      tiling_ = {nullptr, scores[0], next, scores[0] * next.first_tile};
      return;
    }
    std::vector<Sequence> all;
    for (const auto& [queries, keys, prefix] : *form.sequences) {
      all.push_back({queries.begin, queries.size(), keys.begin, keys.size(), prefix,
                     next.first_score, next.first_tile});
      advance(queries.size(), keys.size());
    }
    memory_.emplace(machine, std::as_bytes(std::span(all)));
    tiling_ = {memory_->as<Sequence>(), std::ssize(all), {}, next.first_tile};
  }

  const Tiling& tiling() const { return tiling_; }
  int64_t most_queries() const { return most_queries_; }
  int64_t most_keys() const { return most_keys_; }

 private:
  std::optional<Scratch> memory_;
  Tiling tiling_{};
  int64_t most_queries_ = 0;
  int64_t most_keys_ = 0;
};

// A row of an operand [B, heads, rows, features]. One that does not exist reads as zeros.
struct Line {
  bool exists = false;
  int64_t batch = 0;
  int64_t head = 0;
  int64_t position = 0;

  __device__ Coordinates<4> at(int64_t feature) const { return {batch, head, position, feature}; }
};

// Some features of this thread's line, as a factor of multiply_tile.
struct Features {
  const Tensor<4>& tensor;
  bool exists;
  int64_t start;
  int64_t count;
  PanelShare share{true};

  __device__ Features(const Tensor<4>& whole, const Line& line, int64_t first, int64_t how_many)
      : tensor(whole), exists(line.exists), start(whole.offset(line.at(first))), count(how_many) {}

  __device__ Quad<float> read(int64_t depth) const {
    if (!exists || depth >= count) return {};
    return tensor.elements.read<float>(start + depth * tensor.strides[3], tensor.strides[3],
                                       Tensor<4>::quad_size(count - depth));
  }
};

struct Interval {
  int64_t begin;
  int64_t end;
};

struct Scores {
  static constexpr int kMaxThreads = kUsualThreads;

  // Attention and its gradient have these roles in common.
  Scores(const AttentionForm& form, Operands operands, const Operand& tail, const Operand& pages)
      : query(batched(operands[Attention::kQuery])),
        key(batched(operands[Attention::kKey])),
        key_tail(batched(tail)),
        value(batched(operands[Attention::kValue])),
        bias(batched(operands[Attention::kBias])),
        mask(batched(as_bytes(operands[Attention::kMask]))),
        dropout(as_bytes(operands[Attention::kDropout])),
        block_table(pages),
        scale(static_cast<float>(form.scale)),
        bias_scale(static_cast<float>(form.bias_scale)),
        kept_factor(static_cast<float>(1 / form.keep_probability)),
        has_band(form.band.has_value()),
        band(form.band.value_or(AttentionForm::Band{})),
        sharing_heads(query.shape[1] / key.shape[1]),
        by_sharing_heads(sharing_heads),
        by_page(std::max<int64_t>(key.shape[2], 1)) {
    if (block_table.shape[0] == 1) block_table.strides[0] = 0;
  }

  Coordinates<4> shape() const {
    return {query.shape[0], query.shape[1], query.shape[2],
            key.shape[2] * (block_table ? block_table.shape[1] : 1)};
  }

  __device__ int64_t rows_of(const Tile& tile) const {
    return tile.sequence.queries * sharing_heads;
  }

  // Neighbouring rows belong to one position if they can, since they then see the same keys.
  __device__ Line query_line(const Tile& tile, int64_t row) const {
    const int64_t position = by_sharing_heads.divide(row);
    return {row < rows_of(tile), tile.batch, (tile.key_head - position) * sharing_heads + row,
            tile.sequence.first_query + position};
  }

  __device__ Line key_line(const Tile& tile, int64_t number, int64_t end) const {
    if (number >= end) return {};
    if (!block_table) return {true, tile.batch, tile.key_head, tile.sequence.first_key + number};
    const int64_t page = by_page.divide(number);
    const auto block = block_table.read<int64_t>({tile.batch, page});
    if (block < 0 || block >= key.shape[0]) return {};  // That is reported apart.
    return {true, block, tile.key_head, number - page * key.shape[2]};
  }

  // The keys that some of the rows [first, first + count) see.
  __device__ Interval keys_of(const Tile& tile, int64_t first, int64_t count) const {
    const Sequence& own = tile.sequence;
    if (!has_band) return {0, own.keys};
    const int64_t shift = band.counts_from_end ? own.keys - own.queries : 0;
    const auto begin_of = [&](int64_t position) {
      return std::clamp<int64_t>(position + shift + band.distances.begin, 0, own.keys);
    };
    const int64_t last = by_sharing_heads.divide(first + count - 1);
    const int64_t end = std::max(last + shift + band.distances.end, own.prefix);
    return {begin_of(by_sharing_heads.divide(first)), std::clamp(end, begin_of(last), own.keys)};
  }

  // Of the rows from `first_row` on with `keys`, scaled and biased. A hidden key gets -inf, and its
  // bit in `hidden`, which counts row by row.
  __device__ Patch<float> score(const Tile& tile, int64_t first_row, Interval keys, TileShape shape,
                                uint32_t& hidden) const {
    const int side = PanelShare(true).side;
    const Line own_query = query_line(tile, first_row + side);
    const Line own_key = key_line(tile, keys.begin + side, keys.end);
    Patch<float> scores{};
    for (int part = 0; part < (key_tail ? 2 : 1); ++part) {
      const Tensor<4>& from = part == 0 ? key : key_tail;
      const int64_t count = from.shape[3];
      multiply_tile(scores, shape, count, Features(query, own_query, part * key.shape[3], count),
                    Features(from, own_key, 0, count));
    }
    hidden = 0;
    FOOTHILL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      const Quad<float> terms = terms_of(tile, first_row + patch_row() + i, keys);
      FOOTHILL_UNROLL
      for (int j = 0; j < kQuad; ++j) {
        const bool hides = terms[j] == -math::kInfinity<float>;
        hidden |= (hides ? 1U : 0U) << (i * kQuad + j);
        scores[i][j] = hides ? terms[j] : scores[i][j] * scale + terms[j];
      }
    }
    return scores;
  }

  // What dropout multiplies a weight by. As on an NPU, score i has bit i % 8 of byte i / 8.
  __device__ float kept(const Tile& tile, int64_t row, int64_t number) const {
    const Sequence& own = tile.sequence;
    const Line line = query_line(tile, row);
    const int64_t score = own.first_score +
                          (line.head * own.queries + line.position - own.first_query) * own.keys +
                          number;
    return (dropout.read<int32_t>({score / 8}) >> score % 8 & 1) != 0 ? kept_factor : 0;
  }

  Tensor<4> query;
  Tensor<4> key;
  Tensor<4> key_tail;
  Tensor<4> value;
  Tensor<4> bias;
  Tensor<4> mask;
  Tensor<1> dropout;
  Tensor<2> block_table;
  float scale;
  float bias_scale;
  float kept_factor;
  bool has_band;
  AttentionForm::Band band;
  int64_t sharing_heads;
  math::Divider<> by_sharing_heads;
  math::Divider<> by_page;

 private:
  static Operand as_bytes(const Operand& operand) {
    return {operand.data, DType::kI8, operand.layout};
  }

  __device__ Quad<float> terms_of(const Tile& tile, int64_t row, Interval keys) const {
    constexpr float kHidden = -math::kInfinity<float>;
    const int64_t first = keys.begin + patch_column();
    Line line = query_line(tile, row);
    if (!line.exists || first >= keys.end) return {kHidden, kHidden, kHidden, kHidden};
    line.position -= tile.sequence.first_query;
    const Interval seen = keys_of(tile, row, 1);
    Quad<float> terms = bias ? bias.read_quad<float>(line.at(first)) : Quad<float>{};
    const Quad<int32_t> hides = mask ? mask.read_quad<int32_t>(line.at(first)) : Quad<int32_t>{};
    FOOTHILL_UNROLL
    for (int j = 0; j < kQuad; ++j) {
      const bool sees = first + j >= seen.begin && first + j < seen.end && first + j < keys.end &&
                        hides[j] == 0 && terms[j] != kHidden;
      terms[j] = sees ? terms[j] * bias_scale : kHidden;
    }
    return terms;
  }
};

// Adds the first `lines` of line_of(number), weighted by shared_weights(), to `sides` rows of
// totals. With `SkipsHidden`, a weight of -0 keeps its line out, even if that is not finite.
template <bool SkipsHidden, class LineOf>
__device__ void add_weighted(Totals& totals, int sides, const Tensor<4>& tensor,
                             int64_t first_feature, int lines, const LineOf& line_of) {
  float* panel = shared_memory<float>();
  const PanelShare share(false);
  FOOTHILL_UNROLL
  for (int tile = 0; tile < kFeatureTiles; ++tile) {
    const int64_t first = first_feature + tile * kTileSide;
    if (first >= tensor.shape[3] && tile > 0) continue;
    bool is_finite = true;
    for (int done = 0; done < lines; done += kPanelDepth) {
      const Line line = line_of(done + share.depth);
      const Quad<float> quad =
          line.exists ? tensor.read_quad<float>(line.at(first + share.side)) : Quad<float>{};
      share.put(panel + done * kPanelPitch, quad);
      is_finite = is_finite && std::isfinite(quad[0] + quad[1] + quad[2] + quad[3]);
    }
    const TileShape shape{sides, TileShape::side(tensor.shape[3] - first)};
    if (__syncthreads_or(is_finite ? 0 : 1) != 0 && SkipsHidden) {
      accumulate(totals[tile], shape, shared_weights(), panel, lines,
                 [](float sum, float w, float x) {
                   return same_bits<uint32_t>(w) == 1U << 31U ? sum : std::fma(w, x, sum);
                 });
    } else {
      accumulate(totals[tile], shape, shared_weights(), panel, lines,
                 [](float sum, float w, float x) { return std::fma(w, x, sum); });
    }
    __syncthreads();
  }
}

// Fills an output unless the sequences have all of its rows.
void fill_unless_covered(const Machine& machine, const AttentionForm& form,
                         Range AttentionForm::Sequence::*rows, const Operand& out, double value);

}  // namespace foothill::cuda::attention
