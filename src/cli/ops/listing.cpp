// foothill ops
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/ops/probe.h"
#include "ops/common/chips.h"

namespace foothill::cli {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

struct Entry {
  const Operator& op;
  Abilities abilities;
};

std::vector<ChipFamily> chip_families() {
  std::vector<ChipFamily> families(kChipFamilyCount);
  for (size_t i = 0; i < kChipFamilyCount; ++i) families[i] = static_cast<ChipFamily>(i);
  return families;
}

const char* on_chip(const Entry& entry, ChipFamily family) {
  switch (ops::chip_support(entry.op.name, family)) {
    case ops::ChipSupport::kYes: return "yes";
    case ops::ChipSupport::kNo: return "no";
    case ops::ChipSupport::kNoBf16: return "no-bf16";
    default: return "unknown";
  }
}

const char* on_cuda(const Entry& entry) {
  const Abilities& found = entry.abilities;
  if (found.has_cuda_steps) return found.has_staged_steps ? "partly-staged" : "native";
  return found.has_staged_steps ? "staged" : "unknown";
}

const char* kind_name(Parameter::Kind kind) {
  return std::array{"tensor",    "tensor-list", "scalar-list", "scalar", "number",
                    "int-array", "bool-array",  "dtype",       "text"}[static_cast<size_t>(kind)];
}

// "f32 bf16", as the docs write them.
std::string short_names(const std::vector<DType>& dtypes) {
  std::vector<std::string> names;
  for (const DType dtype : dtypes) {
    std::string& text = names.emplace_back(name(dtype));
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

void print_overview(const std::vector<Entry>& entries) {
  std::vector<Row> rows{{"Operator", "CUDA"}};
  for (const ChipFamily family : chip_families()) {
    rows[0].push_back(std::string(name(family)).substr(std::string_view("Ascend").size()));
  }
  rows[0].emplace_back("Dtypes of the first argument");
  for (const Entry& entry : entries) {
    Row& row = rows.emplace_back(Row{std::string(entry.op.name), on_cuda(entry)});
    for (const ChipFamily family : chip_families()) {
      const std::string support = on_chip(entry, family);
      row.push_back(support == "unknown" ? "?" : support);
    }
    row.push_back(short_names(entry.abilities.dtypes.front()));
  }
  print_table(rows);
  fmt::print(
      "\n{} operators, all of which run on the CPU. `foothill ops NAME` shows each argument.\n"
      "? means that the vendor's pages do not say; Foothill accepts the call.\n",
      entries.size());
}

void print_details(const Entry& entry) {
  fmt::print("{}, in {}\n", entry.op.name, entry.op.header);
  std::vector<Row> rows;
  for (size_t p = 0; p < entry.op.parameters.size(); ++p) {
    const Parameter& parameter = entry.op.parameters[p];
    rows.push_back({fmt::format("  {}", parameter.name), kind_name(parameter.kind),
                    short_names(entry.abilities.dtypes[p])});
  }
  print_table(rows);
  std::vector<std::string> chips;
  for (const ChipFamily family : chip_families()) {
    chips.push_back(fmt::format("{} {}", name(family), on_chip(entry, family)));
  }
  fmt::print("  Back ends: cpu native, cuda {}\n  Chips: {}\n", on_cuda(entry),
             fmt::join(chips, ", "));
}

Json as_json(const Entry& entry) {
  Json result{{"name", entry.op.name}, {"header", entry.op.header}};
  for (size_t p = 0; p < entry.op.parameters.size(); ++p) {
    const Parameter& parameter = entry.op.parameters[p];
    Json described{{"name", parameter.name}, {"kind", kind_name(parameter.kind)}};
    if (parameter.has_dtype()) described["dtypes"] = Json::array();
    for (const DType dtype : entry.abilities.dtypes[p]) described["dtypes"].push_back(name(dtype));
    result["parameters"].push_back(described);
  }
  for (const ChipFamily family : chip_families()) {
    result["chips"][name(family)] = on_chip(entry, family);
  }
  result["backends"] = {{"cpu", "native"}, {"cuda", on_cuda(entry)}};
  return result;
}

bool is_named_by(const Operator& op, const std::string& part) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return std::search(op.name.begin(), op.name.end(), part.begin(), part.end(), same) !=
         op.name.end();
}

}  // namespace

void list_operators(const std::vector<std::string>& names, bool json) {
  // The list is of the product, whatever chip or observer the settings ask for.
  for (const auto& [variable, value] : settings_in_effect()) unsetenv(variable.c_str());
  const std::vector<Operator> operators = declared_operators();
  for (const std::string& part : names) {
    if (std::ranges::none_of(operators, [&](const auto& op) { return is_named_by(op, part); })) {
      throw Failure(kNegativeAnswer,
                    "no operator has {} in its name; `foothill ops` lists them all",
                    foothill::quoted(part));
    }
  }
  std::vector<Entry> entries;
  for (const Operator& op : operators) {
    const auto names_it = [&](const std::string& part) { return is_named_by(op, part); };
    if (names.empty() || std::ranges::any_of(names, names_it)) entries.push_back({op, probe(op)});
  }
  if (json) {
    Json document{{"version", FOOTHILL_VERSION}};
    for (const Entry& entry : entries) document["operators"].push_back(as_json(entry));
    fmt::print("{}\n", document.dump(2));
  } else if (names.empty()) {
    print_overview(entries);
  } else {
    for (const Entry& entry : entries) {
      if (&entry != entries.data()) fmt::print("\n");
      print_details(entry);
    }
  }
}

}  // namespace foothill::cli
