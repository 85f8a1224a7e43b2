#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace foothill {

// A setting in the environment.
struct Variable {
  // `text` is null if it is unset.
  Variable(const char* variable, const char* text)
      : name(variable), value(trim(text != nullptr ? text : "")) {}

  [[noreturn]] void refuse(std::string_view accepted) const {
    fail(ACL_ERROR_INVALID_PARAM, "{} is {}; set it to {}, or unset it", name, quoted(value),
         accepted);
  }

  std::optional<int> as_number(int least, int most) const {
    if (value.empty()) return std::nullopt;
    const auto number = parse_integer(value);
    if (!number || *number < least || *number > most) {
      refuse("a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return static_cast<int>(*number);
  }

  const char* name;
  std::string_view value;  // Empty if unset.
};

}  // namespace foothill
