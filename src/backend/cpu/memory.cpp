#include "backend/cpu/memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <new>
#include <utility>

#include "backend/cpu/huge_pages.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/poison.h"
#include "plan/backend.h"

namespace foothill::cpu {
namespace {

bool is_mapped(int64_t size) { return size >= kHugePage; }

// The blocks that one thread's scratch has given back.
class ScratchCache {
 public:
  struct Entry {
    std::byte* data = nullptr;
    int64_t size = 0;
  };

  // A key and not a thread_local object: kernels may run in an exit handler, after the main
  // thread's objects have been destroyed.
  static ScratchCache* of_this_thread() {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void* cache) { delete static_cast<ScratchCache*>(cache); });
      return created;
    }();
    auto* cache = static_cast<ScratchCache*>(pthread_getspecific(key));
    if (cache == nullptr) {
      cache = new (std::nothrow) ScratchCache;
      pthread_setspecific(key, cache);
    }
    return cache;
  }

  ~ScratchCache() {
    for (const Entry& entry : entries_) release_memory(entry.data, entry.size);
  }

  // The smallest block that is large enough, or an empty entry.
  Entry take(int64_t size) {
    Entry* best = nullptr;
    for (Entry& entry : entries_) {
      if (entry.size >= size && (best == nullptr || entry.size < best->size)) best = &entry;
    }
    return best != nullptr ? std::exchange(*best, {}) : Entry{};
  }

  // Releases the blocks that have been unused for longest, if there are too many bytes or blocks.
  void keep(Entry block) {
    if (block.size > kMostBytes) return release_memory(block.data, block.size);
    for (Entry& entry : entries_) {
      if (block.data != nullptr) std::swap(entry, block);
    }
    release_memory(block.data, block.size);
    int64_t bytes = 0;
    for (Entry& entry : entries_) {
      if (bytes + entry.size > kMostBytes) {
        release_memory(entry.data, entry.size);
        entry = {};
      }
      bytes += entry.size;
    }
  }

 private:
  static constexpr int64_t kMostBytes = 14 * kMiB;
  std::array<Entry, 16> entries_;  // The latest is first.
};

}  // namespace

std::byte* allocate_memory(int64_t size) {
  if (is_mapped(size)) return map_huge_pages(round_up(size, kHugePage));
  return static_cast<std::byte*>(
      std::aligned_alloc(kAllocationAlignment, round_up(size, kAllocationAlignment)));
}

void release_memory(std::byte* data, int64_t size) {
  if (is_mapped(size)) {
    munmap(data, round_up(size, kHugePage));
  } else {
    std::free(data);
  }
}

int64_t discard_memory(std::byte* data, int64_t size) {
  if (!is_mapped(size)) return size;
  // A fresh mapping, unlike MADV_DONTNEED, also ends the claim on the system's commit limit.
  const void* mapping = mmap(data, round_up(size, kHugePage), PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  return mapping == MAP_FAILED ? size : 0;
}

// On small pages, a block that should fill the second-level cache collides with itself there.
int64_t scratch_block_size(int64_t size) {
  return round_up(size, size >= kHugePage / 8 ? kHugePage : kAllocationAlignment);
}

void refuse_scratch(int64_t size) {
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "{} bytes of scratch memory could not be had; free memory, or use smaller tensors or ones "
       "that do not overlap",
       size);
}

Scratch::Scratch(int64_t size) {
  if (size == 0) return;
  if (ScratchCache* cache = ScratchCache::of_this_thread()) {
    const ScratchCache::Entry entry = cache->take(size);
    data_ = entry.data;
    size_ = entry.size;
  }
  if (data_ == nullptr) {
    size_ = scratch_block_size(size);
    data_ = allocate_memory(size_);
  }
  if (data_ == nullptr) refuse_scratch(size);
  poison(data_ + size, size_ - size);
}

Scratch::~Scratch() {
  if (data_ == nullptr) return;
  unpoison(data_, size_);
  if (ScratchCache* cache = ScratchCache::of_this_thread()) {
    cache->keep({data_, size_});
  } else {
    release_memory(data_, size_);
  }
}

}  // namespace foothill::cpu
