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

Error block_fault(int64_t sequence, int64_t page, int64_t block, int64_t blocks) {
  return {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
          fmt::format("the block table has {} at [{}, {}]; it must be one of the cache's {} blocks",
                      block, sequence, page, blocks)};
}

Error group_fault(int64_t group, int64_t begin, int64_t end, int64_t rows) {
  return {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
          fmt::format("the group list ends group {} at row {}; that must be from {}, where it "
                      "begins, to {}, the number of rows",
                      group, end, begin, rows)};
}

}  // namespace foothill
