// The program's virtual memory: reserved addresses, physical memory, and the mappings between them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_rt.h"
#include "base/deadline.h"
#include "base/layout.h"
#include "runtime/shared_file.h"

namespace foothill {

// Throws if the back end has no virtual memory, as all of these do.
int64_t mapping_granularity();

void* reserve_addresses(size_t size);
void release_addresses(void* start);

// `size` rounded up to the granularity. Throws if it is 0 or too large.
int64_t in_granules(size_t size);

// Null if the back end has no memory. `size` is from in_granules.
aclrtDrvMemHandle try_allocate_physical(int64_t size, int device);
void free_physical(aclrtDrvMemHandle handle);

void map_physical(void* address, size_t size, aclrtDrvMemHandle handle);
// Waits for queued work first, or is postponed: see patience_of_free.
void unmap_physical(void* address);
void finish_postponed_unmappings(const Deadline& deadline);

// Returns the key. It waits for queued work.
uint64_t export_physical(aclrtDrvMemHandle handle, bool admits_all);
// Makes memory that is new, and of the file's size, a view of the file.
void import_physical(aclrtDrvMemHandle handle, std::unique_ptr<SharedFile> file);

std::optional<int> device_mapped_at(const void* pointer);

int64_t physical_bytes(int device);

// Grows whenever addresses stop being usable.
uint64_t unmapping_count();

// Throws `status` if some of the bytes around `pointer` are reserved and not mapped. Returns
// whether they are reserved.
bool check_mapped(const char* argument, const void* pointer, Range bytes, aclError status);

}  // namespace foothill
