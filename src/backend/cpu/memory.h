// Memory for tensors and for kernels' scratch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::cpu {

// Large blocks are mapped, with huge pages where the kernel grants them. Null on failure.
std::byte* allocate_memory(int64_t size);
void release_memory(std::byte* data, int64_t size);

// Returns a block's pages to the system but keeps its addresses. Returns the bytes still held.
int64_t discard_memory(std::byte* data, int64_t size);

// How much to allocate for this much scratch, and the error if that fails.
int64_t scratch_block_size(int64_t size);
[[noreturn]] void refuse_scratch(int64_t size);

// Uninitialised memory for the length of a scope. Each thread keeps a few blocks for reuse, so
// that kernels do not pay for page faults again and again.
class Scratch {
 public:
  explicit Scratch(int64_t size);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::byte* data() const { return data_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  std::byte* data_ = nullptr;
  int64_t size_ = 0;
};

}  // namespace foothill::cpu
