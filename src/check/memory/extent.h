#pragma once

#include <optional>

#include "check/memory/written_bytes.h"
#include "check/report/sites.h"

namespace foothill::check {

// Memory that the program was given in one piece: by the runtime, or by a pool of its own.
struct Extent {
  Range bytes;                      // What the program has asked for.
  std::optional<Caller> allocator;  // Nothing while the allocation is under way.
  std::optional<Caller> freer;

  WrittenBytes written;  // Of device memory.
  Range latest_workspace;
  std::optional<Caller> workspace_user;
};

}  // namespace foothill::check
