// Work that a thread queues only just before its next use of a stream, so that it can still grow.
#pragma once

#include "acl/acl_base.h"
#include "base/shared.h"

namespace foothill {

// From now on, this thread calls `queue` before each use of a stream but a wait for an event.
FOOTHILL_SHARED void watch_streams_for_deferred_work(void (*queue)(aclrtStream stream));

void queue_deferred_work(aclrtStream stream);

}  // namespace foothill
