#include "runtime/task_group.h"

#include <fmt/ranges.h>

#include <mutex>

#include "base/fork.h"
#include "base/handle_table.h"
#include "runtime/backend_choice.h"
#include "runtime/callbacks.h"

namespace foothill {
namespace {

constinit HandleTable<std::shared_ptr<TaskGroup>, HandleKind::kTaskGroup> groups;

// Of every group's work.
constinit ForkSafe<std::mutex> groups_mutex;

aclError status_for(aclrtTaskGrp group) {
  return group == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
}

// The stream's own queue has later work in it by now. A stream's thread serves one device.
Queue& side_queue(int device) {
  thread_local const std::unique_ptr<Queue> queue = backend().make_queue(device);
  return *queue;
}

}  // namespace

std::shared_ptr<Graph> TaskGroup::work() const {
  const std::lock_guard lock(groups_mutex);
  return work_;
}

HostTask TaskGroup::as_task() {
  const auto run = [self = shared_from_this()] {
    self->work()->run_now(side_queue(self->device_));
  };
  return {[run](const Stream& stream) {
            queue_task(stream, {0, true, work::Callback::Kind::kTaskGroup}, run);
          },
          {}};
}

void TaskGroup::update(const Stream& stream, const std::shared_ptr<Graph>& replacement) {
  const std::vector<std::string_view> before = work()->work_names();
  const std::vector<std::string_view> after = replacement->work_names();
  if (before.size() != after.size()) {
    fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
         "the update has [{}], but the task group has [{}]; repeat the calls that were captured",
         fmt::to_string(fmt::join(after, ", ")), fmt::to_string(fmt::join(before, ", ")));
  }
  auto replace = [self = shared_from_this(), other = replacement]() mutable {
    const std::lock_guard lock(groups_mutex);
    self->work_.swap(other);
  };
  stream.queue().idle() ? replace() : stream.queue().call(std::move(replace));
}

std::shared_ptr<TaskGroup> create_task_group(int device) {
  auto group = std::make_shared<TaskGroup>(device);
  group->handle_ = groups.emplace(group);
  try {
    group->work_ = std::make_shared<Graph>(device, group->handle_);
  } catch (...) {
    destroy_task_group(group->handle_);
    throw;
  }
  return group;
}

std::shared_ptr<TaskGroup> find_task_group(aclrtTaskGrp group) {
  return groups.copy(group, "handle", status_for(group));
}

void destroy_task_group(aclrtTaskGrp group) {
  // So that the group goes after the table is unlocked.
  const std::shared_ptr<TaskGroup> last = find_task_group(group);
  groups.erase(group, "handle", status_for(group));
}

}  // namespace foothill
