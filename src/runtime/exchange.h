// Work that a stream does together with other processes.
#pragma once

#include <functional>
#include <span>

#include "base/shared.h"
#include "plan/observer.h"

namespace foothill {

class Stream;

// Gets the exchange's buffers, in their order, as the host can use them.
using Exchanger = std::function<void(std::span<const std::span<std::byte>> buffers)>;

// Checks the buffers, and has `queue` queue the exchange on a stream of `device`: now, or if the
// stream is capturing, at each replay.
FOOTHILL_SHARED void submit_exchange(const work::Exchange& exchange, int device, aclrtStream stream,
                                     const std::function<void(const Stream&)>& queue);

// For exchanges that a graph cannot hold. `refused` is what the stream cannot do: "take a message".
FOOTHILL_SHARED void refuse_in_capture(aclrtStream stream, const char* refused);

// If the exchanger throws, what it should have written is filled with 0xFF, and every stream of the
// device reports the fault.
FOOTHILL_SHARED void queue_exchange(const work::Exchange& exchange, const Stream& stream,
                                    Exchanger exchanger);

// That of the thread's context, which it must have.
FOOTHILL_SHARED int current_device();

// Says that a rank lives on the device, and throws if there is no such device.
FOOTHILL_SHARED void seat_rank(int device);

}  // namespace foothill
