// Failures travel as exceptions, up to the C boundary (boundary.h) and no further.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "acl/acl_base.h"
#include "base/misuse.h"

namespace foothill {

class Error : public std::runtime_error {
 public:
  Error(aclError status, const std::string& message, const Misuse& misuse = {})
      : std::runtime_error(message), status_(status), misuse_(misuse) {}

  aclError status() const { return status_; }
  const Misuse& misuse() const { return misuse_; }

 private:
  aclError status_;
  Misuse misuse_;
};

[[noreturn]] void throw_error(const Misuse& misuse, aclError status, fmt::string_view format,
                              fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fail(const Misuse& misuse, aclError status,
                                  fmt::format_string<const Args&...> format, const Args&... args) {
#if FMT_VERSION >= 100000
  throw_error(misuse, status, format.get(), fmt::make_format_args(args...));
#else
  throw_error(misuse, status, format, fmt::make_format_args(args...));
#endif
}

template <class... Args>
[[noreturn, gnu::cold]] void fail(aclError status, fmt::format_string<const Args&...> format,
                                  const Args&... args) {
  fail<Args...>(Misuse{}, status, format, args...);
}

// Text from outside, made fit for a message: quoted, on one line, of bounded length, and UTF-8.
std::string quoted(std::string_view text);

// The user's text, with its control characters escaped, so that it can neither steer a terminal nor
// forge a line.
std::string printable(std::string_view text);

// Joins names as "a, b or c".
template <class Range>
std::string alternatives(const Range& names) {
  std::string text;
  size_t left = std::size(names);
  for (const auto& name : names) {
    text += name;
    --left;
    if (left > 0) text += left == 1 ? " or " : ", ";
  }
  return text;
}

}  // namespace foothill
