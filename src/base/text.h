#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace foothill {

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

// The bytes of the first character of a text that has some, or 0 if they are not UTF-8.
inline size_t utf8_character_size(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) return 1;
  if (size == 1 || size > std::min<size_t>(text.size(), 4)) return 0;
  uint32_t code = lead & (0x7FU >> size);
  for (const char c : text.substr(1, size - 1)) {
    if (std::countl_one(static_cast<uint8_t>(c)) != 1) return 0;
    code = (code << 6U) | (static_cast<uint8_t>(c) & 0x3FU);
  }
  constexpr std::array<uint32_t, 3> kSmallestCode{0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return code >= kSmallestCode[size - 2] && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

// A null byte does not count as text, since ASCII in UTF-16 would then pass.
inline bool is_utf8(std::string_view text) {
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = utf8_character_size(text);
    if (size == 0 || text.front() == 0) return false;
  }
  return true;
}

// A decimal integer, with nothing but white space around it.
inline std::optional<int64_t> parse_integer(std::string_view text) {
  text = trim(text);
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace foothill
