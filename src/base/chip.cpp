#include "base/chip.h"

#include <algorithm>
#include <array>

namespace foothill {
namespace {

struct Family {
  const char* name;
  std::array<std::string_view, 6> members;  // The first stands for the family.
};

// In the order of ChipFamily. torch-npu takes a bare "Ascend910B" for a chip of the first family,
// so a family's own name is never reported.
constexpr std::array<Family, kChipFamilyCount> kFamilies{{
    {"Ascend910", {"Ascend910A", "Ascend910ProA", "Ascend910ProB", "Ascend910PremiumA"}},
    {"Ascend310P",
     {"Ascend310P3", "Ascend310P1", "Ascend310P2", "Ascend310P4", "Ascend310P5", "Ascend310P7"}},
    {"Ascend310B", {"Ascend310B1", "Ascend310B2", "Ascend310B3", "Ascend310B4"}},
    {"Ascend910B",
     {"Ascend910B3", "Ascend910B1", "Ascend910B2", "Ascend910B2C", "Ascend910B4", "Ascend910B4-1"}},
    {"Ascend910_93",
     {"Ascend910_9391", "Ascend910_9392", "Ascend910_9381", "Ascend910_9382", "Ascend910_9372",
      "Ascend910_9362"}},
    {"Ascend950", {"Ascend950PR", "Ascend950DT"}},
}};

// "Ascend950PR_9599" names an Ascend950PR.
std::string_view without_part_number(std::string_view text) {
  const size_t separator = text.find_last_not_of("0123456789");
  const bool numbered =
      text.starts_with("Ascend950") && separator + 1 < text.size() && text[separator] == '_';
  return numbered ? text.substr(0, separator) : text;
}

}  // namespace

const char* name(ChipFamily family) { return kFamilies[static_cast<size_t>(family)].name; }

std::optional<Chip> find_chip(std::string_view text) {
  if (text.empty()) return std::nullopt;
  for (size_t i = 0; i < kFamilies.size(); ++i) {
    const auto family = static_cast<ChipFamily>(i);
    const auto& members = kFamilies[i].members;
    if (text == name(family)) return Chip{family, std::string(members[0])};
    if (std::find(members.begin(), members.end(), without_part_number(text)) != members.end()) {
      return Chip{family, std::string(text)};
    }
  }
  return std::nullopt;
}

}  // namespace foothill
