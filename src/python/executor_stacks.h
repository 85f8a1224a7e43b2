// With its task queue, torch-npu makes an executor on the Python thread, and launches it on a
// thread that runs no Python. Such a launch has the stack of its executor.
#pragma once

#include <mutex>
#include <unordered_map>

#include "base/fork.h"
#include "python/stacks.h"

namespace foothill::python {

class ExecutorStacks {
 public:
  // Both ignore handles of other kinds.
  void add(const void* handle);
  void remove(const void* handle);

  // Between these two, the thread launches the executor.
  void launch(const void* executor);
  static void end_call();

  // The thread's own stack, or else that of the executor that it launches.
  static const Stack* current();

 private:
  ForkSafe<std::mutex> mutex_;
  std::unordered_map<const void*, const Stack*> stacks_;
};

}  // namespace foothill::python
