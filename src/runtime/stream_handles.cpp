#include "runtime/stream_handles.h"

#include <mutex>

#include "base/handle_table.h"
#include "runtime/callbacks.h"
#include "runtime/capture.h"

namespace foothill {
namespace {

struct Entry {
  StreamLookup stream;
  aclrtContext context;
};

constinit HandleTable<Entry, HandleKind::kStream> handles;

// Held while an entry is parked, reopened or erased, but not while it is merely looked up.
constinit ForkSafe<std::mutex> parking_mutex;

Entry entry_of(aclrtStream handle) {
  return handles.copy(handle, "stream",
                      handle == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_STREAM_CONTEXT);
}

std::shared_ptr<Stream> reopen(aclrtStream handle) {
  const std::lock_guard lock(parking_mutex);
  const StreamLookup known = look_up_stream(handle);
  if (known.open != nullptr) return known.open;
  std::shared_ptr<Stream> stream = open_stream({known.info.device, false, known.info.name});
  stream->set_handle(handle);
  handles.change(handle, [&](Entry& entry) { entry.stream = {*stream->info(), stream}; });
  return stream;
}

void park_if_unused(const Stream& stream, aclrtContext context) {
  if (stream.handle() == nullptr) return;
  const std::lock_guard lock(parking_mutex);
  std::shared_ptr<Stream> parked;
  handles.change(stream.handle(), [&](Entry& entry) {
    if (entry.stream.open.get() != &stream) return;
    if (context != nullptr && entry.context != context) return;
    // The entry, the registry and the visit. Another owner is a call that may queue work on it.
    constexpr int kOwnersWhenUnused = 3;
    if (entry.stream.open.use_count() > kOwnersWhenUnused) return;
    parked = std::move(entry.stream.open);
    entry.stream.info.queue = nullptr;
  });
  if (parked == nullptr) return;
  // Whoever looks the handle up now waits for parking_mutex, so these answers hold.
  if (stream.queue().idle() && !stream.peek_fault() && !has_subscriber(stream) &&
      graph_in_capture(stream) == nullptr) {
    // The stream that continues this one inherits no order, so the observers learn it now.
    stream.finish(kNoDeadline);
    return close_stream(parked);
  }
  handles.change(stream.handle(), [&](Entry& entry) { entry.stream = {*stream.info(), parked}; });
}

}  // namespace

aclrtStream create_stream_handle(int device, aclrtContext context) {
  parking_mutex.enrol();
  const std::shared_ptr<Stream> stream = open_stream({device, false});
  try {
    aclrtStream handle = handles.emplace(Entry{{*stream->info(), stream}, context});
    stream->set_handle(handle);
    notify(&Observer::stream_joined, *stream->info(), context);
    return handle;
  } catch (...) {
    retire_stream(stream);
    throw;
  }
}

void destroy_stream_handle(aclrtStream handle) {
  std::unique_lock lock(parking_mutex);
  const StreamLookup stream = look_up_stream(handle);
  handles.erase(handle);
  lock.unlock();
  notify(&Observer::stream_left, stream.info.name);
  if (stream.open != nullptr) close_stream(stream.open);
}

bool is_stream_handle(aclrtStream handle) { return handles.find(handle) != nullptr; }

std::shared_ptr<Stream> stream_of(aclrtStream handle) {
  std::shared_ptr<Stream> stream = look_up_stream(handle).open;
  return stream != nullptr ? stream : reopen(handle);
}

StreamLookup look_up_stream(aclrtStream handle) { return entry_of(handle).stream; }

void announce(const Annotation& annotation, aclrtStream handle) {
  const std::shared_ptr<Stream> target = handle != nullptr ? stream_of(handle) : nullptr;
  notify(&Observer::annotated, annotation, target != nullptr ? target->info() : nullptr);
}

void park_streams(int device, aclrtContext context) {
  for_each_stream(device, [&](const Stream& stream) { park_if_unused(stream, context); });
}

void close_stream(const std::shared_ptr<Stream>& stream) {
  retire_stream(stream);
  end_any_subscription(*stream);
  leave_capture(*stream);
}

}  // namespace foothill
