// foothill compare
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "chips/verdict.h"
#include "cli/chip_report.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/tables.h"

namespace foothill::cli {
namespace {

using chips::Verdict;
using Trial = ChipReport::Trial;

// The trials whose verdict and outcome are these.
struct Section {
  Verdict verdict;
  bool worked;
  const char* heading;  // Null if the rules agree, and there is nothing to list.
  bool contradicts = false;
  size_t count = 0;
  std::map<std::string, std::vector<std::string>> dtypes = {};  // By operator.
};

std::vector<Section> empty_sections() {
  return {{Verdict::kRefused, true, "The rules refuse these, but they worked", true},
          {Verdict::kKnown, false, "The rules say that these work, but they failed", true},
          {Verdict::kDoubtful, true, "These were doubtful, and worked"},
          {Verdict::kDoubtful, false, "These were doubtful, and failed"},
          {Verdict::kUnknown, true, "These were unknown, and worked"},
          {Verdict::kUnknown, false, "These were unknown, and failed"},
          {Verdict::kKnown, true, nullptr},
          {Verdict::kRefused, false, nullptr}};
}

Verdict verdict_of(const chips::RuleSet& rules, const Trial& trial, ChipFamily family) {
  std::vector<chips::TypedArgument> arguments;
  arguments.reserve(trial.arguments.size());
  for (const auto& [name, dtype] : trial.arguments) arguments.push_back({name.c_str(), dtype});
  return chips::judge({rules, arguments, {}}, family).verdict;
}

void print_names(const char* heading, const std::vector<std::string>& names) {
  if (!names.empty())
    fmt::print("{} ({}):\n  {}\n\n", heading, names.size(), fmt::join(names, " "));
}

void print_section(const Section& section) {
  if (section.heading == nullptr || section.count == 0) return;
  fmt::print("{} ({}):\n", section.heading, section.count);
  std::vector<Row> rows;
  rows.reserve(section.dtypes.size());
  for (const auto& [name, dtypes] : section.dtypes) {
    rows.push_back({"  " + name, fmt::format("{}", fmt::join(dtypes, " "))});
  }
  print_table(rows);
  fmt::print("\n");
}

}  // namespace

bool compare_with_rules(const std::string& path, const std::optional<std::string>& soc) {
  const ChipReport report = read_chip_report(path);
  if (!soc && !find_chip(report.soc_name)) {
    throw Failure(kOwnFailure,
                  "the report is of {}, which Foothill does not know; name the "
                  "nearest chip with --soc",
                  foothill::quoted(report.soc_name));
  }
  const Chip chip = chip_named(soc.value_or(report.soc_name));
  std::vector<Section> sections = empty_sections();
  std::vector<std::string> absent;
  std::vector<std::string> inconclusive;
  std::vector<std::string> undeclared;
  for (const auto& [name, trials] : report.operators) {
    const chips::RuleSet* rules = chips::find_operator_rules(name);
    if (rules == nullptr || trials.empty()) {
      (rules == nullptr ? undeclared : absent).push_back(printable(name));
      continue;
    }
    const bool is_lacking =
        chips::judge({*rules, {}, {}}, chip.family).verdict == Verdict::kRefused;
    // If no dtype works, the cause may as well be the sample call.
    if (!is_lacking && std::ranges::none_of(trials, &Trial::worked)) {
      inconclusive.push_back(name);
      continue;
    }
    for (const Trial& trial : trials) {
      const Verdict verdict = verdict_of(*rules, trial, chip.family);
      Section& section = *std::ranges::find_if(sections, [&](const Section& each) {
        return each.verdict == verdict && each.worked == trial.worked;
      });
      ++section.count;
      section.dtypes[name].push_back(short_names({trial.dtype}));
    }
  }

  size_t agreeing = 0;
  size_t contradicting = 0;
  size_t news = 0;
  for (const Section& section : sections) {
    print_section(section);
    (section.contradicts          ? contradicting
     : section.heading != nullptr ? news
                                  : agreeing) += section.count;
  }
  print_names("These failed with every dtype: the chip lacks them, or the sample call is unfit",
              inconclusive);
  print_names("The toolkit does not export these", absent);
  print_names("This Foothill does not have these", undeclared);
  fmt::print(
      "A report of {} against the rules for {}: {} trials agree, {} contradict, {} tell more.\n",
      printable(report.soc_name), name(chip.family), agreeing, contradicting, news);
  return contradicting == 0;
}

}  // namespace foothill::cli
