#pragma once

namespace foothill {

class Queue;

// While it lives, this thread runs a callback that a queue is waiting for. Such a thread must not
// wait for that queue, nor for room in any.
class HeldQueue {
 public:
  explicit HeldQueue(const Queue* queue);
  ~HeldQueue();
  HeldQueue(const HeldQueue&) = delete;
  HeldQueue& operator=(const HeldQueue&) = delete;

  // Null if there is none.
  static const Queue* of_this_thread();

 private:
  const Queue* outer_;
};

}  // namespace foothill
