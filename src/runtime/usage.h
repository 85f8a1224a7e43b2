// The device memory that each process holds, for npu-smi. A process keeps its counts in a file in
// memory, which others find among its descriptors. So a crash leaves nothing behind.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/settings.h"
#include "base/shared.h"

namespace foothill {

// Adds to this process's count. It neither allocates nor throws.
void publish_usage(int device, int64_t bytes);

struct ProcessUsage {
  int pid;
  std::string name;
  std::array<int64_t, kMaxDevices> bytes;  // By the device's number in the machine.
};

// Of the processes that this user may inspect, in the order of their ids.
FOOTHILL_SHARED std::vector<ProcessUsage> usage_of_processes();

}  // namespace foothill
