// The Ascend chips that Foothill can present itself as.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foothill {

enum class ChipFamily : uint8_t { k910, k310P, k310B, k910B, k910C, k950 };

inline constexpr std::array kChipFamilies{ChipFamily::k910,  ChipFamily::k310P, ChipFamily::k310B,
                                          ChipFamily::k910B, ChipFamily::k910C, ChipFamily::k950};
inline constexpr size_t kChipFamilyCount = kChipFamilies.size();
inline constexpr const char* kDefaultSocName = "Ascend910B3";

struct Chip {
  ChipFamily family;
  std::string soc_name;
  std::optional<int64_t> memory;  // The bytes that a program can allocate, if a source tells them.
};

const char* name(ChipFamily family);

// Takes a family's name or a full name.
std::optional<Chip> find_chip(std::string_view text);
// What find_chip takes, for a message.
std::string accepted_chip_names();

}  // namespace foothill
