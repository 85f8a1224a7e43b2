// A device's memory as a whole: allocations (allocations.h) and virtual memory (address_space.h)
// share its capacity, and a pointer may be of either.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "acl/acl_rt.h"
#include "base/deadline.h"
#include "base/layout.h"
#include "base/shared.h"

namespace foothill {

// If the device is full, these reclaim freed memory and try again before they throw. `allocate`
// also takes Allocation::kHost as its device.
void* allocate(size_t size, int device);
aclrtDrvMemHandle allocate_physical(size_t size, int device);

// The size that the device reports: that of FOOTHILL_MEMORY, of the chip's card, or of the back
// end.
FOOTHILL_SHARED int64_t device_capacity(int device);
int64_t bytes_in_use(int device);

// Completes postponed frees and unmappings, and frees memory that no graph holds any longer, if
// queued work finishes by the deadline. reclaim_idle_memory does not wait.
void reclaim_memory(const Deadline& deadline);
void reclaim_idle_memory();

// Allocation::kHost for pinned and registered memory. Nothing for other host memory, and for what
// is freed or unmapped.
std::optional<int> device_holding(const void* pointer);

// Throws `status` if the bytes around `pointer` were freed, are not mapped, or leave their
// allocation. Returns whether the runtime knows them; if not, they are the program's, and trusted.
bool check_access(const char* argument, const void* pointer, Range bytes, aclError status);

}  // namespace foothill
