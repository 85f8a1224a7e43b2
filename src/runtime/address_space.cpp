#include "runtime/address_space.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/handle_table.h"
#include "base/host.h"
#include "base/settings.h"
#include "plan/virtual_memory.h"
#include "queue/held_queue.h"
#include "runtime/backend_choice.h"
#include "runtime/callbacks.h"
#include "runtime/patience.h"
#include "runtime/stream.h"
#include "runtime/usage.h"

namespace foothill {
namespace {

// The latest released reservations keep their addresses, so that a later use is recognised.
uint64_t reservations_kept() { return has_address_limit() ? 0 : 16; }

// So that a pointer just past one reservation is never taken for other memory.
constexpr int64_t kPadding = kMappingGranularity;

constinit std::array<std::atomic<int64_t>, kMaxDevices> physical_totals{};
constinit std::atomic<uint64_t> unmappings{0};
constinit std::atomic<bool> any_was_reserved{false};
constinit std::atomic<bool> has_postponed{false};

VirtualMemory& pages() {
  VirtualMemory* memory = backend().virtual_memory();
  if (memory == nullptr) {
    fail(ACL_ERROR_FEATURE_UNSUPPORTED,
         "this device has no virtual memory; use aclrtMalloc, or set FOOTHILL_DEVICE to cpu");
  }
  return *memory;
}

void count_physical(int device, int64_t bytes) {
  physical_totals[device] += bytes;
  publish_usage(device, bytes);
}

// Lasts as long as its handle or its mapping.
struct Physical {
  Physical() = default;
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;
  ~Physical() {
    if (!memory) return;
    owner->destroy(*memory);
    count_physical(memory->device, -memory->size);
  }

  VirtualMemory* owner = &pages();
  std::optional<PhysicalMemory> memory;
  // These two are under the address space's lock.
  void* mapped_at = nullptr;
  std::unique_ptr<SharedFile> file;
};

constinit HandleTable<std::shared_ptr<Physical>, HandleKind::kPhysicalMemory> physicals;

aclError status_for(aclrtDrvMemHandle handle) {
  return handle == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
}

struct Mapping {
  int64_t end;
  std::shared_ptr<Physical> physical;
  aclrtDrvMemHandle handle;
  bool is_ending = false;         // Queued work may still use it.
  uint64_t postponed_number = 0;  // From 1, in the order of postponing.
};

struct Reservation {
  std::byte* start;
  int64_t size;
  std::map<int64_t, Mapping> mappings;  // By offset.
  uint64_t release_number = 0;          // From 1, once it is released.

  int64_t offset_of(const void* pointer) const {
    return reinterpret_cast<intptr_t>(pointer) - reinterpret_cast<intptr_t>(start);
  }

  // The first offset from `offset` on that is not mapped, or some offset from `end` on.
  int64_t first_gap(int64_t offset, int64_t end) const {
    auto next = mappings.upper_bound(offset);
    if (next == mappings.begin()) return offset;
    for (--next; next != mappings.end() && next->first <= offset && offset < end; ++next) {
      offset = std::max(offset, next->second.end);
    }
    return offset;
  }
};

class AddressSpace {
 public:
  void* reserve(int64_t size) {
    std::unique_lock guard(mutex_);
    std::byte* start = pages().reserve(size + kPadding);
    if (start == nullptr) {
      forget_released(0);
      start = pages().reserve(size + kPadding);
    }
    if (start == nullptr) {
      fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
           "{} bytes of addresses could not be reserved; ask for less, or release others first",
           size);
    }
    try {
      reservations_.emplace(reinterpret_cast<uintptr_t>(start), Reservation{start, size, {}});
    } catch (...) {
      pages().unreserve(start, size + kPadding);
      throw;
    }
    any_was_reserved = true;
    guard.unlock();
    notify(&Observer::reserved, Allocation{start, size, 0});
    return start;
  }

