// A stream's work runs on a thread of its own, so that a missing wait can show.
#include <array>

#include "machine.h"

using foothill::Clock;
using foothill::Timeline;

namespace emulation {

struct Event {
  int device = current_device();
  std::shared_ptr<Timeline> timeline;  // Null until it is recorded.
  Timeline::Ticket ticket = 0;
  std::shared_ptr<Clock::time_point> time = std::make_shared<Clock::time_point>();

  void wait() const {
    if (timeline != nullptr) timeline->wait(ticket, foothill::kNoDeadline);
  }
};

Stream* stream_of_this_thread() {
  // Never destroyed, since exit handlers may still copy.
  thread_local std::array<Stream*, kGpus> streams{};
  Stream*& stream = streams[current_device()];
  if (stream == nullptr) stream = new Stream;
  return stream;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  current_device();
  stream->timeline->push({std::move(work)});
  return cudaSuccess;
}

}  // namespace emulation

using namespace emulation;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new Stream;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  current_device();
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  current_device();
  Timeline& timeline = *stream->timeline;
  return timeline.has_finished(timeline.last_ticket()) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  current_device();
  stream->timeline->wait(stream->timeline->last_ticket(), foothill::kNoDeadline);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return enqueue(stream, [record = *event] { record.wait(); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new Event;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  current_device();
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  current_device();
  if (event->device != stream->device) return cudaErrorInvalidResourceHandle;
  event->timeline = stream->timeline;
  event->ticket = stream->timeline->push({[time = event->time] { *time = Clock::now(); }});
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  current_device();
  const bool reached = event->timeline == nullptr || event->timeline->has_finished(event->ticket);
  return reached ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  current_device();
  event->wait();
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (start->device != end->device || start->timeline == nullptr || end->timeline == nullptr) {
    return cudaErrorInvalidResourceHandle;
  }
  if (cudaEventQuery(start) != cudaSuccess || cudaEventQuery(end) != cudaSuccess) {
    return cudaErrorNotReady;
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return cudaSuccess;
}
