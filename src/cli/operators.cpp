// foothill ops
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <span>

#include "cli/commands.h"
#include "cli/failure.h"
#include "ops/common/checks.h"
#include "ops/common/chips.h"

namespace foothill::cli {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;
using ops::ChipSupport;
using ops::ChipSupports;
using ops::kDTypes;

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
  ChipSupports chips;
};

// Defines kOperators, in the order of their names.
#include "operator_table.inc"

std::vector<const char*> dtype_names(DTypeSet dtypes) {
  std::vector<const char*> names;
  for (size_t i = 0; i < kDTypeSizes.size(); ++i) {
    if (dtypes.contains(static_cast<DType>(i))) names.push_back(name(static_cast<DType>(i)));
  }
  return names;
}

std::vector<ChipFamily> chip_families() {
  std::vector<ChipFamily> families(kChipFamilyCount);
  for (size_t i = 0; i < kChipFamilyCount; ++i) families[i] = static_cast<ChipFamily>(i);
  return families;
}

const char* on_chip(const Operator& op, ChipFamily family) {
  switch (op.chips[static_cast<size_t>(family)]) {
    case ChipSupport::kYes: return "yes";
    case ChipSupport::kNo: return "no";
    case ChipSupport::kNoBf16: return "no-bf16";
    default: return "unknown";
  }
}

// "f32 bf16", as the docs write them.
std::string short_names(DTypeSet dtypes) {
  std::vector<std::string> names;
  for (const char* full_name : dtype_names(dtypes)) {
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

void print_overview(const std::vector<Operator>& listed) {
  std::vector<Row> rows{{"Operator", "CUDA"}};
  for (const ChipFamily family : chip_families()) {
    rows[0].push_back(std::string(name(family)).substr(std::string_view("Ascend").size()));
  }
  rows[0].emplace_back("Dtypes of the first argument");
  for (const Operator& op : listed) {
    Row& row = rows.emplace_back(Row{op.name, op.cuda});
    for (const ChipFamily family : chip_families()) {
      const std::string support = on_chip(op, family);
      row.push_back(support == "unknown" ? "?" : support);
    }
    row.push_back(short_names(op.parameters.front().dtypes));
  }
  print_table(rows);
  fmt::print(
      "\n{} operators, all of which run on the CPU. `foothill ops NAME` shows each argument.\n"
      "? means that the vendor's pages do not say; Foothill accepts the call.\n",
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
  for (const ChipFamily family : chip_families()) {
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
      described["dtypes"] = dtype_names(parameter.dtypes);
    }
    if (*parameter.use != 0) described["use"] = parameter.use;
    result["parameters"].push_back(std::move(described));
  }
  for (const ChipFamily family : chip_families()) {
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

void list_operators(const std::vector<std::string>& names, bool json) {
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
  if (json) {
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
