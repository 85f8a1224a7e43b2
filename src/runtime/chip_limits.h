// Holds calls to the rules of the chip that Foothill presents itself as.
#pragma once

#include "base/shared.h"
#include "chips/verdict.h"

namespace foothill {

// False if FOOTHILL_SOC is unset and the checker is off, since nobody would hear the verdict.
FOOTHILL_SHARED bool are_calls_judged();

// Tells the observers of the verdict. Throws the NPU's status if FOOTHILL_SOC names a chip that
// refuses the call.
FOOTHILL_SHARED void enforce_chip_limits(const chips::Call& call);

// For a call that meets the condition of a limit of the runtime.
FOOTHILL_SHARED void enforce_chip_limit(const chips::RuleSet& limit);

}  // namespace foothill
