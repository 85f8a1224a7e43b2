#include "runtime/device_memory.h"

#include <utility>

#include "runtime/address_space.h"
#include "runtime/allocations.h"
#include "runtime/backend_choice.h"
#include "runtime/exchange.h"

namespace foothill {
namespace {

// How long an allocation that has failed waits for queued work, in a process with ranks.
constexpr std::chrono::seconds kAllocationTimeout{10};

// `try_allocate` returns null if the back end has no memory.
void* allocate_or_refuse(size_t size, int device, FunctionRef<void*()> try_allocate) {
  const auto has_room = [&] {
    return std::cmp_less_equal(size, backend().capacity(device) - bytes_in_use(device));
  };
  reclaim_idle_memory();
  if (void* result = has_room() ? try_allocate() : nullptr) return result;
  reclaim_memory(deadline_with_ranks(kAllocationTimeout));
  if (has_room()) {
    release_quarantined_blocks();
    if (void* result = try_allocate()) return result;
  }
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "{} bytes could not be allocated, with {} of {} in use; ask for less, or free memory first",
       size, bytes_in_use(device), backend().capacity(device));
}

}  // namespace

void* allocate(size_t size, int device) {
  if (size == 0) fail(ACL_ERROR_INVALID_PARAM, "size is 0; ask for at least 1 byte");
  return allocate_or_refuse(size, device, [&] { return try_allocate_block(size, device); });
}

aclrtDrvMemHandle allocate_physical(size_t size, int device) {
  const int64_t rounded = in_granules(size);
  return allocate_or_refuse(rounded, device,
                            [&] { return try_allocate_physical(rounded, device); });
}

int64_t bytes_in_use(int device) {
  return allocated_bytes(device) + (device != Allocation::kHost ? physical_bytes(device) : 0);
}

void reclaim_memory(const Deadline& deadline) {
  finish_postponed_frees(deadline);
  finish_postponed_unmappings(deadline);
}

void reclaim_idle_memory() { reclaim_memory(Clock::time_point()); }

bool check_access(const char* argument, const void* pointer, Range bytes, aclError status) {
  return check_allocated(argument, pointer, bytes, status) ||
         check_mapped(argument, pointer, bytes, status);
}

}  // namespace foothill
