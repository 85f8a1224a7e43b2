#pragma once

#include "base/shared.h"
#include "plan/observer.h"

namespace foothill {

// Checks the arguments' addresses, and queues the plan on a stream. Null is the default stream.
FOOTHILL_SHARED void launch(const Plan& plan, const Arguments& arguments, Workspace workspace,
                            aclrtStream stream);

// Throws if the settings make no sense.
FOOTHILL_SHARED void check_settings();

}  // namespace foothill
