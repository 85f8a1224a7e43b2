#include "runtime/device_memory.h"

#include <algorithm>
#include <utility>

#include "base/settings.h"
#include "plan/observer.h"
#include "runtime/address_space.h"
#include "runtime/allocations.h"
#include "runtime/backend_choice.h"
#include "runtime/host_registrations.h"
#include "runtime/patience.h"

namespace foothill {
namespace {

// How long an allocation that has failed waits for queued work, if streams may await the host.
constexpr std::chrono::seconds kAllocationTimeout{10};

const char* origin_of_limit(int device) {
  const int64_t capacity = device_capacity(device);
  if (capacity > backend().capacity(device)) return " (this machine has less than FOOTHILL_MEMORY)";
  if (capacity == backend().capacity(device)) return "";
  return settings().device_memory ? " (FOOTHILL_MEMORY)" : " (the card of FOOTHILL_SOC)";
}

// `try_allocate` returns null if the back end has no memory.
void* allocate_or_refuse(size_t size, int device, FunctionRef<void*()> try_allocate) {
  // A device may be given more memory than the back end has.
  const int64_t limit = std::min(device_capacity(device), backend().capacity(device));
  const auto has_room = [&] { return std::cmp_less_equal(size, limit - bytes_in_use(device)); };
  reclaim_idle_memory();
  void* result = has_room() ? try_allocate() : nullptr;
  if (result == nullptr) reclaim_memory(deadline_of_own_wait(kAllocationTimeout));
  if (result == nullptr && has_room()) {
    release_quarantined_blocks();
    result = try_allocate();
  }
  if (device != Allocation::kHost && is_observed()) {
    const auto wanted = static_cast<int64_t>(std::min<size_t>(size, kMaxSpanBytes));
    notify(&Observer::memory_requested, device, wanted,
           bytes_in_use(device) + (result == nullptr ? wanted : 0), result != nullptr);
  }
  if (result == nullptr) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "{} bytes could not be allocated, with {} of {} in use{}; ask for less, or free memory "
         "first",
         size, bytes_in_use(device), limit, origin_of_limit(device));
  }
  return result;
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

int64_t device_capacity(int device) {
  const int64_t backed = backend().capacity(device);
  if (device == Allocation::kHost) return backed;
  if (settings().device_memory) return *settings().device_memory;
  return settings().chip ? std::min(settings().chip->memory.value_or(backed), backed) : backed;
}

int64_t bytes_in_use(int device) {
  return allocated_bytes(device) + (device != Allocation::kHost ? physical_bytes(device) : 0);
}

void reclaim_memory(const Deadline& deadline) {
  finish_postponed_frees(deadline);
  finish_postponed_unmappings(deadline);
}

void reclaim_idle_memory() { reclaim_memory(Clock::time_point()); }

std::optional<int> device_holding(const void* pointer) {
  if (const std::optional<LiveAllocation> live = allocation_around(pointer)) {
    return live->padded.device;
  }
  if (const std::optional<int> device = device_mapped_at(pointer)) return device;
  return is_registered(pointer, {0, 1}) ? std::optional(Allocation::kHost) : std::nullopt;
}

bool check_access(const char* argument, const void* pointer, Range bytes, aclError status) {
  return check_allocated(argument, pointer, bytes, status) ||
         check_mapped(argument, pointer, bytes, status) || is_registered(pointer, bytes);
}

}  // namespace foothill
