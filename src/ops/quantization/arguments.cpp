#include "ops/quantization/arguments.h"

#include <algorithm>
#include <string>

#include "ops/common/indices.h"

namespace foothill::ops {

void require_choice(const char* argument, std::string_view given,
                    std::initializer_list<std::string_view> choices) {
  if (std::ranges::find(choices, given) != choices.end()) return;
  std::string listed;
  for (const std::string_view choice : choices) {
    listed += fmt::format("{}\"{}\"", listed.empty() ? "" : " or ", choice);
  }
  refuse("{} is \"{}\"; it must be {}", argument, given, listed);
}

bool is_dynamic_mode(std::string_view mode) {
  require_choice("quantMode", mode, {"static", "dynamic"});
  return mode == "dynamic";
}

void require_named_dtype(const char* argument, DType named, const Tensor& out) {
  if (named != out.dtype) {
    refuse("{} is {}; it must be {}'s dtype, {}", argument, name(named), out.name, name(out.dtype));
  }
}

Dims rows_of(const Dims& shape) {
  Dims rows = shape;
  rows.resize(shape.size() - 1);
  return rows;
}

View along_dim(const Tensor& parameter, const Dims& shape, size_t dim) {
  if (parameter.count() == 1) return squeezed(parameter);
  if (shape.empty()) {
    refuse("{} has shape {}; it must have one element", parameter.name,
           to_string(parameter.shape()));
  }
  Dims aligned(shape.size(), 1);
  aligned[dim] = shape[dim];
  if (parameter.shape() != Dims{shape[dim]} && parameter.shape() != aligned) {
    refuse("{} has shape {}; it must have one element, or be [{}] to match dimension {} of {}",
           parameter.name, to_string(parameter.shape()), shape[dim], dim, to_string(shape));
  }
  return reshaped(parameter, aligned).value();
}

MaybeView along_last_dim(const MaybeTensor& parameter, const Dims& shape) {
  if (!parameter) return std::nullopt;
  return along_dim(*parameter, shape, shape.size() - 1);
}

RowGroups::RowGroups(PlanBuilder builder, const MaybeTensor& index, const Dims& shape, Index kind,
                     Rest rest) {
  if (!index) return;
  require_rank(*index, 1);
  count_ = index->count();
  if (count_ == 0) refuse("{} has shape [0]; it must have at least one group", index->name);
  if (element_count(shape) == 0 || (count_ == 1 && rest == Rest::kInLastGroup)) return;
  View ends = rest == Rest::kFault ? View(*index) : sliced(*index, 0, 0, count_ - 1);
  if (kind == Index::kCounts) ends = builder.cumsum(ends);
  const Dims rows = rows_of(shape);
  const View numbers = builder.add_temporary(Search{DType::kI64, true}, DType::kI64, rows, ends,
                                             builder.arange(rows));
  if (rest == Rest::kFault) add_index_check(builder, numbers, count_);
  if (count_ > 1) numbers_ = unsqueezed(numbers, rows.size());
}

MaybeView RowGroups::table(const MaybeTensor& parameter, int64_t width) const {
  if (!parameter) return std::nullopt;
  View rows = *parameter;
  if (rows.rank() == 1) rows = unsqueezed(rows, count_ == 1 ? 0 : 1);
  if (rows.shape() != Dims{count_, width} && rows.shape() != Dims{count_, 1}) {
    refuse("{0} has shape {1}; for {2} group(s) of rows it must be [{2}, {3}] or [{2}]",
           parameter->name, to_string(parameter->shape()), count_, width);
  }
  return numbers_ ? rows : selected(rows, 0, 0);
}

MaybeView RowGroups::look_up(PlanBuilder builder, const MaybeView& table) const {
  if (!table || !numbers_) return table;
  Dims shape = numbers_->shape();
  shape.back() = table->shape().back();
  return builder.add_temporary(GatherSlices{0}, table->dtype, shape, *table,
                               selected(*numbers_, shape.size() - 1, 0));
}

}  // namespace foothill::ops
