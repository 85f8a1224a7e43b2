#include "backend/cpu/arena.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <utility>

#include "backend/cpu/huge_pages.h"
#include "backend/cpu/memory.h"
#include "base/arithmetic.h"
#include "base/poison.h"

namespace foothill::cpu {
namespace {

// Beyond this much, the system may take back an idle arena's pages.
constexpr int64_t kResidentBytes = 16 * kMiB;
constexpr int64_t kLargestKept = 512 * kMiB;

// Under `ulimit -v`, even a mapping without pages takes room from the program's tensors.
bool is_address_space_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void Arena::grow(int64_t bytes) {
  release();
  const int64_t size = scratch_block_size(bytes);
  data_ = allocate_memory(size);
  if (data_ == nullptr) refuse_scratch(bytes);
  size_ = size;
}

void Arena::finish_use(int64_t bytes) {
  small_uses_ = bytes > size_ / 2 || size_ <= kHugePage ? 0 : small_uses_ + 1;
  if (small_uses_ >= kPatience) return release();
  if (bytes <= kResidentBytes) return;
  if (size_ > kLargestKept || is_address_space_limited()) return release();
  madvise(data_ + kResidentBytes, round_up(bytes, kHugePage) - kResidentBytes, MADV_FREE);
}

void Arena::release() {
  const int64_t size = std::exchange(size_, 0);
  small_uses_ = 0;
  unpoison(data_, size);
  release_memory(std::exchange(data_, nullptr), size);
}

}  // namespace foothill::cpu
