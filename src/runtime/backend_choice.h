#pragma once

#include "plan/backend.h"

namespace foothill {

// The back end that the settings ask for. Throws if they make no sense.
Backend& backend();

}  // namespace foothill
