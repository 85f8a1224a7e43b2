// Allocations that this process has exported to others, or imported from them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// Returns the key. It waits for queued work.
uint64_t export_allocation(void* pointer, size_t size, bool admits_all);
void* import_allocation(uint64_t key, int device);

// Frees an import of the key. Without one, it ends the export.
void close_shared_allocation(uint64_t key);
// For an allocation that has been freed. It needs no memory.
void forget_shared_allocation(const void* pointer);

}  // namespace foothill
