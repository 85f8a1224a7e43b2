// The answer of `foothill check` to "will this run on my card?", from all processes' notes
// (check/chip/notes.h).
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

// One for each chip that some process presented.
struct ChipSummary {
  std::string text;
  std::string json;  // One line, without its break.
};

std::vector<ChipSummary> summarize_chips(const std::vector<std::string>& notes, bool is_complete);

}  // namespace foothill::cli
