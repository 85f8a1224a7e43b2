#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace foothill {

// A mutex that knows its owner.
class Lock {
 public:
  void lock() {
    mutex_.lock();
    owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  // Unlike `lock`, it does not record the owner.
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() {
    owner_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

  // For the handler of SIGSEGV: a crash under the lock must not become a hang.
  bool is_held_by_this_thread() const {
    return owner_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
};

}  // namespace foothill
