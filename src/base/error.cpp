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

}  // namespace foothill
