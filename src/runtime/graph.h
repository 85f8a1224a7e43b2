#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "acl/acl_mdl.h"
#include "plan/recording.h"
#include "runtime/allocations.h"
#include "runtime/stream.h"

namespace foothill {

// Launches, copies and fills in one order. It keeps the allocations that they use.
class Graph {
 public:
  explicit Graph(int device) : device_(device) {}

  aclmdlRI handle() const { return handle_; }
  int device() const { return device_; }

  // One thread at a time, and only before `finish`. The work's addresses have been checked.
  void add(const work::Launch& launch);
  void add(const work::Copy& copy);
  void add(const Fill& fill);
  void finish() { is_finished_ = true; }
  void require_finished() const;

  void replay(const Stream& stream);

 private:
  friend std::shared_ptr<Graph> create_graph(int device);

  // What observers are told beyond the recording.
  struct Detail {
    std::optional<Plan> unrewritten;
    Arguments arguments;
    Workspace workspace{};
    int copy_kind = 0;
  };

  // Of virtual memory, which the graph cannot keep.
  struct Span {
    const char* work;
    const char* argument;
    const void* pointer;
    Range bytes;
  };

  void use(const Span& span);
  void append(Recording::Item item, FunctionRef<Detail()> describe);
  void require_mapped();
  void replay_observed(const Stream& stream, size_t node) const;

  aclmdlRI handle_ = nullptr;
  int device_;
  std::atomic<bool> is_finished_{false};
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  std::vector<Detail> details_;  // Empty if nobody observes.
  KeptAllocations kept_;
  std::vector<Span> mapped_;
  std::atomic<uint64_t> checked_at_{UINT64_MAX};  // The count of unmappings.
};

std::shared_ptr<Graph> create_graph(int device);
std::shared_ptr<Graph> find_graph(aclmdlRI graph);
void destroy_graph(aclmdlRI graph);

}  // namespace foothill
