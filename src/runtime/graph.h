#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "acl/acl_mdl.h"
#include "plan/recording.h"
#include "runtime/allocations.h"
#include "runtime/stream.h"

namespace foothill {

// Memory that some work uses.
struct UsedMemory {
  const char* work;
  const char* argument;
  const void* pointer;
  Range bytes;
};

// Work that no Recording can hold, so that each replay queues it anew.
struct HostTask {
  std::function<void(const Stream&)> queue;
  std::vector<UsedMemory> memory;
  const void* awaited_word = nullptr;  // Of a value wait.
};

// Launches, copies, fills and host tasks in one order. It keeps the allocations that they use.
class Graph {
 public:
  // Observers know its nodes by `owner`, which is its handle, or its task group's.
  explicit Graph(int device, void* owner = nullptr) : handle_(owner), device_(device) {}

  aclmdlRI handle() const { return handle_; }
  int device() const { return device_; }

  // One thread at a time, and only before `finish`. The work's addresses have been checked.
  void add(const work::Launch& launch);
  void add(const work::Copy& copy);
  void add(const Fill& fill);
  void add(const HostTask& task);
  void add_task_group(aclrtTaskGrp group) { task_groups_.push_back(group); }
  void finish() { is_finished_ = true; }
  void require_finished() const;

  // The name of each launch, copy and fill.
  std::vector<std::string_view> work_names() const;

  void replay(const Stream& stream);
  // For a graph without host tasks: runs it on a queue that observers do not know, and waits.
  void run_now(Queue& queue);

 private:
  friend std::shared_ptr<Graph> create_graph(int device);
  friend void destroy_graph(aclmdlRI graph);

  // What observers are told beyond the recording.
  struct Detail {
    std::optional<Plan> unrewritten;
    Arguments arguments;
    Workspace workspace{};
    int copy_kind = 0;
    size_t node = 0;
  };

  // A run of recorded work, and the host task that follows it, if any does.
  struct Segment {
    std::shared_ptr<Recording> recording = std::make_shared<Recording>();
    std::vector<Detail> details;  // Empty if nobody observes.
    std::function<void(const Stream&)> queue_task;
    size_t node_of_task = 0;
  };

  void use(const UsedMemory& span);
  size_t announce_node();
  void append(Recording::Item item, FunctionRef<Detail()> describe);
  void require_mapped();
  void as_node(size_t node, FunctionRef<void()> replay) const;
  void submit_each(const Segment& segment, const StreamInfo* stream,
                   FunctionRef<void(const Recording::Item&)> give) const;

  aclmdlRI handle_;
  int device_;
  std::atomic<bool> is_finished_{false};
  std::vector<Segment> segments_{1};
  size_t node_count_ = 0;
  std::vector<aclrtTaskGrp> task_groups_;
  KeptAllocations kept_;
  std::vector<UsedMemory> mapped_;                // Virtual memory, which it cannot keep.
  std::atomic<uint64_t> checked_at_{UINT64_MAX};  // The count of unmappings.
};

std::shared_ptr<Graph> create_graph(int device);
std::shared_ptr<Graph> find_graph(aclmdlRI graph);
void destroy_graph(aclmdlRI graph);

}  // namespace foothill
