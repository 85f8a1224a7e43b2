#include "python/executor_stacks.h"

#include "base/handle_table.h"
#include "python/interpreter.h"

namespace foothill::python {
namespace {

thread_local const Stack* of_launch = nullptr;

bool is_tracked(const void* handle) {
  return has_interpreter() && kind_of(handle) == HandleKind::kExecutor;
}

}  // namespace

void ExecutorStacks::add(const void* handle) {
  const Stack* stack = is_tracked(handle) ? current_stack() : nullptr;
  if (stack == nullptr) return;
  const std::lock_guard lock(mutex_);
  stacks_[handle] = stack;
}

void ExecutorStacks::remove(const void* handle) {
  if (!is_tracked(handle)) return;
  const std::lock_guard lock(mutex_);
  stacks_.erase(handle);
}

void ExecutorStacks::launch(const void* executor) {
  if (!is_tracked(executor)) return;
  const std::lock_guard lock(mutex_);
  const auto known = stacks_.find(executor);
  of_launch = known != stacks_.end() ? known->second : nullptr;
}

void ExecutorStacks::end_call() { of_launch = nullptr; }

const Stack* ExecutorStacks::current() {
  const Stack* own = current_stack();
  return own != nullptr ? own : of_launch;
}

}  // namespace foothill::python
