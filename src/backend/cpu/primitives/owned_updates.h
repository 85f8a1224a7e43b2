// For threads that share a scatter's target, each applying the updates in its own range.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "backend/cpu/prefetch.h"

namespace foothill::cpu {

// Offsets, in elements, into the target and the updates.
struct Update {
  int64_t target;
  int64_t source;
};

// Gathers the owned updates, in order, and hands them to `apply` in batches. Ownership is a coin
// toss, so neither a branch nor the address of a store depends on it.
template <class Apply>
class OwnedUpdates {
 public:
  explicit OwnedUpdates(const Apply& apply) : apply_(apply) {}

  // `locate(i, target)` sets the target of update i and returns whether it is owned. Its source is
  // first_source + i * source_stride.
  template <class Locate>
  [[gnu::always_inline]] void add(int64_t count, int64_t first_source, int64_t source_stride,
                                  const Locate& locate) {
    for (int64_t first = 0; first < count; first += kWordBits) {
      std::array<int64_t, kWordBits> targets;
      uint64_t owned = 0;
      for (int64_t i = std::min(kWordBits, count - first); i-- > 0;) {
        owned += owned + static_cast<uint64_t>(locate(first + i, targets[i]));
      }
      size_t size = size_;
      for (; owned != 0; owned &= owned - 1) {
        const int64_t i = std::countr_zero(owned);
        listed_[size++] = {targets[i], first_source + (first + i) * source_stride};
      }
      size_ = size;
      if (size + kWordBits > listed_.size()) flush();
    }
  }

  void flush() {
    apply_(std::span<const Update>(listed_.data(), size_));
    size_ = 0;
  }

 private:
  static constexpr int64_t kWordBits = 64;

  const Apply& apply_;
  size_t size_ = 0;
  std::array<Update, 1024> listed_;
};

// Calls apply(update) for each, with its target asked for well before.
template <class T, class Apply>
[[gnu::always_inline]] inline void apply_prefetching(const T* target,
                                                     std::span<const Update> listed,
                                                     const Apply& apply) {
  constexpr size_t kAhead = 32;
  const auto announce = [&](size_t i) {
    prefetch_element<Cache::kSecondLevel>(target, listed[i].target);
  };
  for (size_t i = 0; i < std::min(kAhead, listed.size()); ++i) announce(i);
  for (size_t i = 0; i < listed.size(); ++i) {
    if (i + kAhead < listed.size()) announce(i + kAhead);
    apply(listed[i]);
  }
}

}  // namespace foothill::cpu
