// A block of one head's queries at a time: its weights are computed again, from the statistics that
// the forward pass saved, and go into three products. No more than a block's scores are ever held.
#include <algorithm>
#include <cmath>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/attention/scores.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/matmul/tiles.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/attention.h"

namespace foothill::cpu {
namespace {

using enum AttentionGradient::Role;

// A block's scores and their gradients should stay in the second-level cache, but fewer queries
// would not repay reading the keys and updating their gradients.
constexpr int64_t kFewestBlockRows = 48;
constexpr int64_t kBlockScores = 24 * kKiB;

// Floats in scratch memory, with rows that do not fight for the same cache sets.
class Matrix {
 public:
  Matrix(int64_t rows, int64_t columns)
      : pitch_(padded_pitch(columns, DType::kF32)), memory_(rows * pitch_ * size_of(DType::kF32)) {}

  float* row(int64_t number) const { return memory_.as<float>() + number * pitch_; }
  Block block() const { return dense_block(memory_.as<float>(), pitch_); }
  void clear(int64_t rows) const { std::fill_n(row(0), rows * pitch_, 0.0F); }

 private:
  int64_t pitch_;
  Scratch memory_;
};

// A matrix that is packed once, as the right factor of several products.
class Packed {
 public:
  Packed(const Tiles& tiles, BlockShape most)
      : tiles_(tiles),
        panels_(tiles.panels_for({most.rows, std::max<int64_t>(most.columns, 1)})),
        memory_(tiles.bytes_of(panels_, most.columns)) {
    panels_.data = memory_.data();
  }

  void pack(const Block& in, BlockShape shape) const {
    if (shape.count() > 0) tiles_.pack(panels_, in, shape);
  }
  RightFactor from(int64_t row, int64_t column) const {
    return tiles_.factor(panels_, row, column);
  }

 private:
  const Tiles& tiles_;
  Panels panels_;
  Scratch memory_;
};

// The gradients of one key head after another, with those of the query heads that read it.
class GroupWorker {
 public:
  GroupWorker(const Machine& machine, const AttentionGradient& primitive, Operands operands,
              const SequencePlace& place)
      : machine_(machine),
        primitive_(primitive),
        operands_(operands),
        scores_{machine.kernels,
                primitive.form,
                {query_.shape()[0], query_.shape()[1], length_, key_count_},
                operands[kBias],
                operands[kMask],
                operands[kDropout],
                place} {}

  void run(int64_t group) const {
    const int64_t key_heads = key_.shape()[1];
    const int64_t sharing_heads = query_.shape()[1] / key_heads;
    const Query first_key{group / key_heads, group % key_heads, 0};
    key_totals_.clear(key_count_);
    value_totals_.clear(key_count_);
    keys_.pack(first_key.row_of(key_), {key_count_, key_size_});
    turned_keys_.pack(first_key.row_of(key_).transposed(), {key_size_, key_count_});
    turned_values_.pack(first_key.row_of(operands_[kValue]).transposed(),
                        {value_size_, key_count_});
    for (int64_t head = 0; head < sharing_heads; ++head) {
      for (int64_t position = 0; position < length_; position += block_rows_) {
        run_block({first_key.batch, first_key.head * sharing_heads + head, position});
      }
    }
    copy(first_key.row_of(operands_[kGradKey]), key_totals_.block(), {key_count_, key_size_});
    copy(first_key.row_of(operands_[kGradValue]), value_totals_.block(), {key_count_, value_size_});
  }

 private:
  void copy(const Block& out, const Block& in, BlockShape shape) const {
    if (shape.count() > 0) copy_block(machine_.kernels, out, in, shape);
  }

  // Where in b a product begins.
  struct Corner {
    int64_t row;
    int64_t column;
  };

