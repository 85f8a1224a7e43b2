// The arguments that the family's operators share: modes, scales, and groups of rows.
#pragma once

#include <initializer_list>
#include <string_view>

#include "ops/common/modes.h"
#include "ops/quantization/ranges.h"

namespace foothill::ops {

void require_choice(const char* argument, std::string_view given,
                    std::initializer_list<std::string_view> choices);

// Whether quantMode is "dynamic" and not "static".
bool is_dynamic_mode(std::string_view mode);

// That a dtype parameter names out's.
void require_named_dtype(const char* argument, DType named, const Tensor& out);

// The shape without its last dimension.
Dims rows_of(const Dims& shape);

// A parameter with one element, or with one for each index along dimension `dim` of `shape`, as a
// view that broadcasts to `shape`.
View along_dim(const Tensor& parameter, const Dims& shape, size_t dim);
// The same for the last dimension. An absent one stays so.
MaybeView along_last_dim(const MaybeTensor& parameter, const Dims& shape);

// Runs of consecutive rows, each of which has its own row of some tables. Without an index, all
// rows are one group.
class RowGroups {
 public:
  enum class Index : uint8_t { kEnds, kCounts };
  // What becomes of rows after the last group.
  enum class Rest : uint8_t { kFault, kInLastGroup };

  RowGroups() = default;
  RowGroups(PlanBuilder builder, const MaybeTensor& index, const Dims& shape, Index kind,
            Rest rest);

  // A parameter with `width` elements, or one, for each group.
  MaybeView table(const MaybeTensor& parameter, int64_t width) const;

  void list(RangeOperands& operands) { operands.read(numbers_); }
  void list_table(RangeOperands& operands, MaybeView& table) const {
    operands.read(table, numbers_ ? 2 : 0);
  }
  // What the table holds for each row.
  MaybeView look_up(PlanBuilder builder, const MaybeView& table) const;

 private:
  int64_t count_ = 1;
  MaybeView numbers_;  // Each row's group, as [..., 1]. One group needs none.
};

}  // namespace foothill::ops
