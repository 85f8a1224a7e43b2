#pragma once

#include "plan/backend.h"

namespace foothill::cpu {

// As Backend::share, for a block of allocate_memory, or for the addresses that one is mapped at.
void share_memory(std::byte* data, int64_t size, const SharedPages& pages);

}  // namespace foothill::cpu
