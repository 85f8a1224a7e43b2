#include "base/fork.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>

namespace foothill {
namespace {

using Enrolled = std::map<void*, ForkHooks>;

constinit std::mutex enrolled_mutex;

Enrolled& enrolled() {
  // Not on the heap: destructors and fork get here, and cannot report a lack of memory.
  alignas(Enrolled) static std::array<std::byte, sizeof(Enrolled)> storage;
  static Enrolled& instance = *new (storage.data()) Enrolled;
  return instance;
}

void unlock_up_to(Enrolled::iterator end) {
  std::for_each(enrolled().begin(), end, [](auto& entry) { entry.second.unlock(entry.first); });
  enrolled_mutex.unlock();
}

// All or none, again and again, so that no order among the locks has to be known.
void lock_all() {
  while (true) {
    enrolled_mutex.lock();
    const auto busy = std::find_if(enrolled().begin(), enrolled().end(),
                                   [](auto& entry) { return !entry.second.try_lock(entry.first); });
    if (busy == enrolled().end()) return;
    unlock_up_to(busy);
    std::this_thread::yield();
  }
}

void prepare_all() {
  lock_all();
  for (auto& [object, hooks] : enrolled()) hooks.prepare_to_fork(object);
}

void unlock_all() { unlock_up_to(enrolled().end()); }

void restart_all() {
  for (auto& [object, hooks] : enrolled()) hooks.restart_in_child(object);
  unlock_all();
}

}  // namespace

void enrol_for_fork(void* object, const ForkHooks& hooks) {
  [[maybe_unused]] static const int installed =
      pthread_atfork(prepare_all, unlock_all, restart_all);
  const std::lock_guard lock(enrolled_mutex);
  enrolled().emplace(object, hooks);
}

void withdraw_from_fork(void* object) {
  const std::lock_guard lock(enrolled_mutex);
  enrolled().erase(object);
}

}  // namespace foothill
