#include "runtime/shared_allocations.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/fork.h"
#include "runtime/allocations.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"
#include "runtime/shared_file.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

constexpr SharedFile::Kind kKind = SharedFile::Kind::kAllocation;

// An exporter's lasts until the free, so that a later export gives the pages that importers have.
struct Entry {
  std::unique_ptr<SharedFile> file;
  bool is_imported;
  int64_t opens = 1;
};

struct Table {
  ForkSafe<std::mutex> mutex;
  std::map<void*, Entry, std::less<>> by_address;
};

Table& table() {
  static Table& instance = *new Table;
  return instance;
}

constinit std::atomic<bool> any_was_shared{false};

void share(const Allocation& allocation, Entry entry) {
  backend().share(allocation, entry.file->pages(!entry.is_imported));
  table().by_address.emplace(allocation.data, std::move(entry));
  any_was_shared = true;
  notify(&Observer::memory_shared, allocation.data);
}

auto find_open(uint64_t key, bool is_imported) {
  return std::ranges::find_if(table().by_address, [&](const auto& each) {
    const Entry& entry = each.second;
    return entry.file->key() == key && entry.is_imported == is_imported && entry.opens > 0;
  });
}

// Null unless this process has the key imported.
void* open_again(uint64_t key, int device) {
  const auto found = find_open(key, true);
  if (found == table().by_address.end()) return nullptr;
  const int holder = allocation_around(found->first).value().padded.device;
  if (holder != device) {
    fail(ACL_ERROR_INVALID_PARAM,
         "key is already imported on device {}, and the current device is {}; close it first",
         holder, device);
  }
  ++found->second.opens;
  return found->first;
}

}  // namespace

uint64_t export_allocation(void* pointer, size_t size, bool admits_all) {
  const std::optional<LiveAllocation> live = allocation_around(pointer);
  if (!live || live->padded.data != pointer || live->padded.device == Allocation::kHost) {
    fail(ACL_ERROR_INVALID_PARAM, "devPtr ({}) starts no allocation; pass one from aclrtMalloc",
         pointer);
  }
  if (size == 0 || std::cmp_greater(size, live->size)) {
    fail(ACL_ERROR_INVALID_PARAM, "size is {}; pass the allocation's, {}", size, live->size);
  }
  drain_all_devices();
  const std::lock_guard lock(table().mutex);
  if (!table().by_address.contains(pointer)) {
    share(live->padded, {std::make_unique<SharedFile>(kKind, live->size, admits_all), false});
  }
  Entry& entry = table().by_address.at(pointer);
  if (!entry.is_imported) {
    entry.opens = 1;
    entry.file->offer(admits_all);
  }
  return entry.file->key();
}

void* import_allocation(uint64_t key, int device) {
  auto file = std::make_unique<SharedFile>(kKind, "key", key);
  std::unique_lock lock(table().mutex);
  if (void* known = open_again(key, device)) return known;
  // Allocating and freeing may wait for streams, so neither is done under the lock. Another thread
  // may import the same key meanwhile.
  lock.unlock();
  void* pointer = allocate(file->pages(false).size, device);
  void* known = nullptr;
  try {
    const std::lock_guard again(table().mutex);
    known = open_again(key, device);
    if (known == nullptr) {
      share(allocation_around(pointer).value().padded, {std::move(file), true});
      return pointer;
    }
  } catch (...) {
    free_device_memory(pointer);
    throw;
  }
  free_device_memory(pointer);
  return known;
}

void close_shared_allocation(uint64_t key) {
  std::unique_lock lock(table().mutex);
  auto found = find_open(key, true);
  if (found == table().by_address.end()) found = find_open(key, false);
  if (found == table().by_address.end()) {
    fail(ACL_ERROR_INVALID_PARAM, "key is not open in this process; close it only once");
  }
  if (--found->second.opens > 0) return;
  if (!found->second.is_imported) return found->second.file->withdraw();
  const auto entry = table().by_address.extract(found);
  lock.unlock();
  free_device_memory(entry.key());
}

void forget_shared_allocation(const void* pointer) {
  if (!any_was_shared) return;
  const std::lock_guard lock(table().mutex);
  const auto found = table().by_address.find(pointer);
  if (found != table().by_address.end()) table().by_address.erase(found);
}

}  // namespace foothill
