#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "plan/observer.h"
#include "runtime/faults.h"

namespace foothill {

struct Capture;
class Graph;
class TaskGroup;

// A stream's place in a capture, which runtime/capture.cpp keeps.
struct CaptureSeat {
  std::atomic<bool> is_taken{false};  // It may be in a capture that has ended.
  std::shared_ptr<Capture> capture;
  size_t member = 0;
  // While the stream captures a task group, or outside a capture updates one: that, and its work.
  std::shared_ptr<TaskGroup> group;
  std::shared_ptr<Graph> group_work;
};

// What a stream is opened for.
struct StreamOrigin {
  int device;
  bool is_default;
  std::optional<uint64_t> name = std::nullopt;  // Of the parked stream that it continues.
};

class Stream {
 public:
  explicit Stream(const StreamOrigin& origin);

  int device() const { return info_.device; }
  Queue& queue() const { return *queue_; }
  const StreamInfo* info() const { return &info_; }
  // Null for a default stream.
  aclrtStream handle() const { return handle_; }
  void set_handle(aclrtStream handle) { handle_ = handle; }
  CaptureSeat& seat() const { return seat_; }
  // For a fault of other work that the stream has to report, since its own may depend on that.
  const std::shared_ptr<FaultSlot>& foreign_fault() const { return foreign_fault_; }

  // Each rise of the count ends the value waits that were queued before it, with a fault.
  std::shared_ptr<const std::atomic<uint64_t>> cancellations() const { return cancellations_; }
  void cancel_value_waits() const { ++*cancellations_; }

  // Waits for the work queued so far. Throws on a timeout, and if the caller is what the stream
  // is waiting for.
  void drain(const Deadline& deadline) const;

  // Drains because the program asks for it.
  void finish(const Deadline& deadline) const;

  // The first fault since the last synchronisation. Only the first of these tells the observers
  // and the exception callback.
  std::optional<Error> take_fault() const;
  std::optional<Error> peek_fault() const;

  // Finishes, then throws the first fault since the last synchronisation.
  void synchronize(const Deadline& deadline) const;

 private:
  std::unique_ptr<Queue> queue_;
  StreamInfo info_;
  std::atomic<aclrtStream> handle_{nullptr};
  mutable CaptureSeat seat_;
  std::shared_ptr<FaultSlot> foreign_fault_ = std::make_shared<FaultSlot>();
  mutable FaultSlot peeked_fault_;
  std::shared_ptr<std::atomic<uint64_t>> cancellations_ = std::make_shared<std::atomic<uint64_t>>();
};

// Makes a stream, which exists until it is retired and idle. Throws if too many do. A fault that it
// has then goes to its device.
std::shared_ptr<Stream> open_stream(const StreamOrigin& origin);
void retire_stream(const std::shared_ptr<Stream>& stream);

// Visits those of a device, or of all, that exist now. No lock is held meanwhile.
void for_each_stream(std::optional<int> device, FunctionRef<void(const Stream&)> visit);

// Waits for every stream of a device, or of all devices, because the program asks for it. Faults
// stay with their streams.
void finish_device(std::optional<int> device, const Deadline& deadline);

// Takes the faults of a device's streams, and of those that are gone. The second drops them, on one
// device or on all.
void take_faults(int device, FunctionRef<void(const Error&)> receive);
void drop_faults(std::optional<int> device);

// As finish_device, for the runtime's own ends, which gives the program no order to rely on.
// Returns whether they finished in time.
bool drain_all_devices(const Deadline& deadline = kNoDeadline);

// Throws if this thread is in a callback that the queue waits for.
void require_not_held(const Queue* queue);

}  // namespace foothill
