#include "runtime/allocations.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/fork.h"
#include "base/host.h"
#include "base/poison.h"
#include "base/settings.h"
#include "base/spin_lock.h"
#include "queue/held_queue.h"
#include "runtime/backend_choice.h"
#include "runtime/patience.h"
#include "runtime/stream.h"
#include "runtime/usage.h"

namespace foothill {
namespace {

// The latest freed blocks keep their addresses for a while, so that a second free or a later use
// is recognised instead of hitting somebody else's memory.
constexpr size_t kRememberedBlocks = 256;
constexpr int64_t kRememberedBytes = 16 * kMiB;

// As on an NPU, so that a pointer just past one block is never taken for the next.
constexpr int64_t kPadding = 32;

// So that a synchronisation with nothing to reclaim takes no lock.
constinit std::atomic<bool> has_postponed{false};

// Work that was queued before a free may use the memory until the free has waited for it.
enum class State : uint8_t { kLive, kFreeing, kFreed };

struct Record {
  Allocation allocation;  // With its padding.
  int64_t size;
  State state;
  int64_t held_bytes = 0;  // Once it is freed.
  int64_t keepers = 0;
  bool lives_on = false;    // It is freed, and its keepers still use it.
  bool was_let_go = false;  // By its last keeper, while it was being freed.
  Record* next = nullptr;
};

// Linked through the records, so that freeing needs no memory.
class RecordQueue {
 public:
  size_t size() const { return size_; }
  void push(Record& record) {
    (size_++ == 0 ? first_ : last_->next) = &record;
    last_ = &record;
  }
  Record& pop() {
    --size_;
    return *std::exchange(first_, first_->next);
  }

 private:
  Record* first_ = nullptr;
  Record* last_ = nullptr;
  size_t size_ = 0;
};

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

[[noreturn]] void refuse_freed(const char* argument, const void* pointer, Range bytes,
                               aclError status) {
  fail({Misuse::Kind::kFreedMemory, pointer, bytes.begin, bytes.end}, status,
       "{} ({}) is in memory that was freed; free it only after its last use", argument, pointer);
}

class Ledger {
 public:
  void* allocate(size_t size, int device) {
    const auto wanted = static_cast<int64_t>(size);
    Allocation allocation{nullptr, round_up(wanted, kPadding) + kPadding, device};
    allocation.data = backend().allocate(allocation.size, device);
    if (allocation.data == nullptr) return nullptr;
    try {
      const std::lock_guard guard(lock_);
      records_.emplace(address_of(allocation.data), Record{allocation, wanted, State::kLive});
      count(device, wanted);
    } catch (...) {
      backend().release(allocation);
      throw;
    }
    poison(allocation.data + wanted, allocation.size - wanted);
    notify(&Observer::allocated, Allocation{allocation.data, wanted, device});
    return allocation.data;
  }

  void free(const char* argument, void* pointer, bool on_host) {
    give_up(mark_freed(argument, pointer, on_host), patience_of_free());
  }

  void give_up_postponed(const Deadline& deadline) {
    std::unique_lock guard(lock_);
    const RecordQueue unused = take_postponed();
    guard.unlock();
    give_up(unused, deadline);
  }

  void forget_freed(size_t blocks_kept, int64_t bytes_kept) {
    while (true) {
      std::unique_lock guard(lock_);
      if (remembered_.size() <= blocks_kept && remembered_bytes_ <= bytes_kept) return;
      const Record oldest = remembered_.pop();
      remembered_bytes_ -= oldest.held_bytes;
      records_.erase(address_of(oldest.allocation.data));
      guard.unlock();
      backend().release(oldest.allocation);
    }
  }

  bool keep(const char* argument, const void* pointer, Range bytes, std::set<uintptr_t>& starts) {
    const std::lock_guard guard(lock_);
    Record* record = record_of(pointer, bytes);
    if (record == nullptr) return false;
    if (record->state == State::kFreed) {
      refuse_freed(argument, pointer, bytes, ACL_ERROR_INVALID_PARAM);
    }
    if (starts.insert(address_of(record->allocation.data)).second) ++record->keepers;
    return true;
  }

  void let_go(uintptr_t start) {
    const std::lock_guard guard(lock_);
    Record& record = *record_around(start);
    if (--record.keepers > 0) return;
    record.was_let_go = record.state == State::kFreeing;
    if (!std::exchange(record.lives_on, false)) return;
    count(record.allocation.device, -record.size);
    postponed_.push(record);
    has_postponed = true;
  }

  int64_t bytes_in_use(int device) {
    const std::lock_guard guard(lock_);
    return in_use_[device + 1];
  }

  std::optional<Record> find(const void* pointer, Range bytes) {
    const std::lock_guard guard(lock_);
    const Record* record = record_of(pointer, bytes);
    return record != nullptr ? std::optional(*record) : std::nullopt;
  }

 private:
  void count(int device, int64_t bytes) {
    in_use_[device + 1] += bytes;
    if (device != Allocation::kHost) publish_usage(device, bytes);
  }

  Record* record_around(uintptr_t address) {
    auto after = records_.upper_bound(address);
    if (after == records_.begin()) return nullptr;
    auto& [start, record] = *--after;
    return address - start < static_cast<uintptr_t>(record.allocation.size) ? &record : nullptr;
  }

  // A tensor's address may lie outside its allocation, if its offset leads back in.
  Record* record_of(const void* pointer, Range bytes) {
    Record* record = record_around(address_of(pointer));
    return record != nullptr || bytes.begin == 0 ? record
                                                 : record_around(address_of(pointer) + bytes.begin);
  }

