#include "check/report/suppressions.h"

#include <fnmatch.h>

#include <algorithm>

namespace foothill::check {
namespace {

// Only the star is special, since names and paths hold brackets and the like.
bool fits(std::string_view pattern, const std::string& text) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '\\' || c == '[' || c == '?') escaped += '\\';
    escaped += c;
  }
  return !text.empty() && fnmatch(escaped.c_str(), text.c_str(), 0) == 0;
}

bool fits_path(const std::string& pattern, const std::string& path) {
  if (pattern.starts_with("./") && fits_path(pattern.substr(2), path)) return true;
  return fits(pattern, path) || fits("*/" + pattern, path);
}

// The pattern may leave out the parameters, and the scopes or a template's return type.
bool fits_function(const std::string& pattern, const std::string& function) {
  for (const char* before : {"", "*::", "* "}) {
    for (const char* after : {"", "(*", "<*", "[abi:*"}) {
      if (fits(before + pattern + after, function)) return true;
    }
  }
  return false;
}

bool holds(const Suppression::Condition& condition, const Caller& caller) {
  using Key = Suppression::Key;
  const std::string& pattern = condition.pattern;
  if (condition.key == Key::kCall) return caller.stem != nullptr && fits(pattern, caller.name());
  const std::vector<Frame>& frames = caller.site->frames();
  return std::any_of(frames.begin(), frames.end(), [&](const Frame& frame) {
    if (condition.key == Key::kFunction) return fits_function(pattern, frame.function);
    if (condition.key == Key::kModule) return fits_path(pattern, frame.module);
    return fits_path(pattern, frame.file) ||
           (frame.line != 0 && fits_path(pattern, frame.file + ':' + std::to_string(frame.line)));
  });
}

}  // namespace

bool Suppression::matches(const Finding& finding) const {
  if (id && *id != finding.id) return false;
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return std::any_of(finding.parties.begin(), finding.parties.end(),
                       [&](const Party& party) { return holds(condition, party.caller); });
  });
}

}  // namespace foothill::check
