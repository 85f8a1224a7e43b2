// A block of one head's queries at a time: its weights are computed again, from the statistics that
// the forward pass saved, and go into three products. No more than a block's scores are ever held.
#include <algorithm>
#include <cmath>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/attention/scores.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/staging.h"
#include "backend/cpu/tables/attention.h"

namespace foothill::cpu {
namespace {

using enum AttentionGradient::Role;

// Fewer queries would not repay packing the keys again for each block.
constexpr int64_t kFewestBlockRows = 96;
constexpr int64_t kBlockScores = 32 * kKiB;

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
    std::fill_n(key_totals_.as<float>(), key_count_ * key_size_, 0.0F);
    std::fill_n(value_totals_.as<float>(), key_count_ * value_size_, 0.0F);
    for (int64_t head = 0; head < sharing_heads; ++head) {
      for (int64_t position = 0; position < length_; position += block_rows_) {
        run_block({first_key.batch, first_key.head * sharing_heads + head, position}, first_key);
      }
    }
    store(first_key.row_of(operands_[kGradKey]), key_totals_, key_size_);
    store(first_key.row_of(operands_[kGradValue]), value_totals_, value_size_);
  }

 private:
  void store(const Block& out, const Scratch& totals, int64_t size) const {
    if (key_count_ * size == 0) return;
    copy_block(machine_.kernels, out, dense_block(totals.as<float>(), size), {key_count_, size});
  }

  void run_block(Query first, Query first_key) const {
    const int64_t rows = std::min(block_rows_, length_ - first.position);
    first_key.position = scores_.keys_of(first).begin;
    const Query last{first.batch, first.head, first.position + rows - 1};
    const Range keys{first_key.position, std::max(first_key.position, scores_.keys_of(last).end)};
    const int64_t count = keys.size();

    const Block queries = first.row_of(query_);
    const Block grad_output = first.row_of(operands_[kGradOutput]);
    const Block key_rows = first_key.row_of(key_);
    const Block weights = dense_block(weights_.as<float>(), pitch_);
    const Block gradients = dense_block(gradients_.as<float>(), pitch_);
    const auto add_product = [&](const Scratch& totals, int64_t size, const Block& a,
                                 const Block& b) {
      const Block out = dense_block(totals.as<float>(), size).at(keys.begin, 0);
      multiply(machine_, DType::kF32, {out, a.transposed(), b, count, size, rows}, true);
    };
    multiply(machine_, DType::kF32,
             {weights, queries, key_rows.transposed(), rows, count, key_size_});
    multiply(machine_, DType::kF32,
             {gradients, grad_output, first_key.row_of(operands_[kValue]).transposed(), rows, count,
              value_size_});
    machine_.pool.parallel_for(count > 0 ? rows : 0, grain_for(4 * count),
                               [&](int64_t begin, int64_t end) {
                                 differentiate_rows(first, {begin, end}, keys);
                               });
    add_product(value_totals_, value_size_, weights, grad_output);
    add_product(key_totals_, key_size_, gradients, queries);
    multiply(machine_, DType::kF32,
             {first.row_of(operands_[kGradQuery]), gradients, key_rows, rows, key_size_, count});
  }

  void differentiate_rows(Query first, Range rows, Range keys) const {
    const int64_t padded = round_up(keys.size(), kFeatureStep);
    const Scratch memory(2 * (padded + value_size_) * size_of(DType::kF32));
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
      GradientRow row{weights_.as<float>() + number * pitch_,
                      gradients_.as<float>() + number * pitch_,
                      padded,
                      {bias, scores_.dropout ? dropout : nullptr},
                      static_cast<float>(primitive_.form.scale),
                      statistic(kRowMax),
                      1 / std::max(statistic(kRowSum), 1.0F),
                      0,
                      0};
      std::fill(row.scores + keys.size(), row.scores + padded, 0.0F);
      std::fill(row.gradients + keys.size(), row.gradients + padded, 0.0F);
      find_mean(row, query, dropout + padded);
      machine_.kernels.attention->differentiate(row);
    }
  }

  // The weighted mean of the weights' gradients equals gradient . output. The rounding of a 16-bit
  // output can exceed their spread, so within that slack the kernel sums over the weights
  // themselves.
  void find_mean(GradientRow& row, Query query, float* spare) const {
    const int64_t size = value_size_;
    if (size == 0) return;
    float* outputs = spare + size;
    copy_block(machine_.kernels, dense_block(spare), query.row_of(operands_[kGradOutput]),
               {1, size});
    copy_block(machine_.kernels, dense_block(outputs), query.row_of(operands_[kOutput]), {1, size});
    double sum = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
    for (int64_t i = 0; i < size; ++i) {
      const double term = double{spare[i]} * outputs[i];
      sum += term;
      magnitude += std::abs(term);
    }
    row.mean = static_cast<float>(sum);
    row.slack = static_cast<float>(magnitude * primitive_.output_roundoff);
  }

  static Scratch floats(int64_t rows, int64_t columns) {
    return Scratch(rows * columns * size_of(DType::kF32));
  }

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
      std::max(kFewestBlockRows, primitive_.form.band ? 0 : kBlockScores / (key_count_ + 1)));
  int64_t pitch_ = padded_pitch(round_up(key_count_, kFeatureStep), DType::kF32);
  Scratch weights_ = floats(block_rows_, pitch_);
  Scratch gradients_ = floats(block_rows_, pitch_);
  Scratch key_totals_ = floats(key_count_, key_size_);
  Scratch value_totals_ = floats(key_count_, value_size_);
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
  const int64_t threads = machine.pool.threads();
  if (groups == 0 || (groups % threads != 0 && groups < 4 * threads)) {
    run_groups(machine, 0, groups);
  } else {
    machine.pool.parallel_for(
        groups, grain_for_products(5 * operands[kQuery].count() / groups, key.shape()[2]),
        [&](int64_t begin, int64_t end) { run_groups(machine.alone(), begin, end); });
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
