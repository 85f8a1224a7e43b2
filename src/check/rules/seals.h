// missing-sync, for the bytes of a pinned source that the guard cannot close.
#pragma once

#include <deque>

#include "check/order/history.h"
#include "check/rules/scene.h"

namespace foothill::check {

// Keeps a hash of bytes that queued work reads, and reports if they have changed when it is
// removed.
class Seals {
 public:
  explicit Seals(Scene& scene) : scene_(scene) {}

  // No queued work or callback may be about to write the bytes.
  void add(const Block& block, Range bytes, const Pending& reader);

  void remove_finished(const VectorClock& host);
  // Call before work writes the bytes, and before they are freed.
  void remove_from(Range bytes);
  void discard_all() { seals_.clear(); }

 private:
  struct Seal {
    Pending reader;
    Range bytes;
    const std::byte* backing;
    size_t hash;
  };

  void remove_if(FunctionRef<bool(const Seal&)> is_due);
  void verify(const Seal& seal);

  Scene& scene_;
  std::deque<Seal> seals_;  // Oldest first.
};

}  // namespace foothill::check
