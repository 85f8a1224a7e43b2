// Calls of any operator on tensors of one element. They have no data, which phase 1 never touches.
#pragma once

#include <optional>
#include <vector>

#include "base/dtype.h"
#include "cli/ops/catalog.h"

namespace foothill::cli {

// In the plainest call, tensors and scalars share one dtype and one rank, numbers are 0, and what
// is optional is absent. Most operators need a few departures from that.
struct PlainCall {
  enum class Shape : uint8_t { kShared, kOneRankLess, kVector, kPair };

  struct Departure {
    std::optional<DType> own_dtype;
    Shape shape = Shape::kShared;  // kPair doubles a tensor's last dimension, or an array's length.
    int number = 0;                // A scalar is 1 less this.
    bool is_given = false;         // Though it is optional.
  };

  DType shared_dtype;
  size_t rank;
  std::vector<Departure> departures;  // One for each parameter.

  DType dtype(size_t parameter) const {
    return departures[parameter].own_dtype.value_or(shared_dtype);
  }
  bool has(const Operator& op, size_t parameter) const {
    return !op.parameters[parameter].is_optional() || departures[parameter].own_dtype ||
           departures[parameter].is_given;
  }

  // Null if the call is refused.
  aclOpExecutor* plan(const Operator& op) const;
};

}  // namespace foothill::cli
