#include "plan/index_fault.h"

#include <fmt/format.h>

namespace foothill {

Error index_fault(const IndexRule& rule, BadIndex bad) {
  const Dims coordinates =
      coordinates_of(bad.position, Dims(std::span(rule.shape).first(rule.rank)));
  return {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
          fmt::format("the index at position {} is {}, outside the valid range [0, {})",
                      to_string(coordinates), bad.value, rule.limit_at(bad.position))};
}

}  // namespace foothill
