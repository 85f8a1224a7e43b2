#include "base/error.h"

#include <fmt/format.h>

#include "base/text.h"

namespace foothill {

void throw_error(const Misuse& misuse, aclError status, fmt::string_view format,
                 fmt::format_args args) {
  throw Error(status, fmt::vformat(format, args), misuse);
}

std::string quoted(std::string_view text) {
  constexpr size_t kMaxLength = 300;
  std::string result = "\"";
  while (!text.empty()) {
    if (result.size() > kMaxLength) return result + "\"...";
    const auto byte = static_cast<unsigned char>(text.front());
    const size_t size = utf8_character_size(text);
    if (size == 0 || byte < 0x20 || byte == 0x7F) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return result + '"';
}

std::string printable(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    const auto next = static_cast<uint8_t>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7F) {
      result += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // The upper controls, in UTF-8.
      result += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      result += text[i];
    }
  }
  return result;
}

}  // namespace foothill
