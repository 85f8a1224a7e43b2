// Calls that every rank makes, as jobs.
#pragma once

#include "collective/call.h"
#include "collective/communicator.h"

namespace foothill::collective {

// Of a kind without parts, but for kSend and kReceive. A broadcast has one buffer, which is both.
Job collective_job(const Call& call, const Group& group, const void* send, const void* receive);

// A buffer with a part for each rank. In elements.
struct Parts {
  const void* base;
  std::vector<int64_t> counts;
  std::vector<int64_t> displacements;
};

// Of a kind with parts. A reduction's parts of `receive` are all the same one.
Job parts_job(const Call& call, const Parts& send, const Parts& receive);

}  // namespace foothill::collective
