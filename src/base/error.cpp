#include "base/error.h"

#include <fmt/format.h>

namespace foothill {

void throw_error(const Misuse& misuse, aclError status, fmt::string_view format,
                 fmt::format_args args) {
  throw Error(status, fmt::vformat(format, args), misuse);
}

std::string quoted(std::string_view text) {
  constexpr size_t kMaxLength = 300;
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues_character = (byte & 0xC0U) == 0x80;
    if (result.size() > kMaxLength + (continues_character ? 3 : 0)) return result + "\"...";
    if (byte < 0x20 || byte == 0x7F) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result + '"';
}

}  // namespace foothill
