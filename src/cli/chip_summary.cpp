#include "cli/chip_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <optional>
#include <set>

#include "base/byte_size.h"
#include "base/error.h"
#include "chips/verdict.h"
#include "cli/json.h"

namespace foothill::cli {
namespace {

constexpr int kJsonVersion = 1;
constexpr size_t kEntriesShown = 8;

struct List {
  const char* key;
  const char* label;
};

constexpr std::array<List, 3> kLists{{{"missing", "Foothill lacks"},
                                      {"cpu_fallbacks", "Ran on the CPU"},
                                      {"traps", "torch-npu's traps"}}};

struct Call {
  std::string name;
  std::vector<std::pair<std::string, std::string>> arguments;  // Names and dtypes.
  std::string verdict;
  std::string reason;  // Empty unless it is refused or doubtful.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparisons.
  friend std::strong_ordering operator<=>(const Call&, const Call&) = default;
};

// In Python. The file is empty if it is not known.
struct Place {
  std::string file;
  int line = 0;
};

struct Facts {
  std::set<Call> calls;
  std::map<std::string, std::map<std::string, Place>> lists;  // By the keys of kLists, and names.
  int64_t peak = 0;
  // What a device would have held with each request that was refused, by process and size.
  std::map<std::pair<int64_t, int64_t>, int64_t> unmet_totals;
  std::optional<int64_t> capacity;
  bool is_complete = true;  // Whether the program ran to its end.

