// Compiled into libascendcl.so, which otherwise keeps its back end to itself.
#pragma once

#include "base/shared.h"
#include "plan/backend.h"

namespace foothill {

FOOTHILL_SHARED Backend& shared_backend();

}  // namespace foothill
