// Calls of any operator on tiny tensors. They have no data, which phase 1 never touches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/dtype.h"
#include "base/function_ref.h"
#include "cli/ops/catalog.h"

namespace foothill::cli {

// In the plainest call, tensors and scalars share one dtype, tensors have one rank and one element,
// numbers are 0, scalars 1, and what is optional is absent. Most operators need some departures.
struct PlainCall {
  struct Departure {
    std::optional<DType> dtype{};
    std::optional<std::vector<int64_t>> sizes{};
    std::optional<int> number{};
    size_t members = 1;  // Of a list of tensors.
    const char* text = "BSND";
    bool is_given = false;  // Though it is optional.
  };

  DType shared_dtype;
  size_t rank;
  std::vector<Departure> departures;  // One for each parameter.

  DType dtype(size_t parameter) const { return departures[parameter].dtype.value_or(shared_dtype); }
  // A tensor's shape, or an array's values.
  std::vector<int64_t> sizes(const Operator& op, size_t parameter) const;
  bool has(const Operator& op, size_t parameter) const {
    return !op.parameters[parameter].is_optional() || departures[parameter].is_given;
  }

  // Makes the call, and shows `accepted` its executor. Returns the message if it is refused.
  std::optional<std::string> refusal(const Operator& op,
                                     FunctionRef<void(aclOpExecutor*)> accepted) const;
};

}  // namespace foothill::cli
