// A part of a graph that the program can replace. A replay reads it only when it gets there, since
// clients queue the replay first, and hold it back with a value wait until they have updated it.
#pragma once

#include <memory>

#include "runtime/graph.h"

namespace foothill {

class TaskGroup : public std::enable_shared_from_this<TaskGroup> {
 public:
  explicit TaskGroup(int device) : device_(device) {}

  aclrtTaskGrp handle() const { return handle_; }
  int device() const { return device_; }

  std::shared_ptr<Graph> work() const;
  // Runs the work that the group has when a stream reaches the task.
  HostTask as_task();
  // The replacement must have as many launches, copies and fills. It takes effect in the stream's
  // order.
  void update(const Stream& stream, const std::shared_ptr<Graph>& replacement);

 private:
  friend std::shared_ptr<TaskGroup> create_task_group(int device);

  int device_;
  aclrtTaskGrp handle_ = nullptr;
  std::shared_ptr<Graph> work_;
};

// Its work is empty, and ready to be captured.
std::shared_ptr<TaskGroup> create_task_group(int device);
std::shared_ptr<TaskGroup> find_task_group(aclrtTaskGrp group);
void destroy_task_group(aclrtTaskGrp group);

}  // namespace foothill