  int64_t unmet() const {
    int64_t most = 0;
    for (const auto& [request, total] : unmet_totals) most = std::max(most, total);
    return most;
  }
  size_t count(std::string_view verdict) const {
    return std::ranges::count(calls, verdict, &Call::verdict);
  }
};

void add_note(const Json& note, Facts& facts) {
  const std::string kind = note.at("kind");
  if (kind == "call") {
    Call call{note.at("operator"), {}, note.at("verdict"), {}};
    for (const Json& each : note.at("arguments")) {
      call.arguments.emplace_back(each.at("name"), each.at("dtype"));
    }
    if (!note.at("reason").is_null()) call.reason = note.at("reason");
    facts.calls.insert(std::move(call));
  } else if (kind == "memory") {
    facts.peak = std::max(facts.peak, note.at("peak").get<int64_t>());
  } else if (kind == "unmet") {
    facts.unmet_totals[{note.at("pid"), note.at("size")}] = note.at("total");
  } else {
    const bool is_placed = !note.at("file").is_null();
    facts.lists[kind].emplace(note.at("name"),
                              is_placed ? Place{note.at("file"), note.at("line")} : Place{});
  }
  if (!note.at("capacity").is_null()) facts.capacity = note.at("capacity").get<int64_t>();
}

// "aclnnAdd (float32, int64)"
std::string describe(const Call& call) {
  if (!call.reason.empty()) return fmt::format("{}: {}", call.name, call.reason);
  std::vector<std::string> dtypes;
  for (const auto& [name, dtype] : call.arguments) {
    if (std::ranges::count(dtypes, dtype) == 0) dtypes.push_back(dtype);
  }
  return fmt::format("{} ({})", call.name, fmt::join(dtypes, ", "));
}

std::string section(std::string_view label, const std::set<std::string>& entries) {
  std::string text;
  size_t shown = 0;
  for (const std::string& entry : entries) {
    const std::string_view heading = shown == 0 ? label : "";
    if (++shown > kEntriesShown) {
      return text + fmt::format("  {:<19}and {} more, which --json lists\n", heading,
                                entries.size() - kEntriesShown);
    }
    text += fmt::format("  {:<19}{}\n", heading, printable(entry));
  }
  return text;
}

struct Answer {
  const char* word;  // For programs.
  const char* sentence;
};

Answer answer(Facts& facts) {
  if (facts.count("refused") > 0) return {"no", "No, it refuses some calls"};
  if (facts.capacity && std::max(facts.peak, facts.unmet()) > *facts.capacity) {
    return {"no", "No, its memory is too small"};
  }
  if (facts.unmet() > 0) return {"unknown", "Unknown, since this machine's memory ran out"};
  if (!facts.lists["missing"].empty()) {
    return {"unknown", "Unknown, since Foothill lacks some operators"};
  }
  if (!facts.is_complete) return {"unknown", "Unknown, since the run failed"};
  if (facts.calls.empty()) return {"unknown", "Unknown, since no operator ran"};
  if (facts.count("doubtful") > 0)
    return {"doubtful", "Nothing is refused, but some calls are doubtful"};
  if (facts.count("unknown") > 0)
    return {"unknown", "Nothing is refused, but some calls are unknown"};
  return {"yes", "Yes, as far as the rules tell"};
}

std::string as_text(const std::string& chip, Facts& facts) {
  std::string text =
      fmt::format("would this run on an {}? {}.\n", printable(chip), answer(facts).sentence);
  if (!facts.is_complete)
    text += "  The run failed, so this may not cover all that the program does.\n";
  text += section(
      "Distinct calls",
      {fmt::format("{} known to work, {} refused, {} doubtful, {} unknown", facts.count("known"),
                   facts.count("refused"), facts.count("doubtful"), facts.count("unknown"))});
  for (const auto& [verdict, label] :
       {std::pair{"refused", "Refused"}, {"doubtful", "Doubtful"}, {"unknown", "Unknown"}}) {
    std::set<std::string> entries;
    for (const Call& call : facts.calls) {
      if (call.verdict == verdict) entries.insert(describe(call));
    }
    text += section(label, entries);
  }
  for (const auto& [key, label] : kLists) {
    std::set<std::string> entries;
    for (const auto& [name, place] : facts.lists[key]) {
      entries.insert(place.file.empty() ? name
                                        : fmt::format("{} ({}:{})", name, place.file, place.line));
    }
    text += section(label, entries);
  }
  const std::string card = facts.capacity ? " of the card's " + format_byte_size(*facts.capacity)
                                          : "; no source tells this card's size";
  if (facts.peak > 0) text += section("Peak memory", {format_byte_size(facts.peak) + card});
  if (facts.unmet() > 0) {
    text += section("Out of memory", {"it asked for " + format_byte_size(facts.unmet()) + card});
  }
  text.pop_back();
  return text;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json as_json(const std::string& chip, Facts& facts) {
  Json json{{"version", kJsonVersion},
            {"type", "summary"},
            {"chip", chip},
            {"answer", answer(facts).word},
            {"complete", facts.is_complete}};
  for (const std::string_view verdict : chips::kVerdictNames) {
    json["counts"][std::string(verdict)] = facts.count(verdict);
  }
  json["distinct_calls"] = Json::array();
  for (const Call& call : facts.calls) {
    Json arguments = Json::array();
    for (const auto& [name, dtype] : call.arguments) {
      arguments.push_back({{"name", name}, {"dtype", dtype}});
    }
    json["distinct_calls"].push_back({{"operator", call.name},
                                      {"arguments", arguments},
                                      {"verdict", call.verdict},
                                      {"reason", text_or_null(call.reason)}});
  }
  for (const auto& [key, label] : kLists) {
    json[key] = Json::array();
    for (const auto& [name, place] : facts.lists[key]) {
      json[key].push_back({{"name", name},
                           {"file", text_or_null(place.file)},
                           {"line", place.file.empty() ? Json() : Json(place.line)}});
    }
  }
  json["peak_memory"] = facts.peak;
  json["unmet_memory"] = facts.unmet() > 0 ? Json(facts.unmet()) : Json();
  json["card_memory"] = facts.capacity ? Json(*facts.capacity) : Json();
  return json;
}

}  // namespace

std::vector<ChipSummary> summarize_chips(const std::vector<std::string>& notes, bool is_complete) {
  std::map<std::string, Facts> chips;
  for (const std::string& line : notes) {
    try {
      const Json note = Json::parse(line);
      add_note(note, chips[note.at("chip")]);
    } catch (const Json::exception&) {
      continue;  // A full disk has cut the note short, and its process has said so.
    }
  }
  std::vector<ChipSummary> summaries;
  summaries.reserve(chips.size());
  for (auto& [chip, facts] : chips) {
    facts.is_complete = is_complete;
    summaries.push_back({as_text(chip, facts), as_json(chip, facts).dump(-1, ' ', true)});
  }
  return summaries;
}

}  // namespace foothill::cli
