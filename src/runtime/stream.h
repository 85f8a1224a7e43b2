#pragma once

#include <memory>
#include <vector>

#include "plan/backend.h"

namespace foothill {

class Stream {
 public:
  explicit Stream(int device);

  int device() const { return device_; }
  Queue& queue() const { return *queue_; }

  // Waits for the work queued so far. Throws on a timeout, and if the caller is what the stream
  // is waiting for.
  void drain(const Deadline& deadline) const;

  // Drains, then throws the first fault since the last synchronisation.
  void synchronize(const Deadline& deadline) const;

 private:
  int device_;
  std::unique_ptr<Queue> queue_;
};

// Makes a stream and counts it among all_streams until it is retired and idle.
std::shared_ptr<Stream> open_stream(int device);
void retire_stream(const std::shared_ptr<Stream>& stream);
std::vector<std::shared_ptr<Stream>> all_streams();

// Waits for every stream of a device, or of all devices. Faults stay with their streams.
void drain_device(int device, const Deadline& deadline);
void drain_all_devices();

// Throws if this thread is in a callback that the queue waits for.
void require_not_held(const Queue* queue);

}  // namespace foothill
