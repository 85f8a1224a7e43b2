#include "out_of_memory/shortage.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

// The sanitizers map memory before they are ready for code that they have instrumented.
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

// The function that one of those below replaces.
#define NEXT(function) reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function))

namespace foothill::test::shortage {
namespace {

// Relaxed, so that they order nothing and hide no race.
constexpr auto kRelaxed = std::memory_order_relaxed;

bool has_begun = false;
Duration duration_of_shortage;
std::atomic<bool> has_ended{false};
std::atomic<int64_t> points_left{0};
std::atomic<int64_t> blocks{0};
thread_local bool is_outside_the_runtime = false;

bool keeps_threads = false;
std::array<pthread_t, 64> kept_threads;
size_t kept_count = 0;

bool is_refused() {
  if (!has_begun || is_outside_the_runtime || has_ended.load(kRelaxed)) return false;
  const int64_t left = points_left.fetch_sub(1, kRelaxed);
  return duration_of_shortage == Duration::kOneRequest ? left == 0 : left <= 0;
}

void* new_block(size_t size, size_t alignment = alignof(std::max_align_t)) noexcept {
  void* block = nullptr;
  if (is_refused() || posix_memalign(&block, alignment, size) != 0) return nullptr;
  blocks.fetch_add(1, kRelaxed);
  return block;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void delete_block(void* block) noexcept {
  if (block != nullptr) blocks.fetch_sub(1, kRelaxed);
  std::free(block);
}

}  // namespace

void begin_at(int64_t point, Duration duration) {
  is_outside_the_runtime = true;
  points_left = point;
  duration_of_shortage = duration;
  has_begun = true;
}

void end() { has_ended.store(true, kRelaxed); }

bool has_struck() { return points_left.load(kRelaxed) < 0; }

InsideCall::InsideCall() { is_outside_the_runtime = false; }

InsideCall::~InsideCall() { is_outside_the_runtime = true; }

int64_t live_blocks() { return blocks; }

void keep_threads() { keeps_threads = true; }

void join_kept_threads() {
  while (kept_count > 0) pthread_join(kept_threads[--kept_count], nullptr);
}

}  // namespace foothill::test::shortage

using namespace foothill::test::shortage;

// The sanitizers define every form, so none can be left to lead to another.
using Alignment = std::align_val_t;
void* operator new(size_t size) { return or_throw(new_block(size)); }
void* operator new[](size_t size) { return or_throw(new_block(size)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return new_block(size); }
void* operator new[](size_t size, const std::nothrow_t&) noexcept { return new_block(size); }
void* operator new(size_t size, Alignment to) { return or_throw(new_block(size, size_t(to))); }
void operator delete(void* block) noexcept { delete_block(block); }
void operator delete[](void* block) noexcept { delete_block(block); }
void operator delete(void* block, size_t) noexcept { delete_block(block); }
void operator delete[](void* block, size_t) noexcept { delete_block(block); }
void operator delete(void* block, Alignment) noexcept { delete_block(block); }
void operator delete(void* block, size_t, Alignment) noexcept { delete_block(block); }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  void* block = nullptr;
  return is_refused() || posix_memalign(&block, alignment, size) != 0 ? nullptr : block;
}

UNINSTRUMENTED void* mmap(void* address, size_t size, int protection, int flags, int file,
                          off_t offset) noexcept {
  if (!has_begun || !is_refused())
    return NEXT(mmap)(address, size, protection, flags, file, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  return is_refused() ? EAGAIN : NEXT(pthread_create)(thread, attributes, body, argument);
}

int pthread_detach(pthread_t thread) noexcept {
  if (!keeps_threads) return NEXT(pthread_detach)(thread);
  kept_threads.at(kept_count++) = thread;
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
