#include "ops/attention/selection.h"

#include "math/formula_list.h"
#include "ops/attention/packing.h"
#include "ops/attention/scores.h"

namespace foothill::ops {
namespace {

void require_no_window(int64_t keys, const char* name) {
  if (keys < INT32_MAX)
    refuse("{} is {}; it must be at least {}: no window", name, keys, INT32_MAX);
}

void require_lengths(const MaybeTensor& lengths, const char* name, std::string_view layout) {
  if (!lengths && layout != "BSND") refuse("{} is null; the layout {} needs it", name, layout);
  if (lengths) require_rank(*lengths, 1);
}

}  // namespace

Selection::Selection(const SelectionCall& call) : call_(call) {
  const std::string_view layout = call.query_layout;
  if (layout != "BSND" && layout != "TND") {
    refuse(R"(layoutQuery is "{:.32}"; it must be BSND or TND)", layout);
  }
  if (call.key_layout != layout && call.key_layout != "PA_BSND") {
    refuse(R"(layoutKey is "{:.32}"; it must be PA_BSND, or the query's, {})", call.key_layout,
           layout);
  }
  if (call.sparse_mode != kGivenMask && call.sparse_mode != kCausalFromTheEnd) {
    refuse("sparseMode is {}; it must be 0 or 3", call.sparse_mode);
  }
  require_no_window(call.earlier_keys, "preTokens");
  require_no_window(call.later_keys, "nextTokens");
  require_rank(call.query, layout.size());
  query_sizes_ = call.query.layout.dimensions(0, layout.size() - 2).shape;
  require_lengths(call.query_lengths, "actualSeqLengthsQueryOptional", layout);
  require_lengths(call.key_lengths, "actualSeqLengthsKeyOptional", call.key_layout);
  sequences_ = layout == "TND" ? call.query_lengths->count() : query_sizes_[0];
  if (sequences_ == 0 && query_count() > 0) {
    refuse("actualSeqLengthsQueryOptional is empty; the layout TND needs its running totals");
  }
  for (const MaybeTensor* lengths : {&call.query_lengths, &call.key_lengths}) {
    if (*lengths) require_shape(**lengths, {sequences_}, "an element for each sequence");
  }
  read_keys();
}

void Selection::read_keys() {
  const Tensor& key = call_.key;
  const bool is_paged = call_.key_layout == "PA_BSND";
  require_same_dtype(key, call_.query);
  require_rank(key, is_paged ? 4 : call_.key_layout.size());
  Dims shape = key.shape();
  shape.back() = call_.query.shape().back();
  shape[key.rank() - 2] = 1;
  if (call_.key_layout == "BSND") shape[0] = sequences_;
  require_shape(key, shape, "one head, and query's batch and head size");
  if (key.count() == 0) refuse("key has shape {}; it must have elements", to_string(shape));
  capacity_ = shape[key.rank() - 3];
  if (call_.block_table.has_value() != is_paged) {
    refuse("layoutKey is {}; blockTableOptional must be given with PA_BSND, and else null",
           call_.key_layout);
  }
  if (!is_paged) return;
  const Tensor& table = *call_.block_table;
  if (table.rank() != 2 || table.shape()[0] != sequences_ || table.shape()[1] == 0) {
    refuse("{} has shape {}; it must have a row of blocks for each of the {} sequences", table.name,
           to_string(table.shape()), sequences_);
  }
  page_size_ = capacity_;
  capacity_ = size_product(table.shape()[1], page_size_, table.name);
}

Dims Selection::for_each_query(const Dims& sizes) const {
  Dims shape = query_sizes_;
  shape.append(sizes);
  return shape;
}

View Selection::key_rows(PlanBuilder builder, const View& tensor) {
  const int64_t rows = tensor.layout.dimensions(0, tensor.rank() - 1).count();
  return builder.reshape(tensor, {rows, tensor.shape().back()});
}

// For each query, how many keys it sees, and where its sequence begins among the keys or in the
// block table; and then that table.
std::vector<PlanBuilder::Items> Selection::loop_inputs(PlanBuilder builder) const {
  builder = builder.in(DType::kI64);
  const View zero = builder.constant(0);
  View position = builder.arange({query_count()});
  View sequence;
  if (call_.query_layout == "TND") {
    sequence = builder.map(
        Formula::kMinimum,
        {sequence_of_each(builder, *call_.query_lengths, position), constant(sequences_ - 1)});
  } else {
    sequence = builder.map(Formula::kFloorDiv, {position, constant(query_sizes_[1])});
    position = builder.map(Formula::kFmod, {position, constant(query_sizes_[1])});
  }
  const auto own = [&](const MaybeTensor& lengths, int64_t otherwise) {
    return lengths ? rows_at(builder, *lengths, sequence) : filled(otherwise, sequence.shape());
  };
  // This query and the later ones of its sequence. Padding has none.
  const View remaining =
      builder.map(Formula::kSub, {own(call_.query_lengths, query_sizes_.back()), position});

  View count = own(call_.key_lengths, capacity_);
  View start;
  if (call_.key_layout == "TND") {
    const View starts = builder.add_temporary(Concatenate{0}, DType::kI64, {sequences_ + 1},
                                              filled(0, {1}), View(*call_.key_lengths));
    start = rows_at(builder, starts, sequence);
    count = builder.map(Formula::kSub, {count, start});
  } else {
    const int64_t pitch = page_size_ > 0 ? capacity_ / page_size_ : capacity_;
    start = builder.map(Formula::kMul, {sequence, constant(pitch)});
  }
  count = builder.map(Formula::kMinimum, {count, constant(capacity_)});
  if (call_.sparse_mode == kCausalFromTheEnd) {
    count = builder.map(Formula::kAdd,
                        {builder.map(Formula::kSub, {count, remaining}), builder.constant(1)});
  }
  count = builder.map(Formula::kMul, {count, builder.map(Formula::kGt, {remaining, zero})});
  const View table = call_.block_table ? builder.flatten(*call_.block_table) : zero;
  return {{count, 0}, {start, 0}, {table, {}}};
}

Selection::Rows Selection::find_rows(PlanBuilder range, PlanBuilder::Views in,
                                     const View& positions, int64_t page_size) {
  range = range.in(DType::kI64);
  const View is_visible =
      range.map(Formula::kMul, {range.map(Formula::kGe, {positions, range.constant(0)}),
                                range.map(Formula::kLt, {positions, column(in[0])})});
  const auto if_visible = [&](const View& index) {
    return range.map(Formula::kMul, {index, is_visible});
  };
  const auto from_start = [&](const View& index) {
    return if_visible(range.map(Formula::kAdd, {index, column(in[1])}));
  };
  if (page_size == 0) return {is_visible, from_start(positions)};
  const View size = constant(page_size);
  const View blocks =
      rows_at(range, in[2], from_start(range.map(Formula::kFloorDiv, {positions, size})));
  const View within = range.map(Formula::kFmod, {positions, size});
  return {is_visible, if_visible(range.map(Formula::kAddcmul, {within, blocks, size}, {1}))};
}

}  // namespace foothill::ops
