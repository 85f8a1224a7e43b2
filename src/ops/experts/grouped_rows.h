// Applies layers to rows that lie in consecutive groups.
#pragma once

#include <functional>

#include "ops/experts/layer.h"

namespace foothill::ops::experts {

class GroupedRows {
 public:
  // `ends` has been checked, and may leave rows after the last group.
  GroupedRows(PlanBuilder builder, const View& ends, int64_t count);

  PlanBuilder builder() const { return builder_; }
  // [count, 1]: whether each row is in a group.
  const View& are_used() const { return are_used_; }

  // Of a table [G, W], each row's entry. It broadcasts to [count, W].
  View entries(const View& table) const;

  // x @ weight, in f32. For an int8 x it is in i32, and includes an i32 bias.
  View sums(const Layer& layer, const View& x) const;
  // The layer's result, where a float bias follows the scale [count] of the rows.
  Fusion::Value apply(Fusion& fusion, const Layer& layer, const View& x,
                      const std::optional<View>& row_scale = {}) const;
  // 0 in the rows after the last group.
  Fusion::Value masked(Fusion& fusion, Fusion::Value value) const;

 private:
  void add_listed_products(const View& out, const Layer& layer, const View& x) const;

  PlanBuilder builder_;
  View ends_;
  View groups_;
  View are_used_;
};

// What a range of rows is computed from.
struct RowOperands {
  View x;
  std::optional<View> row_scale;
  std::vector<Layer> layers;
  std::vector<View> tables = {};  // Any others that each range needs whole.
};

// Calls `body` for ranges of the rows of x and of the outputs. It must own what it captures.
using RowBody = std::function<void(const GroupedRows&, PlanBuilder::Views, const RowOperands&)>;
void for_each_row_range(PlanBuilder builder, const std::vector<View>& outputs, const View& ends,
                        RowOperands operands, RowBody body);

}  // namespace foothill::ops::experts
