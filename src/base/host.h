// What this process may use of the machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace foothill {

struct ContainerLimits {
  std::optional<int64_t> cpus;  // The quota, rounded up.
  std::optional<int64_t> memory_bytes;
};

// The tightest limits of the process's control groups (version 1 or 2) and their ancestors.
// `root` is where /proc and /sys are found.
ContainerLimits container_limits(const std::string& root = "");

// The CPUs in the affinity mask, capped by the container's quota.
int usable_cpus();

// Physical memory, capped by the container's limit.
int64_t usable_memory();

// Whether `ulimit -v` is in force. Addresses that stand for no memory then count against it too.
bool has_address_limit();

// The size of the last-level caches that this many threads run on, if the system tells it.
// `root` is where /sys is found.
std::optional<int64_t> last_level_cache_bytes(int threads, const std::string& root = "");

}  // namespace foothill
