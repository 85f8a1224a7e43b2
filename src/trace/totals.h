#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "trace/events.h"

namespace foothill::trace {

// The time that streams have spent on each kind of work.
class Totals {
 public:
  // The name is a literal.
  void add(std::string_view name, Time duration);

  // The largest first; empty if there was no work.
  std::string table() const;

 private:
  struct Total {
    int64_t calls = 0;
    Time duration = 0;
  };

  std::map<std::string_view, Total> totals_;
};

}  // namespace foothill::trace
