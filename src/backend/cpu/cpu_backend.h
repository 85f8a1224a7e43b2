#pragma once

#include "base/settings.h"
#include "plan/backend.h"

namespace foothill::cpu {

// The process's one CPU back end, made at the first call that succeeds. It is never destroyed.
Backend& cpu_backend(const Settings& settings);

}  // namespace foothill::cpu
