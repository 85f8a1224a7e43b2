#pragma once

#include <map>
#include <optional>

#include "check/order/vector_clock.h"
#include "check/report/sites.h"
#include "check/touches.h"

namespace foothill::check {

// A touch that the host has not waited for.
struct Pending {
  Use use;
  Caller caller;
  Epoch epoch;
};

// One lane's pending touches, by address. A touch replaces an earlier one of the same bytes and
// kind: whatever races with that races with this too.
class History {
 public:
  // Beyond this, the older half is forgotten.
  static constexpr size_t kCapacity = 16384;

  struct Match {
    const Region& region;
    const Pending& pending;
  };

  void add(const Touch& touch, const Caller& caller, Epoch epoch);

  // The latest whose span meets `bytes`, and which is `wanted`.
  std::optional<Match> latest(Range bytes, FunctionRef<bool(const Match&)> wanted) const;

  bool is_known_to(const VectorClock& clock) const { return clock.knows(latest_); }
  bool is_complete() const { return is_complete_; }
  void clear() {
    entries_.clear();
    is_complete_ = true;
  }

 private:
  // Spans of one class differ by less than twice, which bounds how far back a search must begin.
  struct Key {
    int size_class;
    Region region;
    bool writes;
    bool exact;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparisons.
    friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
  };

  void forget_older_half();

  std::map<Key, Pending> entries_;
  Epoch latest_{0, 0};
  bool is_complete_ = true;
};

}  // namespace foothill::check
