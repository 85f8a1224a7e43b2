// Callbacks that a stream hands to the thread which has subscribed to it.
#pragma once

#include <cstdint>
#include <functional>

#include "acl/acl_rt.h"
#include "runtime/stream.h"

namespace foothill {

void subscribe(uint64_t thread, const Stream& stream);

// No callback is lost: once a subscription has ended, the stream runs its callbacks itself.
void unsubscribe(uint64_t thread, const Stream& stream);
void end_any_subscription(const Stream& stream);
void end_own_subscription(const Stream& stream);

bool has_subscriber(const Stream& stream);

// A point in a stream's work, as far as its blocking callbacks go.
struct CallbackPoint {
  const Stream* stream = nullptr;  // It may be gone, so it is only compared.
  uint64_t last_blocking = 0;
};

// The end of the work that is queued now.
CallbackPoint callback_point(const Stream& stream);
// Whether the point is behind a callback that the calling thread has yet to run. The second throws
// if so.
bool waits_for_this_subscriber(const CallbackPoint& point);
void require_not_subscriber_of(const CallbackPoint& point);

void queue_callback(const Stream& stream, aclrtCallback function, void* data, bool blocks);

// Needs no subscriber: the stream runs it.
void queue_host_function(const Stream& stream, aclrtHostFunc function, void* data);

// The runtime's own task, which the stream runs on its thread. It gets its number here.
void queue_task(const Stream& stream, work::Callback description, std::function<void()> task);

// Runs one callback that is due to the calling thread.
void process_callback(const Deadline& deadline);

}  // namespace foothill
