#pragma once

#include "aclnn/acl_meta.h"
#include "base/shared.h"
#include "plan/argument.h"
#include "plan/plan.h"

namespace foothill {

// What phase 1 leaves for phase 2. It refers to no descriptor.
struct Executor {
  explicit Executor(const char* name) { plan.name = name; }

  Plan plan;
  Arguments arguments;
  bool repeatable = false;
};

// Phase 2 of the operator `name`, as an entry point.
FOOTHILL_SHARED aclnnStatus launch_executor(const char* name, void* workspace,
                                            uint64_t workspace_size, aclOpExecutor* executor,
                                            aclrtStream stream);

}  // namespace foothill
