// Findings for programs. docs/reference/checker.md lists the fields.
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "check/report/finding.h"

namespace foothill::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json frames_of(const Site& site, bool all) {
  constexpr std::array kOwners{"user", "library", "framework"};
  Json frames = Json::array();
  for (const Frame& frame : shown_frames(site, all)) {
    frames.push_back({{"function", text_or_null(frame.function)},
                      {"file", text_or_null(frame.file)},
                      {"line", frame.line != 0 ? Json(frame.line) : Json()},
                      {"module", text_or_null(frame.module)},
                      {"offset", frame.is_python ? Json() : Json(frame.offset)},
                      {"language", frame.is_python ? "python" : "native"},
                      {"owner", kOwners[static_cast<size_t>(frame.owner)]}});
  }
  return frames;
}

Json calls_of(const std::vector<Party>& parties, bool all_frames) {
  Json calls = Json::array();
  for (const auto& [caller, action] : parties) {
    calls.push_back({{"call", caller.stem != nullptr ? Json(caller.name()) : Json()},
                     {"action", action},
                     {"stream", caller.stream ? Json(caller.stream->number) : Json()},
                     {"device", caller.stream ? Json(caller.stream->device) : Json()},
                     {"stack", frames_of(*caller.site, all_frames)}});
  }
  return calls;
}

Json memory_of(const std::optional<Place>& place) {
  if (!place) return {};
  return {{"kind", place->memory},
          {"address", fmt::format("{:#x}", place->address)},
          {"size", place->size},
          {"begin", place->bytes.begin},
          {"end", place->bytes.end}};
}

Json heading(const char* type, const Finding& finding, int number) {
  return {{"version", kVersion},          {"type", type},    {"id", name(finding.id)},
          {"level", name(finding.level)}, {"pid", getpid()}, {"number", number}};
}

// A path need not be UTF-8.
std::string line_of(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string as_json(const Finding& finding, int number, bool all_frames) {
  Json json = heading("finding", finding, number);
  json["message"] = finding.message;
  json["advice"] = finding.callers_advice();
  json["memory"] = memory_of(finding.place);
  json["calls"] = calls_of(finding.parties, all_frames);
  json["background"] = calls_of(finding.background, all_frames);
  json["text"] = trim(as_text(finding, number, all_frames));
  return line_of(json);
}

std::string repeats_as_json(const Finding& finding, int number, int64_t count) {
  Json json = heading("repeats", finding, number);
  json["count"] = count;
  return line_of(json);
}

}  // namespace foothill::check
