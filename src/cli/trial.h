// Starts the runtime in a child process, since it reads its settings only once. The child writes to
// none of the files that the settings name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/environment.h"

namespace foothill::cli {

struct Trial {
  std::string error;                 // What aclInit says, if it fails.
  std::vector<std::string> devices;  // What does the work of each visible one.
  int64_t memory = 0;                // The first one's.
};

// With this process's environment, and then `changes`.
Trial try_runtime(const Variables& changes = {});

bool has_cuda_plugin();

}  // namespace foothill::cli
