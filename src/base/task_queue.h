// torch-npu's task queue: with TASK_QUEUE_ENABLE, threads of the wheel make its launches. After one
// of them has failed, the wheel raises one error and then drops all later work without a word.
#pragma once

namespace foothill {

bool is_task_queue_thread();

// Told of every failed call, with its whole message. Needs no memory.
void note_failure_for_task_queue(const char* function, const char* message);

// Throws if a launch has failed on a task queue, since tensors are stale from then on.
void require_task_queue_alive();

}  // namespace foothill
