// Contexts, the one that is current on each thread, and their streams.
#pragma once

#include <memory>
#include <optional>

#include "runtime/stream.h"

namespace foothill {

struct Context {
  int device;
  std::shared_ptr<Stream> default_stream;
  bool is_default;
};

// Both make the context current.
aclrtContext create_context(int device);
void use_default_context(int device);

bool has_default_context(int device);

void destroy_context(aclrtContext context);
void make_current(aclrtContext context);

// The device whose default context serves threads that have chosen none.
void set_fallback_device(std::optional<int> device);

// These throw if the thread has no context.
aclrtContext current_context_handle();
Context current_context();
// Nothing if the thread has no context.
std::optional<int> device_of_thread();

// Tells the observers that an NPU would need the thread's context here. `stream` may be null.
void announce_context_needed(const StreamInfo* stream);

// On the current context's device.
aclrtStream create_stream();
void destroy_stream(aclrtStream stream, bool waits);

// Null means the current context's default stream.
std::shared_ptr<Stream> find_stream(aclrtStream stream);
// Leaves a parked stream parked.
StreamInfo describe_stream(aclrtStream stream);
// For a wait for an event, which leaves deferred work deferred.
std::shared_ptr<Stream> find_stream_to_hold(aclrtStream stream);

}  // namespace foothill
