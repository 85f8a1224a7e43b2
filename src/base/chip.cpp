#include "base/chip.h"

#include <algorithm>
#include <array>

#include "base/error.h"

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

// docs/reference/chips.md gives the source of each size.
std::optional<int64_t> memory_of(ChipFamily family, std::string_view member) {
  constexpr int64_t kGiB = int64_t{1} << 30;
  if (member == "Ascend910B4") return 32 * kGiB;
  if (family == ChipFamily::k910B) return kGiB * 6097 / 100;  // What is left to programs of 64 GB.
  if (family == ChipFamily::k910C) return 64 * kGiB;
  if (member == "Ascend950DT") return 96 * kGiB;
  if (member == "Ascend310P1") return 48 * kGiB;
  return std::nullopt;
}

// "Ascend950PR_9599" names an Ascend950PR.
std::string_view without_part_number(std::string_view text) {
  const size_t separator = text.find_last_not_of("0123456789");
  const bool numbered =
      text.starts_with("Ascend950") && separator + 1 < text.size() && text[separator] == '_';
  return numbered ? text.substr(0, separator) : text;
}

}  // namespace

const char* name(ChipFamily family) { return kFamilies[static_cast<size_t>(family)].name; }

std::string accepted_chip_names() {
  std::array<const char*, kChipFamilyCount> names{};
  std::ranges::transform(kFamilies, names.begin(), &Family::name);
  return "a family (" + alternatives(names) + ") or a full name such as " + kDefaultSocName;
}

std::optional<Chip> find_chip(std::string_view text) {
  if (text.empty()) return std::nullopt;
  for (size_t i = 0; i < kFamilies.size(); ++i) {
    const auto family = static_cast<ChipFamily>(i);
    const auto& members = kFamilies[i].members;
    const std::string_view soc_name = text == name(family) ? members[0] : text;
    const std::string_view member = without_part_number(soc_name);
    if (std::ranges::count(members, member) > 0) {
      return Chip{family, std::string(soc_name), memory_of(family, member)};
    }
  }
  return std::nullopt;
}

}  // namespace foothill
