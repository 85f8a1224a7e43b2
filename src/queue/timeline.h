#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/deadline.h"
#include "base/error.h"
#include "base/function_ref.h"

namespace foothill {

// Made with the first timeline, since copying an error needs no memory.
const Error& out_of_memory_fault();

// Tasks that run one at a time, in order. Its thread starts with the first task that has to wait,
// so an unused or lightly used timeline costs none. A thread that waits for a task does the
// pending ones itself where it may, which saves waking one thread and then the other.
class Timeline : public std::enable_shared_from_this<Timeline> {
 public:
  // Counts tasks from 1.
  using Ticket = uint64_t;

  struct Task {
    std::function<void()> work;
    bool own_thread_only = false;  // It may block, or runs the program's code.
    int64_t held_bytes = 0;
  };

  // Beyond these, push waits, so that a fast producer cannot exhaust memory.
  static constexpr size_t kMaxPendingTasks = 16384;
  static constexpr int64_t kMaxHeldBytes = int64_t{1} << 30;

  static std::shared_ptr<Timeline> create();
  ~Timeline();

  Ticket push(Task task);

  // Does the work now, as a task, unless other tasks come first. Returns whether it did.
  bool run_if_idle(FunctionRef<void()> work);

  bool has_finished(Ticket ticket);
  bool wait(Ticket ticket, const Deadline& deadline);
  Ticket last_ticket();

  // The first exception of any task since the last call.
  std::optional<Error> take_fault();

  // Lets the thread end once every task is done.
  void close();

  // For base/fork.h.
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }
  void restart_in_child();

 private:
  Timeline() = default;

  // Returns early too. `may_be_interrupted` says that the caller holds no other lock.
  void await_progress(std::unique_lock<std::mutex>& lock, Ticket ticket, const Deadline& deadline,
                      bool may_be_interrupted);
  void serve();
  void run_next(std::unique_lock<std::mutex>& lock);
  void run(std::unique_lock<std::mutex>& lock, FunctionRef<void()> work);

  std::mutex mutex_;
  std::condition_variable runnable_;
  // A futex and no condition variable, which a signal handler could not use while its thread waits.
  std::atomic<uint32_t> progress_{0};
  std::deque<Task> pending_;
  Ticket issued_ = 0;
  Ticket finished_ = 0;
  Ticket first_awaited_ = UINT64_MAX;  // Finishing an earlier task need wake nobody.
  int64_t held_bytes_ = 0;
  bool running_ = false;
  bool has_thread_ = false;
  bool closed_ = false;
  std::optional<Error> fault_;
};

}  // namespace foothill