  // A callback cannot wait for its stream, so it leaves its blocks to a later call.
  RecordQueue take_postponed() {
    const bool can_wait = HeldQueue::of_this_thread() == nullptr;
    has_postponed = !can_wait;
    return can_wait ? std::exchange(postponed_, {}) : RecordQueue();
  }

  void postpone(RecordQueue unused) {
    const std::lock_guard guard(lock_);
    while (unused.size() > 0) postponed_.push(unused.pop());
    has_postponed = true;
  }

  void give_up(RecordQueue unused, const Deadline& deadline) {
    if (unused.size() == 0) return;
    if (!drain_all_devices(deadline)) return postpone(unused);
    while (unused.size() > 0) {
      Record& record = unused.pop();
      std::unique_lock guard(lock_);
      // That keeper may have queued a replay after the wait began.
      while (std::exchange(record.was_let_go, false)) {
        guard.unlock();
        drain_all_devices();
        guard.lock();
      }
      record.state = State::kFreed;
      if (record.keepers > 0) {
        record.lives_on = true;
        count(record.allocation.device, record.size);
        continue;
      }
      guard.unlock();
      unpoison(record.allocation.data + record.size, record.allocation.size - record.size);
      int64_t held = backend().retire(record.allocation);
      if (held < record.allocation.size && has_address_limit()) held = record.allocation.size;
      guard.lock();
      remembered_bytes_ += record.held_bytes = held;
      remembered_.push(record);
    }
    forget_freed(kRememberedBlocks, kRememberedBytes);
  }

  // Returns the blocks to give up.
  RecordQueue mark_freed(const char* argument, void* pointer, bool on_host) {
    const Misuse bad_free{Misuse::Kind::kBadFree, pointer};
    std::unique_lock guard(lock_);
    Record* record = record_around(address_of(pointer));
    if (record == nullptr) {
      fail(bad_free, ACL_ERROR_INVALID_PARAM,
           "{} ({}) is not allocated; pass a pointer from {}, and only once", argument, pointer,
           on_host ? "aclrtMallocHost" : "aclrtMalloc");
    }
    const Allocation& allocation = record->allocation;
    if (record->state != State::kLive) {
      fail({Misuse::Kind::kFreedMemory, pointer}, ACL_ERROR_INVALID_PARAM,
           "{} ({}) was already freed; free it only once", argument, pointer);
    }
    if (allocation.data != pointer) {
      fail(bad_free, ACL_ERROR_INVALID_PARAM,
           "{} ({}) is {} bytes into an allocation; pass its start", argument, pointer,
           address_of(pointer) - address_of(allocation.data));
    }
    if ((allocation.device == Allocation::kHost) != on_host) {
      fail(bad_free, ACL_ERROR_INVALID_PARAM, "{} ({}) is {}", argument, pointer,
           on_host ? "device memory; free it with aclrtFree"
                   : "host memory; free it with aclrtFreeHost");
    }
    postponed_.push(*record);
    record->state = State::kFreeing;
    count(allocation.device, -record->size);
    const RecordQueue unused = take_postponed();
    const Allocation asked_for{allocation.data, record->size, allocation.device};
    guard.unlock();
    notify(&Observer::freed, asked_for);
    return unused;
  }

  ForkSafe<SpinLock> lock_;
  std::map<uintptr_t, Record> records_;
  std::array<int64_t, kMaxDevices + 1> in_use_{};  // The host comes first.
  RecordQueue postponed_;
  RecordQueue remembered_;
  int64_t remembered_bytes_ = 0;
};

Ledger& ledger() {
  static Ledger& instance = *new Ledger;
  return instance;
}

}  // namespace

void* try_allocate_block(size_t size, int device) { return ledger().allocate(size, device); }

void free_device_memory(void* pointer) { ledger().free("devPtr", pointer, false); }

void free_host_memory(void* pointer) { ledger().free("hostPtr", pointer, true); }

int64_t allocated_bytes(int device) { return ledger().bytes_in_use(device); }

std::optional<LiveAllocation> allocation_around(const void* pointer) {
  const std::optional<Record> record = ledger().find(pointer, {});
  if (!record || record->state != State::kLive) return std::nullopt;
  return LiveAllocation{record->allocation, record->size};
}

void release_quarantined_blocks() { ledger().forget_freed(0, 0); }

KeptAllocations::~KeptAllocations() {
  for (const uintptr_t start : starts_) ledger().let_go(start);
}

bool KeptAllocations::add(const char* argument, const void* pointer, Range bytes) {
  return ledger().keep(argument, pointer, bytes, starts_);
}

void finish_postponed_frees(const Deadline& deadline) {
  if (has_postponed) ledger().give_up_postponed(deadline);
}

bool check_allocated(const char* argument, const void* pointer, Range bytes, aclError status) {
  const std::optional<Record> record = ledger().find(pointer, bytes);
  if (!record) return false;
  if (record->state == State::kFreed) refuse_freed(argument, pointer, bytes, status);
  const auto offset =
      static_cast<int64_t>(address_of(pointer) - address_of(record->allocation.data));
  if (offset + bytes.begin < 0 || offset + bytes.end > record->size) {
    fail(
        {Misuse::Kind::kOutOfBounds, pointer, bytes.begin, bytes.end}, status,
        "{} spans bytes [{}, {}) of an allocation of {} bytes; allocate more, or correct the sizes "
        "and offsets",
        argument, offset + bytes.begin, offset + bytes.end, record->size);
  }
  return true;
}

}  // namespace foothill
