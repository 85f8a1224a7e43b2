// The Ascend chips that Foothill can present itself as.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foothill {

enum class ChipFamily : uint8_t { k910, k310P, k310B, k910B, k910C, k950 };

inline constexpr size_t kChipFamilyCount = 6;
inline constexpr const char* kDefaultSocName = "Ascend910B3";

struct Chip {
  ChipFamily family;
  std::string soc_name;
};

const char* name(ChipFamily family);

// Takes a family's name or a full name.
std::optional<Chip> find_chip(std::string_view text);

}  // namespace foothill
