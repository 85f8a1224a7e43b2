// The memory that the program has allocated, so that bad pointers and sizes can be refused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"
#include "base/layout.h"

namespace foothill {

// `device` may be Allocation::kHost.
void* allocate(size_t size, int device);

// Both wait for queued work first.
void free_device_memory(void* pointer);
void free_host_memory(void* pointer);

int64_t bytes_in_use(int device);

// Throws `status` if the bytes around `pointer` were freed or leave the allocation that it is in.
// Returns whether there is such an allocation; if not, it is the program's own memory, and trusted.
bool check_access(const char* argument, const void* pointer, Range bytes, aclError status);

}  // namespace foothill
