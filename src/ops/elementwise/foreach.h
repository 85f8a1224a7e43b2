// Applies a planner of tensors to each member of some lists.
#pragma once

#include <tuple>

#include "ops/elementwise/elementwise.h"

namespace foothill::ops {

// A scalar is shared by all members.
inline const Tensor& list_member(const Tensor& scalar, size_t /*position*/) { return scalar; }
const Tensor& list_member(Tensor&& scalar, size_t position) = delete;
inline const Tensor& list_member(const Tensors& list, size_t position) { return list[position]; }

inline void require_list_length(const Tensor& /*scalar*/, size_t /*length*/) {}
inline void require_list_length(const Tensors& list, size_t length) {
  if (list.size() == length) return;
  refuse("{} has length {}; it must be that of the other lists, {}",
         list.empty() ? "a list" : list[0].name, list.size(), length);
}

// The last argument is a list, and the others are lists or scalars.
template <class Planner, class... Operands>
void plan_foreach(PlanBuilder builder, const Planner& planner, const Operands&... operands) {
  const size_t length = std::get<sizeof...(Operands) - 1>(std::tie(operands...)).size();
  (require_list_length(operands, length), ...);
  for (size_t i = 0; i < length; ++i) planner(builder, list_member(operands, i)...);
}

}  // namespace foothill::ops
