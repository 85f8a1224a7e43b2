#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "check/memory/blocks.h"

namespace foothill::check {

// Lets a program go on after it has touched an address that faults. A copy of the memory is
// mapped there, and what the program changes in it is written back later.
class HostCopies {
 public:
  HostCopies(Backend& backend, Blocks& blocks) : backend_(backend), blocks_(blocks) {}

  // Returns whether the address can now be used.
  bool map_copy(Block& block, int64_t address);
  void write_back_all();

  // Needs no lock.
  bool any() const { return any_.load(std::memory_order_relaxed); }

 private:
  void store_changes(const Block& block, Range bytes, const std::byte* lent);
  void copy(std::byte* target, const std::byte* source, int64_t size);

  Backend& backend_;
  Blocks& blocks_;
  std::map<int64_t, std::vector<std::byte>> as_lent_;  // By address.
  std::atomic<bool> any_{false};
};

}  // namespace foothill::check
