// Runs a scenario again and again, with the shortage at each of its points in turn.
#pragma once

#include <functional>

#include "api/client.h"

// The call may fail for the shortage, which then ends. As it has changed nothing, it must succeed
// when it is repeated.
#define SURVIVE(call)                                    \
  ::foothill::test::survive({#call, __FILE__, __LINE__}, \
                            [&] { return ::foothill::test::status_of(call); })

// The call gives something back, so it must work however short memory is.
#define RELEASE(call) ::foothill::test::release({#call, __FILE__, __LINE__}, [&] { return (call); })

namespace foothill::test {

using Call = std::function<aclError()>;

inline aclError status_of(aclError status) { return status; }
inline aclError status_of(const void* handle) {
  return handle != nullptr ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

// Returns whether the first try succeeded. If it was a synchronisation, work may otherwise be lost.
bool survive(const CallSite& site, const Call& call);
void release(const CallSite& site, const Call& call);

// Holds up a stream while `queue` runs, so that the stream's own thread does that work, and does so
// only after the calls have made their requests. Repeats all if the work is reported lost.
void run_queued(aclrtStream stream, const std::function<void()>& queue);

// The scenario releases all that it makes, and returns what it has computed. That must be the same
// as without a shortage, and no more memory may be left in use.
void expect_to_survive_every_shortage(const std::function<Bytes()>& scenario);

}  // namespace foothill::test
