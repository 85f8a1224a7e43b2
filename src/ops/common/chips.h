// What each family of chips supports, by the vendor's pages. It binds only if a chip is named.
#pragma once

#include <string_view>

#include "base/chip.h"
#include "base/shared.h"
#include "plan/argument.h"

namespace foothill::ops {

// Where the pages say nothing, the call is accepted and nothing is claimed.
enum class ChipSupport : uint8_t { kYes, kNo, kNoBf16, kUnknown };

FOOTHILL_SHARED ChipSupport chip_support(std::string_view operator_name, ChipFamily family);

void check_chip_support(const char* operator_name, const Arguments& arguments);

bool chip_is(ChipFamily family);

}  // namespace foothill::ops
