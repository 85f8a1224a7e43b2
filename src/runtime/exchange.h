// Work that a stream does together with other processes.
#pragma once

#include <functional>
#include <span>

#include "base/shared.h"
#include "plan/observer.h"

namespace foothill {

// Gets the exchange's buffers, in their order, as the host can use them.
using Exchanger = std::function<void(std::span<const std::span<std::byte>> buffers)>;

// Checks the buffers, and queues the work on a stream of `device`. If it throws there, what it
// should have written is filled with 0xFF, and every stream of the device reports the fault.
FOOTHILL_SHARED void queue_exchange(const work::Exchange& exchange, int device, aclrtStream stream,
                                    Exchanger exchanger);

// That of the thread's context, which it must have.
FOOTHILL_SHARED int current_device();

// Says that a rank lives on the device, and throws if there is no such device.
FOOTHILL_SHARED void seat_rank(int device);

// For the runtime's own waits: in a process with ranks, a stream may be waiting for the next call
// of the very thread that waits. Elsewhere there is no deadline.
Deadline deadline_with_ranks(Clock::duration patience);

// Until when a free or an unmapping waits for queued work. After that, it is postponed.
inline Deadline patience_of_free() { return deadline_with_ranks(std::chrono::milliseconds(20)); }

}  // namespace foothill
