// The streams that the program makes. On an NPU they end with their context or a reset, and many
// programs rely on that. Others go on using them. So such a stream is parked: it gives up its queue
// and its thread, and its handle opens another when it is next used.
#pragma once

#include <memory>

#include "runtime/stream.h"

namespace foothill {

aclrtStream create_stream_handle(int device, aclrtContext context);
// Ends the handle without waiting.
void destroy_stream_handle(aclrtStream handle);

bool is_stream_handle(aclrtStream handle);
std::shared_ptr<Stream> stream_of(aclrtStream handle);

struct StreamLookup {
  StreamInfo info;               // Without a queue if the stream is parked.
  std::shared_ptr<Stream> open;  // Null then.
};

// Leaves a parked stream parked, and so needs no memory.
StreamLookup look_up_stream(aclrtStream handle);

// Tells the observers of a label on the stream's timeline, or without one on the thread's.
void announce(const Annotation& annotation, aclrtStream handle);

// Parks the streams of a device, or those of one of its contexts, that nothing is using.
void park_streams(int device, aclrtContext context = nullptr);

// Ends all that refers to the stream, and retires it.
void close_stream(const std::shared_ptr<Stream>& stream);

}  // namespace foothill
