#include "runtime/patience.h"

#include <atomic>

namespace foothill {
namespace {

constinit std::atomic<bool> streams_may_await_host{false};

}  // namespace

void expect_streams_to_await_host() { streams_may_await_host = true; }

Deadline deadline_of_own_wait(Clock::duration patience) {
  if (!streams_may_await_host) return kNoDeadline;
  return Clock::now() + patience;
}

}  // namespace foothill
