#include "queue/held_queue.h"

#include <utility>

namespace foothill {
namespace {

thread_local const Queue* held = nullptr;

}  // namespace

HeldQueue::HeldQueue(const Queue* queue) : outer_(std::exchange(held, queue)) {}

HeldQueue::~HeldQueue() { held = outer_; }

const Queue* HeldQueue::of_this_thread() { return held; }

}  // namespace foothill