  // The threads share its rows. Long ones are cut so that a block of b stays in cache.
  void multiply(const Matrix& out, int64_t first_row, const Block& a, const Packed& b,
                Corner corner, BlockShape shape, int64_t k, bool accumulate) const {
    if (shape.count() == 0 || (k == 0 && accumulate)) return;
    const int64_t depth = std::max<int64_t>(std::min(k, kDepth), 1);
    const int64_t most_columns = tiles_.most_columns(4 * depth);
    machine_.pool.parallel_for(
        ceil_div(shape.rows, kTileRows), grain_for_products(kTileRows * shape.columns, k),
        [&](int64_t begin, int64_t end) {
          const Range rows{begin * kTileRows, std::min(end * kTileRows, shape.rows)};
          for (int64_t column = 0; column < shape.columns; column += most_columns) {
            const Block sums = out.block().at(first_row + rows.begin, column);
            // The rows have room for whole vectors.
            const int64_t count =
                round_up(std::min(most_columns, shape.columns - column), tiles_.kernels.lanes);
            for (int64_t done = 0; done < std::max<int64_t>(k, 1); done += depth) {
              tiles_.multiply({sums, accumulate || done > 0 ? sums : Block{},
                               left_factor(a.at(rows.begin, done)),
                               b.from(corner.row + done, corner.column + column), rows.size(),
                               count, std::min(depth, k - done)});
            }
          }
        });
  }

  void run_block(Query first) const {
    const int64_t rows = std::min(block_rows_, length_ - first.position);
    const Query last{first.batch, first.head, first.position + rows - 1};
    // It begins where a panel does.
    const int64_t start = scores_.keys_of(first).begin / tiles_.columns * tiles_.columns;
    const Range keys{start, std::max(start, scores_.keys_of(last).end)};
    const int64_t count = keys.size();

    copy(queries_.block(), first.row_of(query_), {rows, key_size_});
    copy(grad_output_.block(), first.row_of(operands_[kGradOutput]), {rows, value_size_});
    copy(output_.block(), first.row_of(operands_[kOutput]), {rows, value_size_});
    packed_queries_.pack(queries_.block(), {rows, key_size_});
    packed_grad_output_.pack(grad_output_.block(), {rows, value_size_});
    multiply(weights_, 0, queries_.block(), turned_keys_, {0, start}, {rows, count}, key_size_,
             false);
    multiply(gradients_, 0, grad_output_.block(), turned_values_, {0, start}, {rows, count},
             value_size_, false);
    machine_.pool.parallel_for(count > 0 ? rows : 0, grain_for(4 * count),
                               [&](int64_t begin, int64_t end) {
                                 differentiate_rows(first, {begin, end}, keys);
                               });
    multiply(value_totals_, start, weights_.block().transposed(), packed_grad_output_, {},
             {count, value_size_}, rows, true);
    multiply(key_totals_, start, gradients_.block().transposed(), packed_queries_, {},
             {count, key_size_}, rows, true);
    // The queries have been used up.
    multiply(queries_, 0, gradients_.block(), keys_, {start, 0}, {rows, key_size_}, count, false);
    copy(first.row_of(operands_[kGradQuery]), queries_.block(), {rows, key_size_});
  }

  void differentiate_rows(Query first, Range rows, Range keys) const {
    const int64_t padded = round_up(keys.size(), kFeatureStep);
    const Scratch memory(2 * padded * size_of(DType::kF32));
    float* bias = memory.as<float>();
    float* dropout = bias + padded;
    std::fill(dropout + keys.size(), dropout + padded, 0.0F);
    for (int64_t number = rows.begin; number < rows.end; ++number) {
      const Query query{first.batch, first.head, first.position + number};
      const auto statistic = [&](size_t role) {
        return *reinterpret_cast<const float*>(query.row_of(operands_[role]).data);
      };
      scores_.stage_bias(bias, padded, query, keys, scores_.keys_of(query));
      if (scores_.dropout) scores_.stage_dropout(dropout, query, keys);
      // A row's sum is at least 1, unless it sees no key.
      GradientRow row{weights_.row(number),
                      gradients_.row(number),
                      padded,
                      {bias, scores_.dropout ? dropout : nullptr},
                      static_cast<float>(primitive_.form.scale),
                      statistic(kRowMax),
                      1 / std::max(statistic(kRowSum), 1.0F),
                      0,
                      0};
      std::fill(row.scores + keys.size(), row.scores + padded, 0.0F);
      std::fill(row.gradients + keys.size(), row.gradients + padded, 0.0F);
      find_mean(row, grad_output_.row(number), output_.row(number));
      machine_.kernels.attention->differentiate(row);
    }
  }

