// The exit statuses that are the command's own.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>
#include <string>

#include "base/error.h"

namespace foothill::cli {

inline constexpr int kNegativeAnswer = 1;
inline constexpr int kFindings = 66;
// These three are as env and the shells have them.
inline constexpr int kOwnFailure = 125;
inline constexpr int kCannotExecute = 126;
inline constexpr int kNotFound = 127;

struct Failure : std::runtime_error {
  template <class... Args>
  Failure(int exit_status, fmt::format_string<const Args&...> format, const Args&... args)
      : std::runtime_error(fmt::format(format, args...)), status(exit_status) {}

  int status;
};

// Never throws: a closed standard error must not change the exit status.
inline void tell(const std::string& message) {
  std::fprintf(stderr, "foothill: %s\n", message.c_str());
}

}  // namespace foothill::cli
