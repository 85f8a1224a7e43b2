#include "runtime/stream.h"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "base/fork.h"
#include "queue/held_queue.h"
#include "queue/timeline.h"
#include "runtime/backend_choice.h"
#include "runtime/callbacks.h"
#include "runtime/exception_callback.h"

namespace foothill {
namespace {

constexpr size_t kMaxStreams = 16384;

// Only opening a stream needs memory, so waiting and destroying work when there is none.
struct Registry {
  using ByNumber = std::map<uint64_t, std::shared_ptr<Stream>>;

  ForkSafe<std::mutex> mutex;
  ByNumber open;
  ByNumber retired;  // Their work may still use memory.

  void forget_finished() {
    std::erase_if(retired, [](const auto& entry) {
      const Stream& stream = *entry.second;
      if (!stream.queue().idle()) return false;
      if (const auto fault = stream.peek_fault()) keep_for_device(stream.device(), *fault);
      return true;
    });
  }

  // The stream with the lowest number in [begin, end), or null.
  std::shared_ptr<Stream> first_among(uint64_t begin, uint64_t end) {
    const std::lock_guard lock(mutex);
    std::shared_ptr<Stream> first;
    for (const ByNumber* streams : {&open, &retired}) {
      const auto found = streams->lower_bound(begin);
      if (found == streams->end() || found->first >= end) continue;
      end = found->first;
      first = found->second;
    }
    return first;
  }
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

constinit std::atomic<uint64_t> streams_made{0};
constinit std::atomic<bool> any_was_opened{false};

// Runs before a GPU's runtime shuts down, whose handler is older. A destructor that synchronises
// later still gets its fault.
void print_faults_at_exit() {
  if (is_in_call) return;  // A signal handler has called exit.
  for_each_stream(std::nullopt, [](const Stream& stream) {
    if (const std::optional<Error> fault = stream.peek_fault()) drop_fault(*fault);
  });
  for (int device = 0; device < kMaxDevices; ++device) {
    const std::optional<Error> fault = take_kept_fault(device);
    if (!fault) continue;
    drop_fault(*fault);
    keep_for_device(device, *fault);
  }
}

StreamInfo new_info(const StreamOrigin& origin, Queue* queue) {
  const uint64_t number = streams_made++;
  return {number, origin.device, origin.is_default, queue, origin.name.value_or(number)};
}

}  // namespace

Stream::Stream(const StreamOrigin& origin)
    : queue_(backend().make_queue(origin.device)), info_(new_info(origin, queue_.get())) {}

void Stream::drain(const Deadline& deadline) const {
  require_not_held(queue_.get());
  if (!deadline) require_not_subscriber_of(callback_point(*this));
  if (!queue_->drain(deadline)) {
    fail(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
         "the stream's work did not finish in time; it goes on, so wait again or for longer");
  }
}

void Stream::finish(const Deadline& deadline) const {
  await(info(), [&] {
    drain(deadline);
    return true;
  });
}

std::optional<Error> Stream::take_fault() const {
  std::optional<Error> fault = queue_->take_fault();
  if (std::optional<Error> earlier = peeked_fault_.take()) fault = std::move(earlier);
  // It comes first, as the likely cause of the stream's own.
  if (std::optional<Error> foreign = foreign_fault_->take()) fault = std::move(foreign);
  fault ? notify(&Observer::fault_taken, info_, *fault) : notify(&Observer::found_no_fault, info_);
  if (fault) raise_exception(info_, *fault);
  return fault;
}

std::optional<Error> Stream::peek_fault() const {
  try {
    if (const std::optional<Error> fault = queue_->take_fault()) peeked_fault_.post(*fault);
  } catch (const Error& failure) {
    peeked_fault_.post(failure);  // A GPU that cannot be asked has failed.
  } catch (const std::bad_alloc&) {
    peeked_fault_.post(out_of_memory_fault());
  }
  const std::optional<Error> foreign = foreign_fault_->peek();
  return foreign ? foreign : peeked_fault_.peek();
}

void Stream::synchronize(const Deadline& deadline) const {
  finish(deadline);
  if (const std::optional<Error> fault = take_fault()) throw reported(*fault);
}

std::shared_ptr<Stream> open_stream(const StreamOrigin& origin) {
  prepare_for_faults();
  auto stream = std::make_shared<Stream>(origin);
  [[maybe_unused]] static const int registered = std::atexit(print_faults_at_exit);
  std::unique_lock lock(registry().mutex);
  registry().forget_finished();
  if (registry().open.size() + registry().retired.size() >= kMaxStreams) {
    fail(ACL_ERROR_RT_NO_STREAM_RESOURCE,
         "{} streams exist, the limit, with one for each context and those whose work is "
         "unfinished; destroy some",
         kMaxStreams);
  }
  registry().open.emplace(stream->info()->number, stream);
  any_was_opened = true;
  lock.unlock();
  notify(&Observer::stream_created, *stream->info());
  return stream;
}

void retire_stream(const std::shared_ptr<Stream>& stream) {
  notify(&Observer::stream_destroyed, *stream->info());
  const std::lock_guard lock(registry().mutex);
  registry().retired.insert(registry().open.extract(stream->info()->number));
  registry().forget_finished();
}

void for_each_stream(std::optional<int> device, FunctionRef<void(const Stream&)> visit) {
  if (!any_was_opened) return;  // Making the registry would need memory.
  const uint64_t end = streams_made;
  {
    const std::lock_guard lock(registry().mutex);
    registry().forget_finished();
  }
  for (uint64_t next = 0; const auto stream = registry().first_among(next, end);) {
    if (!device || stream->device() == device) visit(*stream);
    next = stream->info()->number + 1;
  }
}

void finish_device(std::optional<int> device, const Deadline& deadline) {
  // Before any wait, since an earlier stream may be waiting for a later one's event.
  for_each_stream(device, [&](const Stream& stream) {
    require_not_held(&stream.queue());
    if (!deadline) require_not_subscriber_of(callback_point(stream));
  });
  await(Wait::ForDevice{device}, [&] {
    for_each_stream(device, [&](const Stream& stream) { stream.drain(deadline); });
    return true;
  });
}

void take_faults(int device, FunctionRef<void(const Error&)> receive) {
  for_each_stream(device, [&](const Stream& stream) {
    if (const std::optional<Error> fault = stream.take_fault()) receive(*fault);
  });
  // Last, since the visit above forgets the retired streams that have finished.
  if (const std::optional<Error> fault = take_kept_fault(device)) receive(*fault);
}

void drop_faults(std::optional<int> device) {
  const auto drop = [](const Error& fault) { drop_fault(fault); };
  if (device) return take_faults(*device, drop);
  for (int each = 0; each < kMaxDevices; ++each) take_faults(each, drop);
}

bool drain_all_devices(const Deadline& deadline) {
  bool finished = true;
  for_each_stream(std::nullopt, [&](const Stream& stream) {
    require_not_held(&stream.queue());
    finished = finished && !waits_for_this_subscriber(callback_point(stream));
  });
  for_each_stream(std::nullopt, [&](const Stream& stream) {
    finished = finished && stream.queue().drain(deadline);
  });
  return finished;
}

void require_not_held(const Queue* queue) {
  if (HeldQueue::of_this_thread() != queue) return;
  fail(ACL_ERROR_RT_PARAM_INVALID,
       "a callback cannot wait for its own stream, which is waiting for the callback; make this "
       "call outside it");
}

}  // namespace foothill
