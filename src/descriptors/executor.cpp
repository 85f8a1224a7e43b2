#include "descriptors/executor.h"

#include <cstring>

#include "base/boundary.h"
#include "descriptors/tables.h"
#include "runtime/launch.h"

namespace foothill {

aclnnStatus launch_executor(const char* name, void* workspace, uint64_t workspace_size,
                            aclOpExecutor* executor, aclrtStream stream) {
  return guarded(name, [&] {
    const Executor& work = find(executors, "executor", executor);
    if (work.plan.name != name && std::strcmp(work.plan.name, name) != 0) {
      fail(ACLNN_ERR_PARAM_INVALID, "executor was made by {0}GetWorkspaceSize; launch it with {0}",
           work.plan.name);
    }
    notify(&CallObserver::executor_launched, executor);
    launch(work.plan, work.arguments, {static_cast<std::byte*>(workspace), workspace_size}, stream);
    if (!work.repeatable) executors.erase(executor);
  });
}

}  // namespace foothill
