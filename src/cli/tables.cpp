#include "cli/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/failure.h"

namespace foothill::cli {

std::string short_names(DTypeSet dtypes) {
  std::vector<std::string> names;
  for (const char* full_name : foothill::names(dtypes)) {
    std::string& text = names.emplace_back(full_name);
    const size_t digits = text.find_first_of("0123456789");
    const size_t kept = text.starts_with("bf") || text.starts_with("hif") ? 2 : 1;
    if (digits != std::string::npos) text.erase(kept, digits - kept);
  }
  return fmt::format("{}", fmt::join(names, " "));
}

void print_table(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t c = 0; c < row.size(); ++c) line += fmt::format("{:{}}  ", row[c], widths[c]);
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  }
}

Chip chip_named(const std::string& name) {
  if (std::optional<Chip> chip = find_chip(name)) return *chip;
  throw Failure(kOwnFailure, "{} is no chip; name {}", foothill::quoted(name),
                accepted_chip_names());
}

}  // namespace foothill::cli
