// Handles are tokens that name a table's slot and that slot's generation. They are never
// dereferenced, so a stale or foreign one is recognised and cannot crash.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "base/calls.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/spin_lock.h"

namespace foothill {

// A handle's top byte. No user-space address has one of these.
enum class HandleKind : uint8_t {
  kContext = 0x51,
  kStream,
  kEvent,
  kTensor,
  kScalar,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kTensorList,
  kScalarList,
  kExecutor,
  kPhysicalMemory,
  kGraph,
  kLegacyTensor,
  kDataBuffer,
  kAttributes,
  kCommunicator,
  kTaskGroup,
  kProfilerConfig,
};

// For a handle that is or was live.
inline HandleKind kind_of(const void* handle) {
  return static_cast<HandleKind>(reinterpret_cast<uintptr_t>(handle) >> 56U);
}

// Such as "aclTensor".
const char* name(HandleKind kind);

// Says why `argument` is no live handle of the expected kind.
[[noreturn]] void fail_bad_handle(aclError status, const char* argument, const void* handle,
                                  HandleKind expected);
[[noreturn]] void fail_too_many_handles(HandleKind kind, size_t limit);

// Constant-initialised and never destroyed, so it serves static constructors and destructors too.
template <class T, HandleKind Kind>
class HandleTable {
 public:
  template <class... Args>
  void* emplace(Args&&... args) {
    const uint32_t index = claim_slot();
    Slot& slot = *slot_at(index);
    try {
      slot.value.emplace(std::forward<Args>(args)...);
    } catch (...) {
      const std::lock_guard guard(lock_);
      recycle_slot(index);
      throw;
    }
    const uintptr_t generation = ++slot.generation & kGenerationMask;
    const uintptr_t token =
        (static_cast<uintptr_t>(Kind) << kKindShift) | (generation << kIndexBits) | index;
    slot.token.store(token, std::memory_order_release);
    void* handle = reinterpret_cast<void*>(token);  // NOLINT(performance-no-int-to-ptr)
    notify(&CallObserver::handle_created, handle);
    return handle;
  }

  // Null unless the handle is live. For values that no other thread destroys meanwhile.
  T* find(const void* handle) {
    Slot* slot = live_slot(handle);
    return slot != nullptr ? &*slot->value : nullptr;
  }

  T& at(const void* handle, const char* argument, aclError status) {
    T* value = find(handle);
    if (value == nullptr) fail_bad_handle(status, argument, handle, Kind);
    return *value;
  }

  // Safe against another thread's erase.
  T copy(const void* handle, const char* argument, aclError status) {
    const std::lock_guard guard(lock_);
    return at(handle, argument, status);
  }

  // Calls `edit` with the value of a live handle, apart from any copy or erase.
  template <class Edit>
  void change(const void* handle, const Edit& edit) {
    const std::lock_guard guard(lock_);
    if (T* value = find(handle)) edit(*value);
  }

  // Returns whether the handle was live. T's destructor must not use this table.
  bool erase(const void* handle) {
    std::unique_lock guard(lock_);
    Slot* slot = live_slot(handle);
    if (slot == nullptr) return false;
    slot->token.store(0, std::memory_order_relaxed);
    slot->value.reset();
    recycle_slot(reinterpret_cast<uintptr_t>(handle) & kIndexMask);
    guard.unlock();
    notify(&CallObserver::handle_destroyed, handle);
    return true;
  }

  void erase(const void* handle, const char* argument, aclError status) {
    if (!erase(handle)) fail_bad_handle(status, argument, handle, Kind);
  }

 private:
  static constexpr unsigned kKindShift = 56;
  static constexpr unsigned kIndexBits = 26;
  static constexpr uintptr_t kIndexMask = (uintptr_t{1} << kIndexBits) - 1;
  static constexpr uintptr_t kGenerationMask = (uintptr_t{1} << (kKindShift - kIndexBits)) - 1;
  static constexpr size_t kCapacity = kIndexMask + 1;
  static constexpr size_t kSlotsPerChunk = 512;

  struct Slot {
    std::atomic<uintptr_t> token{0};
    uint32_t generation = 0;
    uint32_t next_free = 0;
    std::optional<T> value;
  };

  Slot* slot_at(size_t index) {
    Slot* chunk = chunks_[index / kSlotsPerChunk].load(std::memory_order_acquire);
    return chunk != nullptr ? chunk + index % kSlotsPerChunk : nullptr;
  }

  Slot* live_slot(const void* handle) {
    const auto token = reinterpret_cast<uintptr_t>(handle);
    Slot* slot = token != 0 ? slot_at(token & kIndexMask) : nullptr;
    return slot != nullptr && slot->token.load(std::memory_order_acquire) == token ? slot : nullptr;
  }

  uint32_t claim_slot() {
    const std::lock_guard guard(lock_);
    if (free_count_ > 0) {
      --free_count_;
      return std::exchange(first_free_, slot_at(first_free_)->next_free);
    }
    if (used_ == kCapacity) fail_too_many_handles(Kind, kCapacity);
    if (used_ % kSlotsPerChunk == 0) {
      chunks_[used_ / kSlotsPerChunk].store(new Slot[kSlotsPerChunk], std::memory_order_release);
    }
    return used_++;
  }

  // Under the lock.
  void recycle_slot(uint32_t index) {
    slot_at(index)->next_free = std::exchange(first_free_, index);
    ++free_count_;
  }

  ForkSafe<SpinLock> lock_;
  uint32_t used_ = 0;
  uint32_t free_count_ = 0;
  uint32_t first_free_ = 0;
  std::array<std::atomic<Slot*>, kCapacity / kSlotsPerChunk> chunks_{};
};

}  // namespace foothill
