#include "cli/sarif.h"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <set>

#include "cli/json.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRootName = "SRCROOT";

// Code hosts take paths from the repository's root, wherever in it the check ran.
fs::path source_root() {
  std::error_code ignored;
  fs::path here = fs::current_path(ignored);
  for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return here;
}

std::string percent_encoded(const std::string& path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != path.npos;
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text;
}

// In a message, a single brace begins a placeholder, and "](" continues a link.
Json message(const std::string& plain) {
  std::string text;
  for (const char c : plain) {
    if (c == '(' && text.ends_with(']')) text += ' ';
    text.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", text}};
}

// "aclnnAdds on stream 1 reads self"
std::string describe(const Json& call) {
  const std::string who = call["call"].is_null() ? "the program" : call["call"];
  const std::string stream = call["stream"].is_null() ? "" : " on stream " + call["stream"].dump();
  return fmt::format("{}{} {}", who, stream, call["action"].get<std::string>());
}

class Log {
 public:
  explicit Log(const std::string& program) : program_(program) {}

  void add(const Json& finding) {
    Json stacks = Json::array();
    Json places = Json::array();
    for (const char* role : {"calls", "background"}) {
      for (const Json& call : finding[role]) add_call(call, stacks, places);
    }
    // The annotation goes where the reader can change something.
    auto first = std::find_if(places.begin(), places.end(), is_in_sources);
    if (first == places.end()) first = places.begin();
    Json location = {{"physicalLocation", in_file(program_)}};
    if (first != places.end()) location = *first;
    // Each process, and each test under pytest, reports the same mistake anew.
    std::string identity =
        finding["id"].dump() + finding["level"].dump() + finding["advice"].dump();
    for (const Json& call : finding["calls"]) identity += call["call"].dump();
    for (const Json& place : places) identity += place["physicalLocation"].dump();
    if (!identities_.insert(identity).second) return;

    std::string text = finding["message"];
    for (size_t i = 0; i < places.size(); ++i) places[i]["id"] = i;
    text += ". To fix it: " + finding["advice"].get<std::string>();
    results_.push_back({{"ruleId", finding["id"]},
                        {"level", finding["level"]},
                        {"message", message(text)},
                        {"locations", Json::array({location})},
                        {"relatedLocations", places},
                        {"stacks", stacks}});
    ids_.insert(finding["id"]);
  }

  Json finish(bool was_checked) const {
    Json rules = Json::array();
    for (const std::string& id : ids_) {
      rules.push_back({{"id", id}, {"shortDescription", message("foothill check: " + id)}});
    }
    const Json driver = {{"name", "Foothill"}, {"version", FOOTHILL_VERSION}, {"rules", rules}};
    const Json root = {{"uri", "file://" + percent_encoded(root_ / "")}};
    const Json run = {{"tool", {{"driver", driver}}},
                      {"invocations", Json::array({{{"executionSuccessful", was_checked}}})},
                      {"originalUriBaseIds", {{kRootName, root}}},
                      {"results", results_}};
    return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
  }

 private:
  static bool is_in_sources(const Json& location) {
    const Json& physical = location["physicalLocation"];
    return physical.contains("region") && physical["artifactLocation"].contains("uriBaseId");
  }

  Json in_file(const std::string& name) const {
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(fs::absolute(name, ignored), ignored);
    const fs::path relative = file.lexically_relative(root_);
    if (relative.empty() || *relative.begin() == "..") {
      return {{"artifactLocation", {{"uri", "file://" + percent_encoded(file)}}}};
    }
    return {{"artifactLocation", {{"uri", percent_encoded(relative)}, {"uriBaseId", kRootName}}}};
  }

  // Null if the frame names no file. Python's own names, such as <string>, are none.
  Json location_of(const Json& frame) const {
    const bool has_line = frame["file"].is_string() && frame["line"] > 0;
    const Json& file = has_line ? frame["file"] : frame["module"];
    if (!file.is_string() || file.get<std::string>().starts_with('<')) return {};
    Json location = {{"physicalLocation", in_file(file)}};
    if (has_line) location["physicalLocation"]["region"] = {{"startLine", frame["line"]}};
    if (frame["function"].is_string()) {
      location["logicalLocations"] = Json::array({{{"fullyQualifiedName", frame["function"]}}});
    }
    return location;
  }

  void add_call(const Json& call, Json& stacks, Json& places) const {
    Json frames = Json::array();
    for (const Json& frame : call["stack"]) {
      const Json location = location_of(frame);
      if (!location.is_null()) frames.push_back({{"location", location}});
    }
    if (frames.empty()) return;
    // The checker has put the user's own frames first.
    const auto own = std::find_if(frames.begin(), frames.end(), [](const Json& frame) {
      return is_in_sources(frame["location"]);
    });
    places.push_back((own != frames.end() ? *own : frames.front())["location"]);
    places.back()["message"] = message(describe(call));
    const Json stack = {{"message", places.back()["message"]}, {"frames", frames}};
    // The schema allows no two equal stacks.
    if (std::find(stacks.begin(), stacks.end(), stack) == stacks.end()) stacks.push_back(stack);
  }

  fs::path root_ = source_root();
  std::string program_;
  std::set<std::string> ids_;
  std::set<std::string> identities_;
  Json results_ = Json::array();
};

}  // namespace

std::string sarif_log(const std::vector<std::string>& findings, const std::string& program,
                      bool was_checked) {
  Log log(program);
  for (const std::string& line : findings) {
    // A full disk cuts a line short.
    const Json finding = Json::parse(line, nullptr, false);
    if (finding.is_object()) log.add(finding);
  }
  return log.finish(was_checked).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace foothill::cli
