// missing-sync, for the bytes of a pinned source that the guard cannot close.
#pragma once

#include <deque>

#include "check/order/history.h"
#include "check/rules/rule_state.h"

namespace foothill::check {

// Keeps a hash of bytes that queued work reads, and reports if they have changed when it is
// removed.
class Checksums {
 public:
  explicit Checksums(RuleState& rule_state) : rule_state_(rule_state) {}

  // No queued work or callback may be about to write the bytes.
  void add(const Block& block, Range bytes, const Pending& reader);

  void remove_finished(const VectorClock& host);
  // Call before work writes the bytes, and before they are freed.
  void remove_from(Range bytes);
  void discard_all() { checksums_.clear(); }

 private:
  struct Checksum {
    Pending reader;
    Range bytes;
    const std::byte* backing;
    size_t hash;
  };

  void remove_if(FunctionRef<bool(const Checksum&)> is_due);
  void verify(const Checksum& checksum);

  RuleState& rule_state_;
  std::deque<Checksum> checksums_;  // Oldest first.
};

}  // namespace foothill::check