  void release(void* start) {
    std::unique_lock guard(mutex_);
    Reservation& reservation = live_around(start);
    if (reservation.start != start) {
      fail({Misuse::Kind::kOutOfBounds, start}, ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) is {} bytes into a reservation; pass its start", start,
           reservation.offset_of(start));
    }
    if (!reservation.mappings.empty()) {
      fail(ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) still has memory mapped at offset {}; call aclrtUnmapMem first", start,
           reservation.mappings.begin()->first);
    }
    reservation.release_number = ++releases_;
    notify(&Observer::unreserved, Allocation{reservation.start, reservation.size, 0});
    forget_released(reservations_kept());
  }

  void map(void* address, const std::shared_ptr<Physical>& physical, aclrtDrvMemHandle handle) {
    const PhysicalMemory& memory = *physical->memory;
    std::unique_lock guard(mutex_);
    while (is_postponed(address, *physical)) {
      guard.unlock();
      for_each_stream(std::nullopt, [](const Stream& stream) {
        require_not_subscriber_of(callback_point(stream));
      });
      finish_postponed(kNoDeadline);
      guard.lock();
    }
    Reservation& reservation = live_around(address);
    const int64_t offset = reservation.offset_of(address);
    require_vacancy(reservation, address, {offset, offset + memory.size});
    if (physical->mapped_at != nullptr) {
      fail(ACL_ERROR_INVALID_PARAM, "handle is already mapped at {}; call aclrtUnmapMem first",
           physical->mapped_at);
    }
    reservation.mappings.emplace(offset, Mapping{offset + memory.size, physical, handle});
    try {
      pages().map(reservation.start + offset, memory);
    } catch (...) {
      reservation.mappings.erase(offset);
      throw;
    }
    physical->mapped_at = address;
    notify(&Observer::mapped, Allocation{reservation.start + offset, memory.size, memory.device},
           handle);
    if (physical->file) notify(&Observer::memory_shared, address);
  }

  // Returns the key of the memory's file, which is this one unless it has had one before.
  uint64_t share(Physical& physical, std::unique_ptr<SharedFile> file, bool is_new) {
    const std::lock_guard guard(mutex_);
    if (physical.file) {
      if (file->admits_all()) physical.file->offer(true);
      return physical.file->key();
    }
    pages().share(static_cast<std::byte*>(physical.mapped_at), *physical.memory,
                  file->pages(is_new));
    physical.memory->shared = file->pages(false);
    physical.file = std::move(file);
    if (physical.mapped_at != nullptr) notify(&Observer::memory_shared, physical.mapped_at);
    return physical.file->key();
  }

  std::optional<int> device_at(const void* pointer) {
    const std::lock_guard guard(mutex_);
    const Reservation* reservation = around(reinterpret_cast<uintptr_t>(pointer));
    if (reservation == nullptr) return std::nullopt;
    const int64_t offset = reservation->offset_of(pointer);
    auto after = reservation->mappings.upper_bound(offset);
    if (after == reservation->mappings.begin() || (--after)->second.end <= offset) {
      return std::nullopt;
    }
    return after->second.physical->memory->device;
  }

  void unmap(void* address) {
    std::unique_lock guard(mutex_);
    Reservation& reservation = live_around(address);
    const auto entry = reservation.mappings.find(reservation.offset_of(address));
    if (entry == reservation.mappings.end() || entry->second.is_ending) {
      fail({Misuse::Kind::kOutOfBounds, address, 0, 1}, ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) starts no mapping; pass what aclrtMapMem was given, and only once",
           address);
    }
    Mapping& mapping = entry->second;
    const PhysicalMemory& memory = *mapping.physical->memory;
    const Allocation place{reservation.start + entry->first, memory.size, memory.device};
    mapping.is_ending = true;
    notify(&Observer::unmapped, place, mapping.handle);
    guard.unlock();
    bool is_unused = false;
    try {
      is_unused = drain_all_devices(patience_of_free());
      guard.lock();
      if (is_unused) pages().unmap(place.data, memory);
    } catch (...) {
      if (!guard.owns_lock()) guard.lock();
      mapping.is_ending = false;
      notify(&Observer::mapped, place, mapping.handle);
      throw;
    }
    ++unmappings;
    auto node = reservation.mappings.extract(entry);
    if (is_unused) {
      mapping.physical->mapped_at = nullptr;
      return;
    }
    node.key() = reinterpret_cast<intptr_t>(address);
    mapping.postponed_number = ++postponed_count_;
    postponed_.insert(std::move(node));
    has_postponed = true;
  }

  void finish_postponed(const Deadline& deadline) {
    std::unique_lock guard(mutex_);
    const uint64_t last = postponed_count_;
    guard.unlock();
    if (!drain_all_devices(deadline)) return;
    guard.lock();
    std::erase_if(postponed_, [&](const auto& entry) {
      if (entry.second.postponed_number > last) return false;
      Physical& physical = *entry.second.physical;
      pages().unmap(static_cast<std::byte*>(physical.mapped_at), *physical.memory);
      physical.mapped_at = nullptr;
      return true;
    });
    has_postponed = !postponed_.empty();
    forget_released(reservations_kept());
  }

  bool check(const char* argument, const void* pointer, Range bytes, aclError status) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const std::lock_guard guard(mutex_);
    const Reservation* reservation = around(address);
    if (reservation == nullptr && bytes.begin != 0) reservation = around(address + bytes.begin);
    if (reservation == nullptr) return false;
    if (reservation->release_number != 0) {
      fail({Misuse::Kind::kFreedMemory, pointer, bytes.begin, bytes.end}, status,
           "{} ({}) is in a reservation that was released; release it only after its last use",
           argument, pointer);
    }
    const int64_t offset = reservation->offset_of(pointer);
    const int64_t gap = reservation->first_gap(offset + bytes.begin, offset + bytes.end);
    if (gap < offset + bytes.end) {
      fail({Misuse::Kind::kOutOfBounds, pointer, bytes.begin, bytes.end}, status,
           "{} spans bytes [{}, {}) of a reservation, and byte {} is not mapped; map memory there "
           "with aclrtMapMem, or correct the sizes and offsets",
           argument, offset + bytes.begin, offset + bytes.end, gap);
    }
    return true;
  }

 private:
  Reservation* around(uintptr_t address) {
    auto after = reservations_.upper_bound(address);
    if (after == reservations_.begin()) return nullptr;
    auto& [start, reservation] = *--after;
    return address - start < static_cast<uintptr_t>(reservation.size + kPadding) ? &reservation
                                                                                 : nullptr;
  }

  Reservation& live_around(const void* address) {
    Reservation* reservation = around(reinterpret_cast<uintptr_t>(address));
    if (reservation == nullptr) {
      fail(ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) is not reserved; pass an address from aclrtReserveMemAddress", address);
    }
    if (reservation->release_number != 0) {
      fail({Misuse::Kind::kFreedMemory, address}, ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) is in a reservation that was released; release it once, after its last use",
           address);
    }
    return *reservation;
  }

  static void require_vacancy(const Reservation& reservation, const void* address, Range wanted) {
    if (wanted.begin % kMappingGranularity != 0) {
      fail(ACL_ERROR_INVALID_PARAM,
           "virPtr ({}) is {} bytes into its reservation; pass a multiple of {}", address,
           wanted.begin, kMappingGranularity);
    }
    if (wanted.end > reservation.size) {
      fail({Misuse::Kind::kOutOfBounds, address, 0, wanted.size()}, ACL_ERROR_INVALID_PARAM,
           "the mapping would span bytes [{}, {}) of a reservation of {} bytes; reserve more",
           wanted.begin, wanted.end, reservation.size);
    }
    auto after = reservation.mappings.lower_bound(wanted.end);
    if (after != reservation.mappings.begin() && (--after)->second.end > wanted.begin) {
      fail(ACL_ERROR_INVALID_PARAM,
           "bytes [{}, {}) of the reservation are already mapped; call aclrtUnmapMem first",
           after->first, after->second.end);
    }
  }

  // Whether mapping the memory at the address has to wait for a postponed unmapping.
  bool is_postponed(const void* address, const Physical& physical) const {
    const auto begin = reinterpret_cast<intptr_t>(address);
    return std::ranges::any_of(postponed_, [&](const auto& entry) {
      const Physical& old = *entry.second.physical;
      return &old == &physical || (entry.first - physical.memory->size < begin &&
                                   begin < entry.first + old.memory->size);
    });
  }

  void forget_released(uint64_t kept) {
    if (!postponed_.empty()) return;  // A released reservation may still hold such a mapping.
    std::erase_if(reservations_, [&](const auto& entry) {
      const Reservation& old = entry.second;
      if (old.release_number == 0 || old.release_number + kept > releases_) return false;
      pages().unreserve(old.start, old.size + kPadding);
      return true;
    });
  }

  ForkSafe<std::mutex> mutex_;
  std::map<uintptr_t, Reservation> reservations_;
  uint64_t releases_ = 0;
  // By address: mappings that the program has ended, and that queued work may still use.
  std::map<int64_t, Mapping> postponed_;
  uint64_t postponed_count_ = 0;
};

