#include "ops/common/chips.h"

#include <array>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "ops/common/checks.h"

namespace foothill::ops {
namespace {

using enum ChipSupport;

struct Row {
  std::string_view name;
  std::array<ChipSupport, kChipFamilyCount> support;  // In the order of ChipFamily.
};

// clang-format off
constexpr auto kTable = std::to_array<Row>({
    //                                           910      310P     310B      910B  910_93    950
    {"aclnnInplaceRandomWithoutFromToTensor", {kNo,     kNo,     kNo,      kNo,  kNo,      kYes}},
    {"aclnnInplaceReciprocal",                {kNoBf16, kNoBf16, kNoBf16,  kYes, kUnknown, kUnknown}},
    {"aclnnRemainderTensorTensor",            {kNoBf16, kNoBf16, kUnknown, kYes, kYes,     kUnknown}},
    {"aclnnInplaceRemainderTensorTensor",     {kNoBf16, kNoBf16, kUnknown, kYes, kYes,     kUnknown}},
    {"aclnnScatterNd",                        {kNoBf16, kNoBf16, kNo,      kYes, kUnknown, kUnknown}},
    {"aclnnTake",                             {kNoBf16, kNo,     kNo,      kYes, kYes,     kUnknown}},
});
// clang-format on

const Row* find_row(std::string_view operator_name) {
  for (const Row& row : kTable) {
    if (row.name == operator_name) return &row;
  }
  return nullptr;
}

std::string accepting_families(const Row& row, bool uses_bf16) {
  std::vector<const char*> names;
  for (size_t i = 0; i < kChipFamilyCount; ++i) {
    if (row.support[i] == kYes || (row.support[i] == kNoBf16 && !uses_bf16)) {
      names.push_back(name(static_cast<ChipFamily>(i)));
    }
  }
  return alternatives(names);
}

void check_row(const Row& row, const Chip& chip, const Arguments& arguments) {
  const char* bf16_argument = nullptr;
  for (const Argument& argument : arguments) {
    if (bf16_argument == nullptr && argument.dtype == DType::kBF16) bf16_argument = argument.name;
  }
  const ChipSupport support = row.support[static_cast<size_t>(chip.family)];
  if (support == kNo) {
    refuse("{} (FOOTHILL_SOC) lacks this operator; {} would accept it", chip.soc_name,
           accepting_families(row, bf16_argument != nullptr));
  }
  if (support == kNoBf16 && bf16_argument != nullptr) {
    refuse("{} has dtype bfloat16, which {} (FOOTHILL_SOC) does not take here; {} would accept it",
           bf16_argument, chip.soc_name, accepting_families(row, true));
  }
}

}  // namespace

ChipSupport chip_support(std::string_view operator_name, ChipFamily family) {
  const Row* row = find_row(operator_name);
  return row != nullptr ? row->support[static_cast<size_t>(family)] : kUnknown;
}

void check_chip_support(const char* operator_name, const Arguments& arguments) {
  const std::optional<Chip>& chip = settings().chip;
  if (!chip) return;
  if (const Row* row = find_row(operator_name)) check_row(*row, *chip, arguments);
}

bool chip_is(ChipFamily family) { return settings().chip && settings().chip->family == family; }

}  // namespace foothill::ops
