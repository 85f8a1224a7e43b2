#include "runtime/stream.h"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "base/fork.h"
#include "plan/held_queue.h"
#include "runtime/backend_choice.h"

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
    std::erase_if(retired, [](const auto& entry) { return entry.second->queue().idle(); });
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

constinit ForkSafe<std::mutex> foreign_faults_mutex;

}  // namespace

void ForeignFault::post(const Error& fault) {
  const std::lock_guard lock(foreign_faults_mutex);
  if (!is_posted_.exchange(true)) fault_ = fault;
}

std::optional<Error> ForeignFault::peek() const {
  if (!is_posted_) return std::nullopt;
  const std::lock_guard lock(foreign_faults_mutex);
  return fault_;
}

std::optional<Error> ForeignFault::take() {
  if (!is_posted_) return std::nullopt;
  const std::lock_guard lock(foreign_faults_mutex);
  is_posted_ = false;
  return std::exchange(fault_, std::nullopt);
}

Stream::Stream(int device, bool is_default)
    : queue_(backend().make_queue(device)),
      info_{streams_made++, device, is_default, queue_.get()} {}

void Stream::drain(const Deadline& deadline) const {
  require_not_held(queue_.get());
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
  // It comes first, as the likely cause of the stream's own.
  if (std::optional<Error> foreign = foreign_fault_->take()) fault = std::move(foreign);
  fault ? notify(&Observer::fault_taken, info_, *fault) : notify(&Observer::found_no_fault, info_);
  return fault;
}

void Stream::synchronize(const Deadline& deadline) const {
  finish(deadline);
  if (const std::optional<Error> fault = take_fault()) throw Error(*fault);
}

std::shared_ptr<Stream> open_stream(int device, bool is_default) {
  auto stream = std::make_shared<Stream>(device, is_default);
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
  await(Wait::ForDevice{device}, [&] {
    for_each_stream(device, [&](const Stream& stream) { stream.drain(deadline); });
    return true;
  });
}

bool drain_all_devices(const Deadline& deadline) {
  bool finished = true;
  for_each_stream(std::nullopt, [&](const Stream& stream) {
    require_not_held(&stream.queue());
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
