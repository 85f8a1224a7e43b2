// Host memory that the program has registered, which then counts as pinned.
#pragma once

#include <cstdint>

#include "base/layout.h"
#include "plan/backend.h"

namespace foothill {

void register_host_memory(void* start, uint64_t size);
// Waits for queued work first.
void unregister_host_memory(void* start);

// Whether all of the bytes around `pointer` are in one registered range.
bool is_registered(const void* pointer, Range bytes);

// Of pinned memory that has been freed.
void forget_registrations(const Allocation& pinned);

}  // namespace foothill
