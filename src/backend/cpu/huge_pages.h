#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"

namespace foothill::cpu {

inline constexpr int64_t kHugePage = 2 * kMiB;

// `size` is a multiple of kHugePage. Null on failure.
inline std::byte* map_huge_pages(int64_t size, int protection = PROT_READ | PROT_WRITE) {
  // A huge page must be aligned, so map one more and trim both ends.
  void* mapping = mmap(nullptr, size + kHugePage, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto lead = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(mapping) % kHugePage);
  std::byte* data = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(data + size, kHugePage - lead);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}

}  // namespace foothill::cpu
