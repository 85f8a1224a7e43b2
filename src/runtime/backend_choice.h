#pragma once

#include "base/shared.h"
#include "plan/backend.h"

namespace foothill {

// The back end that the settings ask for. Throws if they make no sense.
FOOTHILL_SHARED Backend& backend();

}  // namespace foothill
