#include "runtime/host_registrations.h"

#include <atomic>
#include <map>
#include <mutex>

#include "base/fork.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

struct Registration {
  intptr_t end;
  bool was_pageable;
};

struct Registrations {
  ForkSafe<std::mutex> mutex;
  std::map<intptr_t, Registration> by_start;
};

Registrations& registrations() {
  static Registrations& instance = *new Registrations;
  return instance;
}

constinit std::atomic<bool> any_was_registered{false};

}  // namespace

void register_host_memory(void* start, uint64_t size) {
  if (size == 0 || size > kMaxSpanBytes) {
    fail(ACL_ERROR_INVALID_PARAM, "size is {}; pass 1 to {}", size, kMaxSpanBytes);
  }
  const auto length = static_cast<int64_t>(size);
  const std::optional<int> owner = device_holding(start);
  if (owner && owner != Allocation::kHost) {
    fail(ACL_ERROR_INVALID_PARAM, "ptr ({}) is device memory; pass host memory", start);
  }
  if (reinterpret_cast<uintptr_t>(start) > INTPTR_MAX - size) {
    fail(ACL_ERROR_INVALID_PARAM, "ptr ({}) and size reach past the last address", start);
  }
  check_access("ptr", start, {0, length}, ACL_ERROR_INVALID_PARAM);
  const auto begin = reinterpret_cast<intptr_t>(start);
  auto& [mutex, by_start] = registrations();
  std::unique_lock lock(mutex);
  auto after = by_start.lower_bound(begin + length);
  if (after != by_start.begin() && (--after)->second.end > begin) {
    fail(ACL_ERROR_INVALID_PARAM,
         "ptr ({}) overlaps memory that is registered; call aclrtHostUnregister first", start);
  }
  by_start.emplace(begin, Registration{begin + length, !owner});
  try {
    if (!owner) backend().pin(static_cast<std::byte*>(start), length);
  } catch (...) {
    by_start.erase(begin);
    throw;
  }
  any_was_registered = true;
  lock.unlock();
  notify(&Observer::host_registered, start, length);
}

void unregister_host_memory(void* start) {
  drain_all_devices();
  std::unique_lock lock(registrations().mutex);
  const auto entry = registrations().by_start.extract(reinterpret_cast<intptr_t>(start));
  if (!entry) {
    fail(ACL_ERROR_INVALID_PARAM,
         "ptr ({}) is not registered; pass what aclrtHostRegister was given, and only once", start);
  }
  if (entry.mapped().was_pageable) backend().unpin(static_cast<std::byte*>(start));
  lock.unlock();
  notify(&Observer::host_unregistered, start);
}

void forget_registrations(const Allocation& pinned) {
  if (!any_was_registered) return;
  const auto begin = reinterpret_cast<intptr_t>(pinned.data);
  auto& [mutex, by_start] = registrations();
  const std::lock_guard lock(mutex);
  by_start.erase(by_start.lower_bound(begin), by_start.lower_bound(begin + pinned.size));
}

bool is_registered(const void* pointer, Range bytes) {
  if (!any_was_registered) return false;
  const auto address = reinterpret_cast<intptr_t>(pointer);
  auto& [mutex, by_start] = registrations();
  const std::lock_guard lock(mutex);
  auto after = by_start.upper_bound(address + bytes.begin);
  return after != by_start.begin() && address + bytes.end <= (--after)->second.end;
}

}  // namespace foothill