AddressSpace& address_space() {
  static AddressSpace& instance = *new AddressSpace;
  return instance;
}

}  // namespace

int64_t in_granules(size_t size) {
  if (size == 0) fail(ACL_ERROR_INVALID_PARAM, "size is 0; ask for at least 1 byte");
  if (size > kMaxSpanBytes) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "size is {}, more than the limit of {}; ask for less",
         size, kMaxSpanBytes);
  }
  return round_up(static_cast<int64_t>(size), mapping_granularity());
}

int64_t mapping_granularity() {
  pages();
  return kMappingGranularity;
}

void* reserve_addresses(size_t size) { return address_space().reserve(in_granules(size)); }

void release_addresses(void* start) { address_space().release(start); }

aclrtDrvMemHandle try_allocate_physical(int64_t size, int device) {
  const auto physical = std::make_shared<Physical>();
  physical->memory = pages().create(size, device);
  if (!physical->memory) return nullptr;
  count_physical(device, size);
  return physicals.emplace(physical);
}

void free_physical(aclrtDrvMemHandle handle) {
  // So that the memory goes after the table is unlocked.
  const std::shared_ptr<Physical> last = physicals.copy(handle, "handle", status_for(handle));
  physicals.erase(handle, "handle", status_for(handle));
}

void map_physical(void* address, size_t size, aclrtDrvMemHandle handle) {
  const std::shared_ptr<Physical> physical = physicals.copy(handle, "handle", status_for(handle));
  const auto whole = static_cast<size_t>(physical->memory->size);
  if (size > whole || size + kMappingGranularity <= whole) {
    fail(ACL_ERROR_INVALID_PARAM, "size is {}, but handle has {} bytes; map all of them", size,
         whole);
  }
  address_space().map(address, physical, handle);
}

