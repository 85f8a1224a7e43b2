// foothill ops
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "cli/chip_rules.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/json.h"
#include "cli/tables.h"

namespace foothill::cli {
namespace {

struct Parameter {
  const char* name;
  const char* kind;
  const char* use;  // "ignored", "unsupported", or empty.
  DTypeSet dtypes;
};

struct Operator {
  const char* name;
  const char* header;
  std::span<const Parameter> parameters;
  const char* cuda;
};

// Defines kOperators, in the order of their names.
#include "operator_table.inc"

const char* on_chip(const Operator& op, ChipFamily family) {
  return support_of(*chips::find_operator_rules(op.name), family);
}

void print_overview(const std::vector<Operator>& listed) {
  std::vector<Row> rows{{"Operator", "CUDA"}};
  for (const ChipFamily family : kChipFamilies) {
    rows[0].push_back(std::string(name(family)).substr(std::string_view("Ascend").size()));
  }
  rows[0].emplace_back("Dtypes of the first argument");
  for (const Operator& op : listed) {
    Row& row = rows.emplace_back(Row{op.name, op.cuda});
    for (const ChipFamily family : kChipFamilies) {
      const std::string support = on_chip(op, family);
      row.push_back(support == "unknown" ? "?" : support);
    }
    row.push_back(short_names(op.parameters.front().dtypes));
  }
  print_table(rows);
  fmt::print(
      "\n{} operators, all of which run on the CPU. `foothill ops NAME` shows each argument.\n"
      "? means that no source says. `foothill ops --soc NAME` lists a chip's rules.\n",
      listed.size());
}

void print_details(const Operator& op) {
  fmt::print("{}, in {}\n", op.name, op.header);
  std::vector<Row> rows;
  for (const Parameter& parameter : op.parameters) {
    rows.push_back({fmt::format("  {}", parameter.name), parameter.kind,
                    short_names(parameter.dtypes) + parameter.use});
  }
  print_table(rows);
  std::vector<std::string> chips;
  chips.reserve(kChipFamilies.size());
  for (const ChipFamily family : kChipFamilies) {
    chips.push_back(fmt::format("{} {}", name(family), on_chip(op, family)));
  }
  fmt::print("  Back ends: cpu native, cuda {}\n  Chips: {}\n", op.cuda, fmt::join(chips, ", "));
}

Json as_json(const Operator& op) {
  Json result{{"name", op.name}, {"header", op.header}};
  for (const Parameter& parameter : op.parameters) {
    Json described{{"name", parameter.name}, {"kind", parameter.kind}};
    const std::string_view kind = parameter.kind;
    if (kind.starts_with("tensor") || kind.starts_with("scalar")) {
      described["dtypes"] = names(parameter.dtypes);
    }
    if (*parameter.use != 0) described["use"] = parameter.use;
    result["parameters"].push_back(std::move(described));
  }
  for (const ChipFamily family : kChipFamilies) {
    result["chips"][name(family)] = on_chip(op, family);
  }
  result["backends"] = {{"cpu", "native"}, {"cuda", op.cuda}};
  return result;
}

bool is_named_by(const Operator& op, const std::string& part) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return !std::ranges::search(std::string_view(op.name), part, same).empty() || part.empty();
}

}  // namespace

void list_operators(const std::vector<std::string>& names, const std::optional<std::string>& soc,
                    bool json) {
  for (const std::string& part : names) {
    if (std::ranges::none_of(kOperators, [&](const auto& op) { return is_named_by(op, part); })) {
      throw Failure(kNegativeAnswer,
                    "no operator has {} in its name; `foothill ops` lists them all",
                    foothill::quoted(part));
    }
  }
  std::vector<Operator> listed;
  for (const Operator& op : kOperators) {
    const auto names_it = [&](const std::string& part) { return is_named_by(op, part); };
    if (names.empty() || std::ranges::any_of(names, names_it)) listed.push_back(op);
  }
  if (soc) {
    std::vector<const chips::RuleSet*> sets;
    sets.reserve(listed.size());
    for (const Operator& op : listed) sets.push_back(chips::find_operator_rules(op.name));
    list_chip_rules(chip_named(*soc), sets, json);
  } else if (json) {
    Json document{{"version", FOOTHILL_VERSION}};
    for (const Operator& op : listed) document["operators"].push_back(as_json(op));
    fmt::print("{}\n", document.dump(2));
  } else if (names.empty()) {
    print_overview(listed);
  } else {
    for (const Operator& op : listed) {
      if (&op != listed.data()) fmt::print("\n");
      print_details(op);
    }
  }
}

}  // namespace foothill::cli
