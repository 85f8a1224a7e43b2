#include "runtime/stream.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/fork.h"
#include "plan/held_queue.h"
#include "runtime/backend_choice.h"

namespace foothill {
namespace {

struct Registry {
  ForkSafe<std::mutex> mutex;
  std::vector<std::shared_ptr<Stream>> open;
  std::vector<std::shared_ptr<Stream>> retired;  // Their work may still use memory.

  void forget_finished() {
    std::erase_if(retired, [](const auto& stream) { return stream->queue().idle(); });
  }
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

constinit std::atomic<uint64_t> streams_made{0};

}  // namespace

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
  registry().open.push_back(stream);
  lock.unlock();
  notify(&Observer::stream_created, *stream->info());
  return stream;
}

void retire_stream(const std::shared_ptr<Stream>& stream) {
  notify(&Observer::stream_destroyed, *stream->info());
  const std::lock_guard lock(registry().mutex);
  registry().retired.push_back(stream);
  std::erase(registry().open, stream);
  registry().forget_finished();
}

std::vector<std::shared_ptr<Stream>> all_streams() {
  const std::lock_guard lock(registry().mutex);
  registry().forget_finished();
  std::vector<std::shared_ptr<Stream>> streams = registry().open;
  streams.insert(streams.end(), registry().retired.begin(), registry().retired.end());
  return streams;
}

void finish_device(std::optional<int> device, const Deadline& deadline) {
  await(Wait::ForDevice{device}, [&] {
    for (const auto& stream : all_streams()) {
      if (!device || stream->device() == device) stream->drain(deadline);
    }
    return true;
  });
}

void drain_all_devices() {
  for (const auto& stream : all_streams()) stream->drain(kNoDeadline);
}

void require_not_held(const Queue* queue) {
  if (HeldQueue::of_this_thread() != queue) return;
  fail(ACL_ERROR_RT_PARAM_INVALID,
       "a callback cannot wait for its own stream, which is waiting for the callback; make this "
       "call outside it");
}

}  // namespace foothill