  // The weighted mean of the weights' gradients equals gradient . output. The rounding of a 16-bit
  // output can exceed their spread, so within that slack the kernel sums over the weights
  // themselves.
  void find_mean(GradientRow& row, const float* gradients, const float* outputs) const {
    double sum = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
    for (int64_t i = 0; i < value_size_; ++i) {
      const double term = double{gradients[i]} * outputs[i];
      sum += term;
      magnitude += std::abs(term);
    }
    row.mean = static_cast<float>(sum);
    row.slack = static_cast<float>(magnitude * primitive_.output_roundoff);
  }

  static constexpr int64_t kDepth = 256;

  const Machine& machine_;
  const AttentionGradient& primitive_;
  Operands operands_;
  const Operand& query_ = operands_[kQuery];
  const Operand& key_ = operands_[kKey];
  int64_t length_ = query_.shape()[2];
  int64_t key_count_ = key_.shape()[2];
  int64_t key_size_ = key_.shape()[3];
  int64_t value_size_ = operands_[kValue].shape()[3];
  Scores scores_;
  // With a band, a short block skips more of the keys.
  int64_t block_rows_ = std::min(
      length_,
      std::max(kFewestBlockRows,
               primitive_.form.band ? 0 : kBlockScores / (key_count_ + 1) / kTileRows * kTileRows));
  Matrix weights_{block_rows_, key_count_};
  Matrix gradients_{block_rows_, key_count_};
  Matrix queries_{block_rows_, key_size_};
  Matrix grad_output_{block_rows_, value_size_};
  Matrix output_{block_rows_, value_size_};
  Matrix key_totals_{key_count_, key_size_};
  Matrix value_totals_{key_count_, value_size_};
  Tiles tiles_{machine_.kernels, DType::kF32};
  Packed keys_{tiles_, {key_count_, key_size_}};
  Packed turned_keys_{tiles_, {key_size_, key_count_}};
  Packed turned_values_{tiles_, {value_size_, key_count_}};
  Packed packed_queries_{tiles_, {block_rows_, key_size_}};
  Packed packed_grad_output_{tiles_, {block_rows_, value_size_}};
};

}  // namespace

// A product has the same bits on any number of threads, so they may share either the groups or each
// product.
Outcome run(const Machine& machine, const AttentionGradient& gradient, Operands operands) {
  const Operand& key = operands[kKey];
  if (operands[kRowMax].count() == 0 || key.count() + operands[kValue].count() == 0) {
    for (const size_t role : {kGradQuery, kGradKey, kGradValue})
      fill_operand(machine, operands[role], 0);
    return Outcome::kDone;
  }
  const AttentionForm& form = gradient.form;
  using Sequence = AttentionForm::Sequence;
  fill_unless_covered(machine, form, &Sequence::queries, operands[kGradQuery], 0);
  fill_unless_covered(machine, form, &Sequence::keys, operands[kGradKey], 0);
  fill_unless_covered(machine, form, &Sequence::keys, operands[kGradValue], 0);

  const std::vector<SequencePlace> places = places_of(form, operands[kQuery].shape()[1]);
  const int64_t groups_each = key.shape()[1] * (form.sequences ? 1 : key.shape()[0]);
  const int64_t groups = std::ssize(places) * groups_each;
  const auto run_groups = [&](const Machine& own, int64_t begin, int64_t end) {
    while (begin < end) {
      const SequencePlace& place = places[begin / groups_each];
      SequenceOperands part(operands);
      if (form.sequences) {
        const Sequence& sequence = (*form.sequences)[place.number];
        part.narrow({kGradQuery, kQuery, kGradOutput, kOutput, kRowMax, kRowSum}, place.number,
                    sequence.queries);
        part.narrow({kKey, kValue, kGradKey, kGradValue}, place.number, sequence.keys);
        part.narrow({kBias, kMask}, place.number, std::nullopt);
      }
      const GroupWorker worker(own, gradient, part.operands(), place);
      const int64_t last = std::min(end, (place.number + 1) * groups_each);
      for (; begin < last; ++begin) worker.run(begin % groups_each);
    }
  };
  // A last few groups would leave threads idle, so those are shared.
  const int64_t threads = machine.pool.threads();
  const int64_t apart = groups < 8 * threads ? groups - groups % threads : groups;
  if (apart > 0) {
    machine.pool.parallel_for(
        apart, grain_for_products(5 * operands[kQuery].count() / groups, key.shape()[2]),
        [&](int64_t begin, int64_t end) { run_groups(machine.alone(), begin, end); });
  }
  run_groups(machine, apart, groups);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
