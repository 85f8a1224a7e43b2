#pragma once

#include <map>
#include <optional>

#include "base/layout.h"
#include "check/report/sites.h"

namespace foothill::check {

// Which addresses of a reservation have memory behind them, and which once had.
class Mappings {
 public:
  void add(Range bytes) {
    auto next = first_meeting(bytes);
    while (next != entries_.end() && next->second.begin < bytes.end) next = entries_.erase(next);
    entries_[bytes.end] = {bytes.begin, std::nullopt};
  }
  void remove(Range bytes, const Caller& unmapper) {
    entries_[bytes.end] = {bytes.begin, unmapper};
  }

  bool cover(Range bytes) const {
    for (auto next = first_meeting(bytes); !bytes.empty(); ++next) {
      if (next == entries_.end() || next->second.begin > bytes.begin || next->second.unmapper) {
        return false;
      }
      bytes.begin = std::min(next->first, bytes.end);
    }
    return true;
  }

  // Null unless some of the bytes were unmapped.
  const Caller* unmapper_of(Range bytes) const {
    for (auto next = first_meeting(bytes); next != entries_.end() && next->second.begin < bytes.end;
         ++next) {
      if (next->second.unmapper) return &*next->second.unmapper;
    }
    return nullptr;
  }

 private:
  struct Entry {
    int64_t begin;
    std::optional<Caller> unmapper;
  };
  using ByEnd = std::map<int64_t, Entry>;

  ByEnd::const_iterator first_meeting(Range bytes) const {
    return entries_.upper_bound(bytes.begin);
  }

  ByEnd entries_;
};

}  // namespace foothill::check
