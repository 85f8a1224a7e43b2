// What checked processes and `foothill check` agree on about the ledger (cli/ledger.h).
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace foothill {

// Begins a line that holds a JSON object for the summary.
inline constexpr std::string_view kLedgerNote = "note ";
// Begins a line that holds a finding in JSON, for the SARIF log. Another line counts it.
inline constexpr std::string_view kLedgerFinding = "finding ";

// A finding for which the ledger has no room sets a bit of the file's mode, which a full disk
// allows.
inline constexpr mode_t kUncountedError = S_IXUSR;
inline constexpr mode_t kUncountedWarning = S_IXGRP;

inline void mark_uncounted(const std::string& ledger, bool is_error) {
  struct stat status {};
  if (stat(ledger.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  chmod(ledger.c_str(), status.st_mode | (is_error ? kUncountedError : kUncountedWarning));
}

}  // namespace foothill
