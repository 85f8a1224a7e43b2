// The memory that the program has allocated, so that bad pointers and sizes can be refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>

#include "acl/acl_base.h"
#include "base/deadline.h"
#include "base/layout.h"
#include "plan/backend.h"

namespace foothill {

// Null if the back end has no memory. `device` may be Allocation::kHost.
void* try_allocate_block(size_t size, int device);

// Both wait for queued work first.
void free_device_memory(void* pointer);
void free_host_memory(void* pointer);

int64_t allocated_bytes(int device);

struct LiveAllocation {
  Allocation padded;  // As the back end made it.
  int64_t size;       // What the program asked for.
};

std::optional<LiveAllocation> allocation_around(const void* pointer);

// Freed blocks keep their addresses for a while. This gives them all back to the back end.
void release_quarantined_blocks();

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

// Completes postponed frees, and frees memory that no graph holds any longer, if queued work
// finishes by the deadline.
void finish_postponed_frees(const Deadline& deadline);

// Throws `status` if the bytes around `pointer` were freed, or leave their allocation. Returns
// whether they are in one.
bool check_allocated(const char* argument, const void* pointer, Range bytes, aclError status);

}  // namespace foothill
