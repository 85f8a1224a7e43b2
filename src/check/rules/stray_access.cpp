#include "check/rules/stray_access.h"

namespace foothill::check {

void report_stray_access(RuleState& rule_state, const Block& block, int64_t address,
                         const Caller& host, const char* action) {
  const auto report = [&](Id id, const char* message, Advice advice) {
    rule_state.report({id, message, advice, {{host, action}}}, {address, address + 1});
  };
  if (block.freer) {
    report(Id::kUseAfterFree, "the host dereferences memory that was freed",
           "free memory only after its last use");
  } else if (block.is_pinned()) {
    report(Id::kOutOfBounds, "the host dereferences an address beside pinned memory",
           "allocate more, or correct the pointer");
  } else {
    report(Id::kHostAccess, "the host dereferences device memory, which crashes on an NPU",
           {"copy the data with aclrtMemcpy, and use the copy",
            "use tensor.cpu() in place of the memory at its data_ptr()"});
  }
}

}  // namespace foothill::check
