// The memory that the program has allocated, so that bad pointers and sizes can be refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>

#include "acl/acl_base.h"
#include "base/deadline.h"
#include "base/function_ref.h"
#include "base/layout.h"

namespace foothill {

// `device` may be Allocation::kHost.
void* allocate(size_t size, int device);

// Both wait for queued work first.
void free_device_memory(void* pointer);
void free_host_memory(void* pointer);

// With its physical memory.
int64_t bytes_in_use(int device);

// Calls `try_allocate` if the device has room, and again after reclaiming all that was freed.
// Throws unless it returns true.
void allocate_or_refuse(size_t size, int device, FunctionRef<bool()> try_allocate);

// Allocations whose memory lasts as long as this, though the program may free them.
class KeptAllocations {
 public:
  KeptAllocations() = default;
  KeptAllocations(const KeptAllocations&) = delete;
  KeptAllocations& operator=(const KeptAllocations&) = delete;
  ~KeptAllocations();

  // Returns whether the bytes are in an allocation.
  bool add(const char* argument, const void* pointer, Range bytes);

 private:
  std::set<uintptr_t> starts_;
};

// Until when a free or an unmapping waits for queued work. After that, it is postponed.
Deadline patience_of_free();

// Completes postponed frees and unmappings, and frees what is no longer kept, if queued work
// finishes in time. The second does not wait.
void reclaim_memory(const Deadline& deadline);
void reclaim_idle_memory();

// Throws `status` if the bytes around `pointer` were freed, are not mapped, or leave their
// allocation. Returns whether they are the runtime's; if not, they are the program's, and trusted.
bool check_access(const char* argument, const void* pointer, Range bytes, aclError status);

}  // namespace foothill
