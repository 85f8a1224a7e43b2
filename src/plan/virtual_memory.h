// Addresses and memory that a back end hands out apart. The runtime has checked every argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/arithmetic.h"
#include "plan/backend.h"

namespace foothill {

// Every size and address below is a multiple of this.
inline constexpr int64_t kMappingGranularity = 2 * kMiB;

struct PhysicalMemory {
  uint64_t token;  // The back end's own.
  int64_t size;
  int device;
  std::optional<SharedPages> shared = std::nullopt;
};

class VirtualMemory {
 public:
  virtual ~VirtualMemory() = default;

  // Null if the request cannot be met.
  virtual std::byte* reserve(int64_t size) = 0;
  virtual void unreserve(std::byte* addresses, int64_t size) = 0;

  // Nothing if the request cannot be met.
  virtual std::optional<PhysicalMemory> create(int64_t size, int device) = 0;
  virtual void destroy(const PhysicalMemory& memory) = 0;

  // Memory is in one place at a time, and keeps its contents. These change nothing if they throw.
  virtual void map(std::byte* address, const PhysicalMemory& memory) = 0;
  virtual void unmap(std::byte* address, const PhysicalMemory& memory) = 0;

  // As Backend::share. `address` is where the memory is mapped, or null. The caller then keeps the
  // pages in `memory`.
  virtual void share(std::byte* address, const PhysicalMemory& memory,
                     const SharedPages& pages) = 0;
};

}  // namespace foothill
