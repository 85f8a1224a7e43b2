// The program's allocations, at addresses of the checker's own.
//
// The address that the program gets for device memory faults, and the back end is given another.
// The memory itself stays the back end's, with its huge pages or on its GPU. Pinned memory is
// mapped twice, so that the program can be locked out while a stream works on it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "check/memory/mappings.h"
#include "check/memory/pool.h"
#include "check/report/finding.h"
#include "plan/backend.h"

namespace foothill::check {

struct Block : Extent {
  enum class Kind : uint8_t {
    kMasked,    // Device memory, behind addresses that fault.
    kMirrored,  // Pinned memory, mapped twice.
    kReserved,  // Masked too, and with memory only where it is mapped.
    kPlain,     // At the back end's own address, where neither could be had.
  };

  Kind kind = Kind::kPlain;
  Range territory;     // With the gaps on both sides that catch stray pointers.
  Allocation backing;  // What the back end works on.

  uint64_t resets_before = 0;  // Of its device.
  bool inherited = false;      // From before a fork.
  bool is_retired = false;     // Until then, a graph may keep it beyond its free.
  bool is_shared = false;      // Other processes may write it.
  Mappings mappings;           // Of a reservation.
  std::unique_ptr<Pool> pool;  // Once a region of it has been registered.

  bool is_pinned() const { return backing.device == Allocation::kHost; }
  bool holds(Range range) const {
    return bytes.begin <= range.begin && range.end <= bytes.end &&
           (kind != Kind::kReserved || mappings.cover(range));
  }
  std::byte* backing_of(int64_t address) const {
    return pointer_to(address - bytes.begin + address_of(backing.data));
  }
  // All the pages that stand for memory.
  Range pages() const;
};

// A copy of what names a live region of a pool.
struct PoolRegion {
  Range bytes;
  Caller allocator;
};

class Blocks {
 public:
  // These return the program's address. The second makes its own memory. The last two give null if
  // they cannot.
  std::byte* add(const Allocation& backing);
  std::byte* add_mirrored(int64_t size);
  std::byte* add_reserved(const Allocation& backing);
  // From the back end's size, which has padding, to the program's.
  static void trim(Block& block, int64_t size);
  // Both return what the back end has to retire or release, if anything.
  std::optional<Allocation> retire(const std::byte* data);
  std::optional<Allocation> release(const std::byte* data);

  // The block whose territory has the address, even a freed one. Null for the host's own memory.
  Block* around(int64_t address);
  Block* around(Range bytes);
  bool is_on_device(Range bytes);

  // Host memory that operators may use.
  void register_host(Range bytes) { registered_[bytes.begin] = bytes.end; }
  void unregister_host(int64_t start) { registered_.erase(start); }
  bool is_registered(Range bytes) const {
    auto after = registered_.upper_bound(bytes.begin);
    return after != registered_.begin() && bytes.end <= (--after)->second;
  }

  // Adds the place of the bytes, and who allocated and freed them.
  // In a pool, those are of the region where the bytes begin.
  Finding located(Finding finding, Range bytes);
  Finding located(Finding finding, Range bytes, const PoolRegion& region);

  template <class Visit>
  void for_each_live(const Visit& visit) {
    for (auto& [start, block] : blocks_) {
      if (block.allocator && !block.freer) visit(block);
    }
  }

  // Mirrored memory would be shared with a child, so the child gets a copy from before the fork.
  void prepare_to_fork();
  void restart_in_child();
  void finish_fork() { copies_for_child_.clear(); }

 private:
  std::byte* insert(Block::Kind kind, Range territory, const Allocation& backing);

  std::map<int64_t, Block> blocks_;        // By the start of their territories.
  std::map<int64_t, int64_t> registered_;  // Ends, by starts.
  // Their addresses stay reserved, so that a stale pointer is recognised long after.
  std::deque<Range> released_;
  int64_t released_bytes_ = 0;
  // Of those not yet released.
  int64_t mirrored_count_ = 0;
  int64_t large_masked_count_ = 0;
  std::vector<std::pair<Block*, std::vector<std::byte>>> copies_for_child_;
};

}  // namespace foothill::check
