#include "runtime/stream.h"

#include <algorithm>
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

}  // namespace

Stream::Stream(int device) : device_(device), queue_(backend().make_queue(device)) {}

void Stream::drain(const Deadline& deadline) const {
  require_not_held(queue_.get());
  if (!queue_->drain(deadline)) {
    fail(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
         "the stream's work did not finish in time; it goes on, so wait again or for longer");
  }
}

void Stream::synchronize(const Deadline& deadline) const {
  drain(deadline);
  if (const std::optional<Error> fault = queue_->take_fault()) throw Error(*fault);
}

std::shared_ptr<Stream> open_stream(int device) {
  auto stream = std::make_shared<Stream>(device);
  const std::lock_guard lock(registry().mutex);
  registry().open.push_back(stream);
  return stream;
}

void retire_stream(const std::shared_ptr<Stream>& stream) {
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

void drain_device(int device, const Deadline& deadline) {
  for (const auto& stream : all_streams()) {
    if (stream->device() == device) stream->drain(deadline);
  }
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
