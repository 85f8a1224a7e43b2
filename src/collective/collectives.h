// Calls that every rank makes, as jobs.
#pragma once

#include "collective/call.h"
#include "collective/communicator.h"

namespace foothill::collective {

// Of any kind but kAllToAllV, kSend and kReceive. A broadcast has one buffer, which is both.
Job collective_job(const Call& call, const Group& group, const void* send, const void* receive);

// A buffer with a part for each rank. In elements.
struct Parts {
  const void* base;
  std::vector<int64_t> counts;
  std::vector<int64_t> displacements;
};

Job all_to_all_job(DType dtype, const Parts& send, const Parts& receive);

}  // namespace foothill::collective
