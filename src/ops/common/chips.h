// What each family of chips supports, by the vendor's pages. It binds only if a chip is named.
#pragma once

#include "base/chip.h"
#include "plan/argument.h"

namespace foothill::ops {

void check_chip_support(const char* operator_name, const Arguments& arguments);

bool chip_is(ChipFamily family);

}  // namespace foothill::ops
