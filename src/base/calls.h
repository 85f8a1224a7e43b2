// The program's calls and handles, for those who observe them. plan/observer.h has the rest.
#pragma once

#include <atomic>
#include <exception>
#include <span>
#include <string>
#include <utility>

#include "base/deadline.h"
#include "base/error.h"

namespace foothill {

// A call of an entry point that is under way.
struct ApiCall {
  const char* stem;    // A literal: the function's name, or in phase 1 the operator's.
  const char* suffix;  // A literal: "GetWorkspaceSize" in phase 1, and else empty.
  Clock::time_point began;
  aclError status;
  const void* return_address;  // In the caller, or in Foothill if the scope was not inlined.
  ApiCall* outer;              // The call whose callback has made this one, if any.

  std::string name() const { return std::string(stem) + suffix; }
};

// Hooks run on the program's thread, on many at once, with none of the handle tables locked.
class CallObserver {
 public:
  virtual ~CallObserver() = default;

  // The call that installs the observers is announced late, with its true beginning.
  virtual void call_began(const ApiCall& /*call*/) {}
  virtual void call_failed(const ApiCall& /*call*/, const Error& /*error*/) {}
  // Also after a failure. A call under way on another thread while the observers were installed
  // ends without having begun.
  virtual void call_ended(const ApiCall& /*call*/) {}

  // Of every kind: see kind_of. One that was made before the installation is only destroyed.
  virtual void handle_created(const void* /*handle*/) {}
  virtual void handle_destroyed(const void* /*handle*/) {}
  // Phase 2 is about to queue its work.
  virtual void executor_launched(const void* /*executor*/) {}
  // By a list, which the runtime tolerates.
  virtual void handle_destroyed_again(const void* /*handle*/) {}
};

// False once it is known that nobody observes. This one load is all that a hook then costs.
extern constinit std::atomic<bool> may_be_observed;

inline bool is_observed() { return may_be_observed.load(std::memory_order_relaxed); }

// At the start, even if there are none, and again when the profiler starts or stops. The observers
// are never destroyed. Calls must not overlap.
void install_call_observers(std::span<CallObserver* const> observers);
std::span<CallObserver* const> call_observers();

// Calls a hook of every observer. One that runs out of memory misses the news, and the call goes
// on.
template <class Target, class... Parameters, class... Args>
void notify(void (Target::*hook)(Parameters...), const Args&... args) {
  if (!is_observed()) [[likely]] {
    return;
  }
  for (CallObserver* observer : call_observers()) {
    try {
      (static_cast<Target*>(observer)->*hook)(args...);
    } catch (const std::exception&) {
      continue;
    }
  }
}

// The calling thread's innermost call. Null outside any, and if nobody observes.
ApiCall* current_call();

// Whether the thread is in an entry point, and so may hold any lock. Code of the program that finds
// this set is a signal handler, or the destructors that the handler's exit runs.
extern constinit thread_local bool is_in_call;

// Sets is_in_call while it lives: to true for an entry point, and to false for a callback.
class InCall {
 public:
  explicit InCall(bool value) : flag_(is_in_call), before_(std::exchange(flag_, value)) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~InCall() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    flag_ = before_;
  }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;

  bool before() const { return before_; }

 private:
  bool& flag_;
  bool before_;
};

// Spans the body of an entry point.
class CallScope {
 public:
  [[gnu::always_inline]] explicit CallScope(const char* stem, const char* suffix = "") {
    call_.stem = nullptr;
    if (is_observed() && !interrupts_a_call()) [[unlikely]] {
      begin(stem, suffix, __builtin_return_address(0));
    }
  }
  ~CallScope() {
    if (call_.stem != nullptr) [[unlikely]] {
      end();
    }
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

  // If so, the body must not run: it could wait for a lock that its own thread holds.
  bool interrupts_a_call() const { return in_call_.before(); }

 private:
  void begin(const char* stem, const char* suffix, const void* return_address);
  void end() const;

  InCall in_call_{true};
  ApiCall call_;
};

}  // namespace foothill
