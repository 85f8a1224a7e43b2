#include "queue/timeline.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <new>
#include <system_error>
#include <utility>

#include "base/calls.h"
#include "base/fork.h"
#include "base/orphan.h"
#include "base/threads.h"
#include "queue/held_queue.h"

namespace foothill {
namespace {

std::optional<Error> attempt(FunctionRef<void()> work) try {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return Error(ACL_ERROR_RT_INTERNAL_ERROR, "queued work threw " + quoted(error.what()));
  } catch (...) {
    return Error(ACL_ERROR_RT_INTERNAL_ERROR, "queued work threw an exception");
  }
} catch (const std::bad_alloc&) {
  return out_of_memory_fault();
}

}  // namespace

const Error& out_of_memory_fault() {
  static const Error& error =
      *new Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "queued work ran out of memory");
  return error;
}

std::shared_ptr<Timeline> Timeline::create() {
  out_of_memory_fault();
  std::shared_ptr<Timeline> timeline(new Timeline);
  enrol_for_fork(*timeline);
  return timeline;
}

Timeline::~Timeline() { withdraw_from_fork(this); }

Timeline::Ticket Timeline::push(Task task) {
  std::unique_lock lock(mutex_);
  // Observers add tasks of their own, which must not make a program wait that otherwise would not.
  const size_t most_tasks = kMaxPendingTasks * (call_observers().empty() ? 1 : 8);
  while ((pending_.size() >= most_tasks || held_bytes_ >= kMaxHeldBytes) &&
         HeldQueue::of_this_thread() == nullptr) {
    await_progress(lock, finished_ + 1 + pending_.size() / 16, kNoDeadline, false);
  }
  if (!has_thread_) {
    try {
      start_thread("foothill-stream", [self = shared_from_this()] { self->serve(); });
    } catch (const std::system_error& error) {
      fail(ACL_ERROR_RT_NO_STREAM_RESOURCE,
           "no thread could be started for the stream ({}); use fewer streams, or raise the limit "
           "on threads",
           error.what());
    }
    has_thread_ = true;
  }
  held_bytes_ += pending_.emplace_back(std::move(task)).held_bytes;
  const Ticket ticket = ++issued_;
  const bool wakes = !running_;
  lock.unlock();
  if (wakes) runnable_.notify_one();
  return ticket;
}

bool Timeline::run_if_idle(FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  if (finished_ != issued_) return false;
  ++issued_;
  run(lock, work);
  if (!pending_.empty()) runnable_.notify_one();
  return true;
}

bool Timeline::has_finished(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  return finished_ >= ticket;
}

bool Timeline::wait(Ticket ticket, const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  while (!deadline && finished_ < ticket && !running_ && !pending_.front().own_thread_only) {
    run_next(lock);
  }
  if (!running_ && !pending_.empty()) runnable_.notify_one();
  while (finished_ < ticket && (!deadline || Clock::now() < *deadline)) {
    await_progress(lock, ticket, deadline, true);
  }
  return finished_ >= ticket;
}

void Timeline::await_progress(std::unique_lock<std::mutex>& lock, Ticket ticket,
                              const Deadline& deadline, bool may_be_interrupted) {
  first_awaited_ = std::min(first_awaited_, ticket);
  const uint32_t seen = progress_;
  const auto end =
      std::chrono::nanoseconds(deadline.value_or(Clock::time_point()).time_since_epoch());
  const timespec time{end.count() / std::nano::den, end.count() % std::nano::den};
  lock.unlock();
  {
    // Ctrl-C usually comes here, and the destructors that exit then runs synchronise too.
    const InCall state(is_in_call && !may_be_interrupted);
    syscall(SYS_futex, &progress_, FUTEX_WAIT_BITSET_PRIVATE, seen, deadline ? &time : nullptr,
            nullptr, FUTEX_BITSET_MATCH_ANY);
  }
  lock.lock();
}

Timeline::Ticket Timeline::last_ticket() {
  const std::lock_guard lock(mutex_);
  return issued_;
}

std::optional<Error> Timeline::take_fault() {
  const std::lock_guard lock(mutex_);
  return std::exchange(fault_, std::nullopt);
}

void Timeline::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  runnable_.notify_one();
}

void Timeline::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    runnable_.wait(lock, [&] { return pending_.empty() ? closed_ : !running_; });
    if (pending_.empty()) return;
    run_next(lock);
  }
}

void Timeline::run_next(std::unique_lock<std::mutex>& lock) {
  Task task = std::move(pending_.front());
  pending_.pop_front();
  // What the task holds goes with it, outside the lock and before anyone sees it finish.
  run(lock, [&] { std::exchange(task.work, nullptr)(); });
  held_bytes_ -= task.held_bytes;
  if (closed_ && pending_.empty()) runnable_.notify_one();
}

void Timeline::run(std::unique_lock<std::mutex>& lock, FunctionRef<void()> work) {
  running_ = true;
  lock.unlock();
  std::optional<Error> fault = attempt(work);
  lock.lock();
  running_ = false;
  if (fault && !fault_) fault_ = std::move(fault);
  if (++finished_ < first_awaited_) return;
  first_awaited_ = UINT64_MAX;
  ++progress_;
  syscall(SYS_futex, &progress_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Timeline::restart_in_child() {
  if (finished_ != issued_ && !fault_) {
    fault_ = Error(ACL_ERROR_RT_DEVICE_TASK_ABORT,
                   "work that was queued before fork does not run in the child; synchronise the "
                   "stream before forking");
  }
  abandon(runnable_);
  orphan(pending_);
  finished_ = issued_;
  held_bytes_ = 0;
  running_ = false;
  has_thread_ = false;
}

}  // namespace foothill
