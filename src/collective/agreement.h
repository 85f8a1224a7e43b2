// Gloo aborts on counts that differ, and gives wrong values for reductions that do. So the ranks
// compare their calls first.
#pragma once

#include <span>

#include "collective/call.h"
#include "collective/group.h"
#include "plan/observer.h"

namespace foothill::collective {

// What a rank tells another of its call.
struct Header {
  Call call;
  uint64_t has_witness = 0;  // Ranks that both have one tell each other where their calls are.
};

// A rank's call, as far as it concerns one with whom it disagrees.
struct Dissent {
  int rank;
  Header header;
  std::string arguments = header.call.arguments();
};

// `others` are all who see this rank's call as different from theirs. The message is about the
// first. The witness may be null.
[[noreturn]] void report_mismatch(Group& group, const Dissent& own, std::span<const Dissent> others,
                                  const std::string& occasion, Witness* witness);

// Throws if the bytes are no header.
void require_sense(const Header& header, int rank);

// Returns once every rank has made this call, the `number`th of the group's collectives. For an
// all-to-all with counts, those are what it sends to each rank, and then what it expects of each.
void agree(Group& group, const Call& call, std::span<const int64_t> counts, uint64_t number,
           Witness* witness);

}  // namespace foothill::collective
