// How long the runtime's own waits for streams may last.
#pragma once

#include "base/deadline.h"

namespace foothill {

// From now on, a stream may be waiting for the next call of the very thread that waits for it. That
// is so with ranks, and with value waits.
void expect_streams_to_await_host();

// There is none until then.
Deadline deadline_of_own_wait(Clock::duration patience);

// Until when a free or an unmapping waits for queued work. After that, it is postponed.
inline Deadline patience_of_free() { return deadline_of_own_wait(std::chrono::milliseconds(20)); }

}  // namespace foothill
