// Prepares the inputs of the next step of decoding from the tokens that were just sampled.
#include "math/formula_list.h"
#include "ops/cache/planners.h"

namespace foothill::ops {
namespace {

void check_step(const StepInputs& step, const Tensor& block_tables, int64_t sequences,
                int64_t tokens_each, int64_t block_size) {
  if (block_size < 1) refuse("blockSize is {}; it must be at least 1", block_size);
  require_rank(block_tables, 2);
  if (block_tables.shape()[0] != sequences) {
    refuse("numSeqs is {}; it must be the number of rows of blockTables, {}", sequences,
           block_tables.shape()[0]);
  }
  const int64_t tokens = size_product(sequences, tokens_each, "numSeqs");
  for (const Tensor* tensor : {&step.tokens, &step.positions, &step.lengths, &step.slots}) {
    require_shape(*tensor, {tokens}, "an element for each token of each sequence");
  }
}

// For positions [sequences, tokens], the blocks that the sequences' rows of the tables name.
View blocks_of(PlanBuilder builder, const View& tables, const View& positions, int64_t block_size) {
  return builder.add_temporary(GatherSlices{1}, DType::kI64, positions.shape(), tables,
                               builder.map(Formula::kFloorDiv, {positions, constant(block_size)}));
}

void store_slots(PlanBuilder builder, const View& slots, const View& blocks, const View& positions,
                 int64_t block_size) {
  const View offsets = builder.map(Formula::kRemainder, {positions, constant(block_size)});
  builder.store(slots, Formula::kAddcmul, {offsets, blocks, constant(block_size)}, {/*factor=*/1});
}

// The last token of each row before its first negative one, as [rows, 1].
View last_valid_tokens(PlanBuilder builder, const View& sampled) {
  const View is_valid = builder.map(Formula::kGe, {sampled, builder.constant(0)});
  const View is_leading = builder.add_temporary(Scan{Scan::Kind::kProduct, DType::kI64},
                                                DType::kI64, sampled.shape(), is_valid);
  const View last = builder.sum(sliced(is_leading, 1, 1, sampled.shape()[1] - 1));
  return builder.add_temporary(GatherSlices{1}, DType::kI64, last.shape(), sampled, last);
}

}  // namespace

void plan_advance_step(PlanBuilder builder, const StepInputs& step, const Tensor& sampled,
                       const Tensor& block_tables, int64_t sequences, int64_t queries,
                       int64_t block_size) {
  check_step(step, block_tables, sequences, 1, block_size);
  if (queries < 0 || queries > sequences) {
    refuse("numQueries is {}; it must be from 0 to numSeqs, {}", queries, sequences);
  }
  require_shape(sampled, {queries, 1}, "a token for each of numQueries");
  if (sequences == 0) return;

  builder = builder.in(DType::kI64);
  const auto active = [&](const View& view) { return unsqueezed(sliced(view, 0, 0, queries), 1); };
  const auto pad = [&](const View& view, double value) {
    builder.store(sliced(view, 0, queries, sequences - queries), builder.constant(value));
  };
  // Unlike vLLM, the NPU's operator reads the first row for every sequence, and adds the row's
  // offset to the block that it finds.
  const View positions = builder.clone(active(step.lengths));
  const View first_row = unsqueezed(selected(block_tables, 0, 0), 0, queries);
  const View blocks = builder.map(Formula::kAddcmul,
                                  {blocks_of(builder, first_row, positions, block_size),
                                   builder.arange({queries, 1}), constant(block_tables.shape()[1])},
                                  {/*factor=*/1});
  builder.store(active(step.tokens), sampled);
  builder.store(active(step.positions), positions);
  builder.store(active(step.lengths), Formula::kAdd, {positions, builder.constant(1)});
  store_slots(builder, active(step.slots), blocks, positions, block_size);
  pad(step.tokens, 0);
  pad(step.positions, 0);
  pad(step.slots, -1);
}

void plan_advance_speculative_step(PlanBuilder builder, const StepInputs& step,
                                   const Tensor& sampled, const Tensor& block_tables,
                                   const Tensor& drafts, const Tensor& accepted, int64_t sequences,
                                   int64_t queries, int64_t block_size) {
  require_rank(drafts, 2);
  const int64_t draft_count = drafts.shape()[1];
  check_step(step, block_tables, sequences, draft_count + 1, block_size);
  if (queries != sequences) refuse("numQueries is {}; it must be numSeqs, {}", queries, sequences);
  require_shape(drafts, {sequences, draft_count}, "a row for each sequence");
  require_shape(sampled, {sequences, draft_count + 1}, "one more token than specToken in each row");
  require_shape(accepted, {sequences}, "a number for each sequence");

  builder = builder.in(DType::kI64);
  const auto rows = [&](const View& view) { return split(view, 0, sequences, draft_count + 1); };
  const View one = builder.constant(1);
  const View advance = unsqueezed(builder.map(Formula::kAdd, {accepted, one}), 1);
  const View positions = builder.map(Formula::kAdd, {rows(step.positions), advance});
  const View blocks = blocks_of(builder, block_tables, positions, block_size);
  builder.store(sliced(rows(step.tokens), 1, 0, 1), last_valid_tokens(builder, sampled));
  builder.store(sliced(rows(step.tokens), 1, 1, draft_count), drafts);
  builder.store(rows(step.positions), positions);
  builder.store(rows(step.lengths), Formula::kAdd, {positions, one});
  store_slots(builder, rows(step.slots), blocks, positions, block_size);
}

}  // namespace foothill::ops
