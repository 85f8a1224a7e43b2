#include "backend/cpu/virtual_memory.h"

#include <sys/mman.h>

#include <bit>
#include <cstring>

#include "backend/cpu/huge_pages.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/shared_memory.h"
#include "base/error.h"

namespace foothill::cpu {
namespace {

// MREMAP_DONTUNMAP, which older C libraries do not name. Without it, another thread could be given
// the addresses that the pages leave.
constexpr int kKeepAddresses = 4;

static_assert(kMappingGranularity % kHugePage == 0);

std::byte* home_of(const PhysicalMemory& memory) { return std::bit_cast<std::byte*>(memory.token); }

void move_pages(std::byte* from, std::byte* to, const PhysicalMemory& memory) {
  const int64_t size = memory.size;
  if (memory.shared) {
    share_memory(to, size, *memory.shared);
  } else if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | kKeepAddresses, to) ==
             MAP_FAILED) {
    // Linux has that flag since 5.7.
    if (mmap(to, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        MAP_FAILED) {
      discard_memory(to, size);
      fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
           "the system refused to move {} bytes of pages; free memory, or raise vm.max_map_count",
           size);
    }
    madvise(to, size, MADV_HUGEPAGE);
    std::memcpy(to, from, size);
  }
  discard_memory(from, size);
}

}  // namespace

std::byte* MovingPages::reserve(int64_t size) { return map_huge_pages(size, PROT_NONE); }

void MovingPages::unreserve(std::byte* addresses, int64_t size) { release_memory(addresses, size); }

std::optional<PhysicalMemory> MovingPages::create(int64_t size, int device) {
  std::byte* home = allocate_memory(size);
  if (home == nullptr) return std::nullopt;
  return PhysicalMemory{std::bit_cast<uint64_t>(home), size, device};
}

void MovingPages::destroy(const PhysicalMemory& memory) {
  release_memory(home_of(memory), memory.size);
}

void MovingPages::map(std::byte* address, const PhysicalMemory& memory) {
  move_pages(home_of(memory), address, memory);
}

void MovingPages::unmap(std::byte* address, const PhysicalMemory& memory) {
  move_pages(address, home_of(memory), memory);
}

void MovingPages::share(std::byte* address, const PhysicalMemory& memory,
                        const SharedPages& pages) {
  share_memory(address != nullptr ? address : home_of(memory), memory.size, pages);
}

}  // namespace foothill::cpu
