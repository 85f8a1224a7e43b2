// The system's calls for address ranges.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/arithmetic.h"
#include "check/region.h"

namespace foothill::check {

// A multiple of every system's page size.
inline constexpr int64_t kGranule = 64 * kKiB;

int64_t page_size();

enum class Permission : uint8_t { kNone, kRead, kReadWrite };

// Addresses that fault, and cost no memory.
std::optional<Range> reserve_pages(int64_t size);
// Makes pages so again.
void vacate_pages(Range pages);
void release_pages(Range pages);
// Returns whether it could.
bool protect_pages(Range pages, Permission permission);

// Puts writable pages with these contents in place, in one step for other threads.
bool install_pages(int64_t address, std::span<const std::byte> contents);

// Maps the same new memory at both addresses, so that each can have its own protection.
bool map_twice(int64_t first, int64_t second, int64_t size);

}  // namespace foothill::check
