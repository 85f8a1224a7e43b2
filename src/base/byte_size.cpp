#include "base/byte_size.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "base/layout.h"
#include "base/text.h"

namespace foothill {
namespace {

constexpr std::string_view kPrefixes = "KMGT";

}  // namespace

std::optional<int64_t> parse_byte_size(std::string_view text) {
  double number = 0;
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  std::string unit(trim(text.substr(stop - text.data())));
  for (char& letter : unit) letter = static_cast<char>(std::toupper(static_cast<uint8_t>(letter)));
  if (const size_t prefix = unit.empty() ? std::string::npos : kPrefixes.find(unit.front());
      prefix != std::string::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, unit.substr(1).starts_with('I') ? 2 : 1);
  }
  const bool is_in_range = number >= 0 && number <= static_cast<double>(kMaxSpanBytes);
  if (error != std::errc{} || !is_in_range || !(unit.empty() || unit == "B")) return std::nullopt;
  return static_cast<int64_t>(number);
}

std::string format_byte_size(int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  const size_t power =
      std::min<size_t>((std::bit_width(static_cast<uint64_t>(bytes)) - 1) / 10, kPrefixes.size());
  return fmt::format("{:.4g} {}iB",
                     std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(power)),
                     kPrefixes[power - 1]);
}

}  // namespace foothill
