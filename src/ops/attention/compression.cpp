// The compression of native sparse attention (Yuan et al., 2025): each block of a sequence's rows
// becomes their weighted sum.
#include "base/arithmetic.h"
#include "math/formula_list.h"
#include "ops/attention/packing.h"
#include "ops/attention/planners.h"

namespace foothill::ops {
namespace {

using Views = PlanBuilder::Views;

struct Blocks {
  Blocks(const Tensor& input, const Tensor& weight, const Compression& options);

  int64_t count() const { return first_blocks.back(); }
  Dims compressed_shape(const View& input) const {
    return {count(), input.shape()[1], input.shape()[2]};
  }

  int64_t size;
  int64_t stride;
  // Both have an entry for each sequence, one for the rows that are left, and then the totals.
  std::vector<int64_t> first_rows{0};
  std::vector<int64_t> first_blocks{0};
};

Blocks::Blocks(const Tensor& input, const Tensor& weight, const Compression& options)
    : size(options.block_size), stride(options.stride) {
  if (options.layout != "TND") refuse(R"(layout is "{:.32}"; it must be TND)", options.layout);
  if (size < 1) refuse("compressBlockSize is {}; it must be positive", size);
  if (stride < 1) refuse("compressStride is {}; it must be positive", stride);
  require_rank(input, 3);
  require_same_dtype(weight, input);
  require_shape(weight, {size, input.shape()[1]}, "compressBlockSize and input's heads");
  const int64_t rows = input.shape()[0];
  stride = std::min(stride, rows + 1);
  for (const Range& sequence : packed_ranges(options.ends, rows, "actSeqLenOptional")) {
    first_rows.push_back(sequence.end);
    const int64_t own = sequence.size() < size ? 0 : (sequence.size() - size) / stride + 1;
    first_blocks.push_back(count() + own);
  }
  first_rows.push_back(rows);
  first_blocks.push_back(count());
}

View without_first(const View& vector) { return sliced(vector, 0, 1, vector.count() - 1); }

// i64 [blocks]
View first_row_of_each(PlanBuilder builder, const Blocks& blocks) {
  builder = builder.in(DType::kI64);
  const View first_blocks = builder.literal(blocks.first_blocks);
  const View numbers = builder.arange({blocks.count()});
  const View sequences = sequence_of_each(builder, without_first(first_blocks), numbers);
  const View within =
      builder.map(Formula::kSub, {numbers, rows_at(builder, first_blocks, sequences)});
  const View start = rows_at(builder, builder.literal(blocks.first_rows), sequences);
  return builder.map(Formula::kAddcmul, {start, within, constant(blocks.stride)}, {1});
}

// [blocks, size, N, D]
View rows_of_blocks(PlanBuilder builder, const View& input, const View& first_rows, int64_t size) {
  const View rows =
      builder.in(DType::kI64).map(Formula::kAdd, {column(first_rows), builder.arange({size})});
  return rows_at(builder, input, rows);
}

void store_sum_along(PlanBuilder builder, const View& out, const View& terms, size_t dim) {
  builder.add(Reduce{Reduce::Kind::kSum, DType::kF32, 1}, out,
              with_dim_moved(terms, dim, terms.rank() - 1));
}

void add_weight_gradient(PlanBuilder builder, const Blocks& blocks, const View& gradient,
                         const View& input, const View& out) {
  const View by_block = builder.empty({blocks.count(), blocks.size, input.shape()[1]});
  builder.for_each_range(
      {{by_block, 0}}, {{first_row_of_each(builder, blocks), 0}, {gradient, 0}, {input, {}}},
      [size = blocks.size](PlanBuilder range, Views to, Views in) {
        const View rows = rows_of_blocks(range, in[2], in[0], size);
        store_sum_along(range, to[0], range.map(Formula::kMul, {rows, unsqueezed(in[1], 1)}), 3);
      });
  store_sum_along(builder, out, by_block, 0);
}

// Each row gathers from the few blocks that may hold it. `in` has, for each row, its position in
// its sequence and the range of that sequence's blocks; and then the gradient and the weight.
void gather_row_gradients(PlanBuilder range, const View& out, Views in, int64_t stride) {
  const PlanBuilder whole = range.in(DType::kI64);
  const int64_t size = in[4].shape()[0];
  const View position = column(in[0]);
  const View latest = whole.map(Formula::kFloorDiv, {position, constant(stride)});
  const View within = whole.map(Formula::kSub, {latest, whole.arange({ceil_div(size, stride)})});
  const View tap = whole.map(Formula::kAddcmul, {position, within, constant(stride)}, {-1});
  const View block = whole.map(Formula::kAdd, {within, column(in[1])});
  View holds = whole.map(Formula::kGe, {within, constant(int64_t{0})});
  holds = whole.map(Formula::kMul, {holds, whole.map(Formula::kLt, {block, column(in[2])})});
  holds = whole.map(Formula::kMul, {holds, whole.map(Formula::kLt, {tap, constant(size)})});
  const View gradients = rows_at(range, in[3], whole.map(Formula::kMul, {block, holds}));
  const View weights = rows_at(range, in[4], whole.map(Formula::kMul, {tap, holds}));
  const View terms = range.empty(gradients.shape());
  range.fuse([&](Fusion& fusion) {
    const auto product =
        fusion.map(Formula::kMul, {fusion.load(gradients), fusion.load(unsqueezed(weights, 3))});
    const auto counts = fusion.load(unsqueezed(unsqueezed(holds, 2), 3));
    fusion.store(terms,
                 fusion.map(Formula::kWhere, {counts, product, fusion.load(range.constant(0))}));
  });
  store_sum_along(range, out, terms, 1);
}

void add_input_gradient(PlanBuilder builder, const Blocks& blocks, const View& gradient,
                        const View& weight, const View& out) {
  const PlanBuilder whole = builder.in(DType::kI64);
  const View first_rows = whole.literal(blocks.first_rows);
  const View first_blocks = whole.literal(blocks.first_blocks);
  const View rows = whole.arange({out.shape()[0]});
  const View sequences = sequence_of_each(whole, without_first(first_rows), rows);
  builder.for_each_range(
      {{out, 0}},
      {{whole.map(Formula::kSub, {rows, rows_at(whole, first_rows, sequences)}), 0},
       {rows_at(whole, first_blocks, sequences), 0},
       {rows_at(whole, without_first(first_blocks), sequences), 0},
       {gradient, {}},
       {weight, {}}},
      [stride = blocks.stride](PlanBuilder range, Views to, Views in) {
        gather_row_gradients(range, to[0], in, stride);
      });
}

}  // namespace

void plan_compression(PlanBuilder builder, const Compression& options, const Tensor& input,
                      const Tensor& weight, const Tensor& out) {
  const Blocks blocks(input, weight, options);
  require_same_dtype(out, input);
  require_shape(out, blocks.compressed_shape(input), "a row for each block");
  if (out.count() == 0) return;
  builder.for_each_range(
      {{out, 0}}, {{first_row_of_each(builder, blocks), 0}, {input, {}}, {weight, {}}},
      [size = blocks.size](PlanBuilder range, Views to, Views in) {
        const View rows = rows_of_blocks(range, in[1], in[0], size);
        store_sum_along(range, to[0], range.map(Formula::kMul, {rows, unsqueezed(in[2], 2)}), 1);
      });
}

void plan_compression_backward(PlanBuilder builder, const Compression& options,
                               const Tensor& gradient, const Tensor& input, const Tensor& weight,
                               const Tensor& grad_input, const Tensor& grad_weight) {
  const Blocks blocks(input, weight, options);
  require_same_dtype(gradient, input);
  require_shape(gradient, blocks.compressed_shape(input), "a row for each block");
  require_like(grad_input, input);
  require_like(grad_weight, weight);
  if (gradient.count() == 0) {
    builder.store(grad_input, builder.constant(0));
    builder.store(grad_weight, builder.constant(0));
    return;
  }
  add_input_gradient(builder, blocks, gradient, weight, grad_input);
  add_weight_gradient(builder, blocks, gradient, input, grad_weight);
}

}  // namespace foothill::ops
