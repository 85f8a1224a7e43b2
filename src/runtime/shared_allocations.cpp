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

struct Entry {
  std::unique_ptr<SharedFile> file;
  bool is_imported;
};

struct Table {
  ForkSafe<std::mutex> mutex;
  std::map<const void*, Entry> by_address;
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
  return table().by_address.at(pointer).file->key();
}

void* import_allocation(uint64_t key, int device) {
  auto file = std::make_unique<SharedFile>(kKind, "key", key);
  void* pointer = allocate(file->pages(false).size, device);
  try {
    const std::lock_guard lock(table().mutex);
    share(allocation_around(pointer).value().padded, {std::move(file), true});
  } catch (...) {
    free_device_memory(pointer);
    throw;
  }
  return pointer;
}

void close_shared_allocation(uint64_t key) {
  std::unique_lock lock(table().mutex);
  const auto with_key = [&](bool is_imported) {
    return std::ranges::find_if(table().by_address, [&](const auto& each) {
      return each.second.file->key() == key && each.second.is_imported == is_imported;
    });
  };
  auto found = with_key(true);
  if (found == table().by_address.end()) found = with_key(false);
  if (found == table().by_address.end()) {
    fail(ACL_ERROR_INVALID_PARAM, "key is not open in this process; close it only once");
  }
  const auto entry = table().by_address.extract(found);
  lock.unlock();
  if (entry.mapped().is_imported) free_device_memory(const_cast<void*>(entry.key()));
}

void forget_shared_allocation(const void* pointer) {
  if (!any_was_shared) return;
  const std::lock_guard lock(table().mutex);
  table().by_address.erase(pointer);
}

}  // namespace foothill
