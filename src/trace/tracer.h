#pragma once

#include "plan/observer.h"

namespace foothill::trace {

// Writes to the file that the settings name, and throws if it cannot. It is never destroyed.
Observer& start_tracer(const Settings& settings, Backend& backend);

}  // namespace foothill::trace
