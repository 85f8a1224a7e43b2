// Findings as a log in SARIF 2.1.0, which code hosts and editors show beside the source.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

// `findings` are lines of the checker's JSON. One with no known frame is placed in `program`.
std::string sarif_log(const std::vector<std::string>& findings, const std::string& program,
                      bool was_checked);

}  // namespace foothill::cli
