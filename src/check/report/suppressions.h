// The suppression file of docs/reference/checker.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/report/finding.h"

namespace foothill::check {

struct Suppression {
  enum class Key : uint8_t { kCall, kFunction, kFile, kModule };

  struct Condition {
    Key key;
    std::string pattern;

    friend bool operator==(const Condition&, const Condition&) = default;
  };

  std::optional<Id> id;  // Nothing for any.
  std::vector<Condition> conditions;

  bool matches(const Finding& finding) const;
  friend bool operator==(const Suppression&, const Suppression&) = default;
};

// Both throw an error that names the cause and the line.
std::vector<Suppression> parse_suppressions(std::string_view bytes);
std::vector<Suppression> read_suppressions(const std::string& path);

}  // namespace foothill::check
