// How a checked process tells `foothill check` of a finding for which the ledger has no room: by a
// bit of the file's mode, which can be set on a full disk.
#pragma once

#include <sys/stat.h>

#include <string>

namespace foothill {

inline constexpr mode_t kUncountedError = S_IXUSR;
inline constexpr mode_t kUncountedWarning = S_IXGRP;

inline void mark_uncounted(const std::string& ledger, bool is_error) {
  struct stat status {};
  if (stat(ledger.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  chmod(ledger.c_str(), status.st_mode | (is_error ? kUncountedError : kUncountedWarning));
}

}  // namespace foothill
