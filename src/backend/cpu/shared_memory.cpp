#include "backend/cpu/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "backend/cpu/huge_pages.h"

namespace foothill::cpu {
namespace {

[[noreturn]] void refuse(const SharedPages& pages) {
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "{} bytes of shared memory could not be had ({}); free memory", pages.size,
       std::generic_category().message(errno));
}

}  // namespace

void share_memory(std::byte* data, int64_t size, const SharedPages& pages) {
  // A smaller block is a part of the heap.
  if (size < kHugePage) {
    fail(ACL_ERROR_FEATURE_UNSUPPORTED,
         "an allocation of {} bytes has no pages of its own to share; allocate at least 2 MiB",
         pages.size);
  }
  for (int64_t done = 0; pages.is_new && done < pages.size;) {
    const ssize_t count =
        pwrite(pages.descriptor, data + done, pages.size - done, pages.offset + done);
    if (count < 0) refuse(pages);
    done += count;
  }
  if (mmap(data, pages.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, pages.descriptor,
           pages.offset) == MAP_FAILED) {
    refuse(pages);
  }
}

}  // namespace foothill::cpu
