// Callbacks that a stream hands to the thread which has subscribed to it.
#pragma once

#include <cstdint>

#include "acl/acl_rt.h"
#include "runtime/stream.h"

namespace foothill {

void subscribe(uint64_t thread, const Stream& stream);

// No callback is lost: once a subscription has ended, the stream runs its callbacks itself.
void unsubscribe(uint64_t thread, const Stream& stream);
void end_any_subscription(const Stream& stream);
void end_own_subscription(const Stream& stream);

bool has_subscriber(const Stream& stream);
// Whether the stream has a blocking callback that the calling thread has yet to process.
bool waits_for_this_subscriber(const Stream& stream);

void queue_callback(const Stream& stream, aclrtCallback function, void* data, bool blocks);

// Needs no subscriber: the stream runs it.
void queue_host_function(const Stream& stream, aclrtHostFunc function, void* data);

// Runs one callback that is due to the calling thread.
void process_callback(const Deadline& deadline);

}  // namespace foothill
