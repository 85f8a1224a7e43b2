#include "trace/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace foothill::trace {

void Totals::add(std::string_view name, Time duration) {
  Total& total = totals_[name];
  ++total.calls;
  total.duration += duration;
}

std::string Totals::table() const {
  if (totals_.empty()) return {};
  constexpr std::string_view kTitle = "Operator";
  std::vector<std::pair<std::string_view, Total>> rows(totals_.begin(), totals_.end());
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.second.duration > b.second.duration; });
  size_t width = kTitle.size();
  Time all = 0;
  for (const auto& [name, total] : rows) {
    width = std::max(width, name.size());
    all += total.duration;
  }
  std::string text =
      fmt::format("  {:<{}}      Calls    Total, ms     Mean, us   Share\n", kTitle, width);
  for (const auto& [name, total] : rows) {
    text += fmt::format("  {:<{}} {:>10} {:>12.3f} {:>12.1f} {:>6.1f}%\n", name, width, total.calls,
                        total.duration / 1000, total.duration / static_cast<Time>(total.calls),
                        all > 0 ? 100 * total.duration / all : 0.0);
  }
  return text;
}

}  // namespace foothill::trace
