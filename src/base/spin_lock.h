#pragma once

#include <atomic>
#include <thread>

namespace foothill {

inline void spin_pause() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

// For a few instructions on the path of every call, where a mutex costs twice the atomic
// operations.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
        wait_for_release();
      }
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait_for_release() const {
    constexpr int kSpinsBeforeYield = 64;
    for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
      spins < kSpinsBeforeYield ? spin_pause() : std::this_thread::yield();
    }
  }

  std::atomic<bool> held_{false};
};

}  // namespace foothill
