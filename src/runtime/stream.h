#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "plan/observer.h"

namespace foothill {

struct Capture;

// A stream's place in a capture, which runtime/capture.cpp keeps.
struct CaptureSeat {
  std::atomic<bool> is_taken{false};  // It may be in a capture that has ended.
  std::shared_ptr<Capture> capture;
  size_t member = 0;
};

// A fault of other work that a stream has yet to report, since its own may depend on that work.
class ForeignFault {
 public:
  void post(const Error& fault);
  std::optional<Error> peek() const;
  std::optional<Error> take();

 private:
  std::atomic<bool> is_posted_{false};
  std::optional<Error> fault_;
};

class Stream {
 public:
  Stream(int device, bool is_default);

  int device() const { return info_.device; }
  Queue& queue() const { return *queue_; }
  const StreamInfo* info() const { return &info_; }
  CaptureSeat& seat() const { return seat_; }
  const std::shared_ptr<ForeignFault>& foreign_fault() const { return foreign_fault_; }

  // Waits for the work queued so far. Throws on a timeout, and if the caller is what the stream
  // is waiting for.
  void drain(const Deadline& deadline) const;

  // Drains because the program asks for it.
  void finish(const Deadline& deadline) const;

  std::optional<Error> take_fault() const;

  // Finishes, then throws the first fault since the last synchronisation.
  void synchronize(const Deadline& deadline) const;

 private:
  std::unique_ptr<Queue> queue_;
  StreamInfo info_;
  mutable CaptureSeat seat_;
  std::shared_ptr<ForeignFault> foreign_fault_ = std::make_shared<ForeignFault>();
};

// Makes a stream, which exists until it is retired and idle. Throws if too many do.
std::shared_ptr<Stream> open_stream(int device, bool is_default);
void retire_stream(const std::shared_ptr<Stream>& stream);

// Visits those of a device, or of all, that exist now. No lock is held meanwhile.
void for_each_stream(std::optional<int> device, FunctionRef<void(const Stream&)> visit);

// Waits for every stream of a device, or of all devices, because the program asks for it. Faults
// stay with their streams.
void finish_device(std::optional<int> device, const Deadline& deadline);

// The same for the runtime's own ends, which gives the program no order to rely on.
// Returns whether they finished in time.
bool drain_all_devices(const Deadline& deadline = kNoDeadline);

// Throws if this thread is in a callback that the queue waits for.
void require_not_held(const Queue* queue);

}  // namespace foothill
