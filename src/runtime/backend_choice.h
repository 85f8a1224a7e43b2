#pragma once

#include <filesystem>

#include "base/shared.h"
#include "plan/backend.h"

namespace foothill {

// The back end that the settings ask for. Throws if they make no sense.
FOOTHILL_SHARED Backend& backend();

// The profiler's trace, which is apart from that of FOOTHILL_TRACE. Calls must not overlap.
void start_recording(const std::filesystem::path& path);
void stop_recording();

}  // namespace foothill
