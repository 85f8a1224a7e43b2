// Which families of chips support an operator, by the vendor's pages. It is enforced only if
// FOOTHILL_SOC names a chip.
#pragma once

#include <array>

#include "base/chip.h"
#include "plan/argument.h"

namespace foothill::ops {

// kUnknown: the pages say nothing, so the call is accepted.
enum class ChipSupport : uint8_t { kYes, kNo, kNoBf16, kUnknown };

// In the order of ChipFamily.
using ChipSupports = std::array<ChipSupport, kChipFamilyCount>;

void check_chip_support(const ChipSupports& supports, const Arguments& arguments);

bool chip_is(ChipFamily family);

}  // namespace foothill::ops