void unmap_physical(void* address) {
  if (const Queue* held = HeldQueue::of_this_thread()) require_not_held(held);
  address_space().unmap(address);
}

void finish_postponed_unmappings(const Deadline& deadline) {
  if (has_postponed && HeldQueue::of_this_thread() == nullptr) {
    address_space().finish_postponed(deadline);
  }
}

uint64_t export_physical(aclrtDrvMemHandle handle, bool admits_all) {
  const std::shared_ptr<Physical> physical = physicals.copy(handle, "handle", status_for(handle));
  auto file = std::make_unique<SharedFile>(SharedFile::Kind::kPhysicalMemory,
                                           physical->memory->size, admits_all);
  drain_all_devices();
  return address_space().share(*physical, std::move(file), true);
}

void import_physical(aclrtDrvMemHandle handle, std::unique_ptr<SharedFile> file) {
  address_space().share(*physicals.copy(handle, "handle", status_for(handle)), std::move(file),
                        false);
}

std::optional<int> device_mapped_at(const void* pointer) {
  return any_was_reserved ? address_space().device_at(pointer) : std::nullopt;
}

int64_t physical_bytes(int device) { return physical_totals[device]; }

uint64_t unmapping_count() { return unmappings; }

bool check_mapped(const char* argument, const void* pointer, Range bytes, aclError status) {
  return any_was_reserved && address_space().check(argument, pointer, bytes, status);
}

}  // namespace foothill
