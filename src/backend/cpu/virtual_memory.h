#pragma once

#include "plan/virtual_memory.h"

namespace foothill::cpu {

// Physical memory is private pages, which move between a home and the place where they are mapped.
// Unlike a file's, they can be huge, and a fork gives the child its own.
class MovingPages final : public VirtualMemory {
 public:
  std::byte* reserve(int64_t size) override;
  void unreserve(std::byte* addresses, int64_t size) override;
  std::optional<PhysicalMemory> create(int64_t size, int device) override;
  void destroy(const PhysicalMemory& memory) override;
  void map(std::byte* address, const PhysicalMemory& memory) override;
  void unmap(std::byte* address, const PhysicalMemory& memory) override;
  void share(std::byte* address, const PhysicalMemory& memory, const SharedPages& pages) override;
};

}  // namespace foothill::cpu
