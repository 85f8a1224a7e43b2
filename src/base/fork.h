// fork copies only the calling thread, so a lock that another thread holds would stay locked for
// ever in the child. Locks that are enrolled here are all taken around a fork.
#pragma once

#include <atomic>
#include <new>

namespace foothill {

struct ForkHooks {
  bool (*try_lock)(void* object);
  void (*unlock)(void* object);
  void (*prepare_to_fork)(void* object);
  void (*restart_in_child)(void* object);
};

void enrol_for_fork(void* object, const ForkHooks& hooks);
void withdraw_from_fork(void* object);

// T has try_lock and unlock. It may have prepare_to_fork, which is called once all locks are held,
// and restart_in_child, which the child calls before it unlocks.
template <class T>
void enrol_for_fork(T& object) {
  enrol_for_fork(&object, {[](void* self) { return static_cast<T*>(self)->try_lock(); },
                           [](void* self) { static_cast<T*>(self)->unlock(); },
                           []([[maybe_unused]] void* self) {
                             if constexpr (requires(T & t) { t.prepare_to_fork(); }) {
                               static_cast<T*>(self)->prepare_to_fork();
                             }
                           },
                           []([[maybe_unused]] void* self) {
                             if constexpr (requires(T & t) { t.restart_in_child(); }) {
                               static_cast<T*>(self)->restart_in_child();
                             }
                           }});
}

// Replaces an object that threads which no longer exist may have been using.
template <class T>
void abandon(T& object) {
  new (&object) T;
}

// A lock that is never destroyed, and enrols itself when it is first taken.
template <class Mutex>
class ForkSafe {
 public:
  // Needs memory, so a lock that only frees and destructions take is enrolled beforehand.
  void enrol() {
    if (!enrolled_.load(std::memory_order_acquire)) [[unlikely]] {
      enrol_for_fork(mutex_);
      enrolled_ = true;
    }
  }
  void lock() {
    enrol();
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  Mutex mutex_;
  std::atomic<bool> enrolled_{false};
};

}  // namespace foothill
