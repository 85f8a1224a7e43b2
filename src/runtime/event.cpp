#include "runtime/event.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/handle_table.h"
#include "base/task_queue.h"

namespace foothill {
namespace {

constinit HandleTable<std::shared_ptr<Event>, HandleKind::kEvent> events;

// One for all events, since none holds it for long.
constinit ForkSafe<std::mutex> events_mutex;

aclError status_for(aclrtEvent event) {
  return event == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
}

}  // namespace

void Event::record(const Stream& stream) {
  std::shared_ptr<Fence> fence;
  const CallbackPoint callbacks = callback_point(stream);
  std::shared_ptr<const CapturePoint> point = capture_point(stream);
  if (point == nullptr) {
    submit(stream.info(), work::EventRecord{handle_}, [&] { fence = stream.queue().record(); });
  }
  const std::lock_guard lock(events_mutex);
  record_ = std::move(fence);
  captured_ = std::move(point);
  recorder_ = &stream.queue();
  callbacks_before_ = callbacks;
  recorders_fault_ = stream.foreign_fault();
}

void Event::reset(const Stream& /*stream*/) {
  const std::lock_guard lock(events_mutex);
  record_ = nullptr;
  captured_ = nullptr;
}

std::shared_ptr<const CapturePoint> Event::point_in_capture() {
  std::unique_lock lock(events_mutex);
  const std::shared_ptr<const CapturePoint> point = captured_;
  lock.unlock();
  return point != nullptr && is_in_progress(*point) ? point : nullptr;
}

void Event::require_not_captured() {
  const std::lock_guard lock(events_mutex);
  if (captured_ == nullptr) return;
  fail(ACL_ERROR_RT_EVENT_CAPTURED,
       "the event was recorded in a capture, so only streams can wait for it, and only until that "
       "ends; record it outside");
}

std::shared_ptr<Fence> Event::latest_record() {
  require_not_captured();
  const std::lock_guard lock(events_mutex);
  return record_;
}

bool Event::is_complete() {
  const std::shared_ptr<Fence> fence = latest_record();
  return fence != nullptr && await(work::EventRecord{handle_}, [&] { return fence->reached(); });
}

void Event::synchronize(const Deadline& deadline) {
  require_task_queue_alive();
  require_not_captured();
  std::unique_lock lock(events_mutex);
  const std::shared_ptr<Fence> fence = record_;
  const Queue* recorder = recorder_;
  const CallbackPoint callbacks = callbacks_before_;
  const std::shared_ptr<const FaultSlot> foreign = recorders_fault_;
  lock.unlock();
  if (fence == nullptr) return;
  const auto reach = [&] {
    if (fence->reached()) return true;
    require_not_held(recorder);
    if (!deadline) require_not_subscriber_of(callbacks);
    return fence->wait(deadline);
  };
  if (!await(work::EventRecord{handle_}, reach)) refuse_late_event();
  if (const std::optional<Error> fault = foreign->peek()) throw reported(*fault);
}

void Event::refuse_late_event() {
  fail(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
       "the event was not reached in time; wait again or for longer");
}

void Event::hold(const Stream& stream) {
  if (const auto point = point_in_capture()) return wait_in_capture(stream, *point);
  const std::shared_ptr<Fence> fence = latest_record();
  if (fence == nullptr) return;
  require_not_capturing(stream, ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                        "wait for an event that was recorded outside it");
  // First, so that no wait is queued if there is no memory to note it.
  std::unique_lock lock(events_mutex);
  // Only when the list would have to grow, so that a backlog is not searched for every wait.
  if (awaited_.size() == awaited_.capacity()) forget_reached();
  awaited_.push_back(fence);
  lock.unlock();
  try {
    submit(stream.info(), work::EventWait{handle_}, [&] { stream.queue().wait_for(fence); });
  } catch (...) {
    lock.lock();
    const auto noted = std::find(awaited_.begin(), awaited_.end(), fence);
    if (noted != awaited_.end()) awaited_.erase(noted);
    throw;
  }
}

bool Event::holds_a_stream() {
  const std::lock_guard lock(events_mutex);
  forget_reached();
  return !awaited_.empty();
}

void Event::forget_reached() {
  std::erase_if(awaited_, [](const auto& fence) { return fence->reached(); });
}

aclrtEvent add_event(const std::shared_ptr<Event>& event) {
  return event->handle_ = events.emplace(event);
}

void destroy_event(aclrtEvent event) { events.erase(event, "event", status_for(event)); }

std::shared_ptr<Event> find_event(const char* argument, aclrtEvent event) {
  return events.copy(event, argument, status_for(event));
}

}  // namespace foothill
