#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::cpu {

// The memory for plans' temporaries. A stream keeps it between calls, so that they do not pay for
// page faults again and again. One thread uses it at a time.
class Arena {
 public:
  // The arena's memory, for the length of one plan.
  class Lease {
   public:
    // Throws if the memory cannot be had.
    Lease(Arena& arena, int64_t bytes) : arena_(arena), bytes_(bytes) {
      if (bytes > arena.size_) arena.grow(bytes);
    }
    ~Lease() {
      if (arena_.size_ > 0) arena_.finish_use(bytes_);
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    std::byte* data() const { return arena_.data_; }

   private:
    Arena& arena_;
    int64_t bytes_;
  };

  Arena() = default;
  ~Arena() { release(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  int64_t size() const { return size_; }

  // An arena that this many plans in a row have left half empty is released.
  static constexpr int kPatience = 4096;

 private:
  void grow(int64_t bytes);
  void finish_use(int64_t bytes);
  void release();

  std::byte* data_ = nullptr;
  int64_t size_ = 0;
  int small_uses_ = 0;
};

}  // namespace foothill::cpu
