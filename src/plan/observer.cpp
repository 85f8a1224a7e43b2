#include "plan/observer.h"

#include <algorithm>
#include <cstdlib>

namespace foothill {
namespace {

Observer& as_observer(CallObserver* observer) { return *static_cast<Observer*>(observer); }

void submit_within(std::span<CallObserver* const> observers, const StreamInfo* stream,
                   const Work& work, FunctionRef<void()> give) {
  if (observers.empty()) return give();
  Observer& outermost = as_observer(observers.front());
  outermost.before_work(stream, work);
  try {
    submit_within(observers.subspan(1), stream, work, give);
  } catch (...) {
    outermost.after_work(stream, work, false);
    throw;
  }
  try {
    outermost.after_work(stream, work, true);
  } catch (const std::exception&) {
    return;  // The work is queued, so the call must not fail.
  }
}

void end_process(int status, void* /*unused*/) {
  int wanted = status;
  notify(&Observer::process_ending, &wanted);
  // The C library lets a handler call exit: it does what is left, and ends with the new status.
  if (wanted != status) std::exit(wanted);
}

// The library is never unloaded, so this runs in exit, among all libraries' destructors. A handler
// that is registered now runs after the last of them, and learns the status.
[[gnu::destructor]] void await_end_of_process() {
  if (!call_observers().empty()) on_exit(end_process, nullptr);
}

}  // namespace

void install_observers(const std::vector<Observer*>& observers) {
  install_call_observers(std::vector<CallObserver*>(observers.begin(), observers.end()));
}

uint64_t workspace_wanted(const Plan& plan) {
  uint64_t size = 0;
  for (CallObserver* observer : call_observers()) {
    size = std::max(size, as_observer(observer).workspace_wanted(plan));
  }
  return size;
}

std::shared_ptr<Witness> call_witness() {
  for (CallObserver* observer : call_observers()) {
    if (auto witness = as_observer(observer).call_witness()) return witness;
  }
  return nullptr;
}

void submit_observed(const StreamInfo* stream, const Work& work, FunctionRef<void()> give) {
  submit_within(call_observers(), stream, work, give);
}

bool await_observed(const Wait& wait, FunctionRef<bool()> finish) {
  notify(&Observer::wait_began, wait);
  bool finished = false;
  try {
    finished = finish();
  } catch (...) {
    notify(&Observer::wait_ended, wait, false);
    throw;
  }
  notify(&Observer::wait_ended, wait, finished);
  return finished;
}

}  // namespace foothill
