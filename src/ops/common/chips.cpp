#include "ops/common/chips.h"

#include <string>
#include <vector>

#include "base/settings.h"
#include "ops/common/checks.h"

namespace foothill::ops {
namespace {

using enum ChipSupport;

std::string accepting_families(const ChipSupports& supports, bool uses_bf16) {
  std::vector<const char*> names;
  for (size_t i = 0; i < kChipFamilyCount; ++i) {
    if (supports[i] == kYes || (supports[i] == kNoBf16 && !uses_bf16)) {
      names.push_back(name(static_cast<ChipFamily>(i)));
    }
  }
  return alternatives(names);
}

}  // namespace

void check_chip_support(const ChipSupports& supports, const Arguments& arguments) {
  if (!settings().chip) return;
  const Chip& chip = *settings().chip;
  const char* bf16_argument = nullptr;
  for (const Argument& argument : arguments) {
    if (bf16_argument == nullptr && argument.dtype == DType::kBF16) bf16_argument = argument.name;
  }
  const ChipSupport support = supports[static_cast<size_t>(chip.family)];
  if (support == kNo) {
    refuse("{} (FOOTHILL_SOC) lacks this operator; {} would accept it", chip.soc_name,
           accepting_families(supports, bf16_argument != nullptr));
  }
  if (support == kNoBf16 && bf16_argument != nullptr) {
    refuse("{} has dtype bfloat16, which {} (FOOTHILL_SOC) does not take here; {} would accept it",
           bf16_argument, chip.soc_name, accepting_families(supports, true));
  }
}

bool chip_is(ChipFamily family) { return settings().chip && settings().chip->family == family; }

}  // namespace foothill::ops
