#include "base/calls.h"

#include <set>
#include <vector>

namespace foothill {
namespace {

constinit std::atomic<const std::vector<CallObserver*>*> installed{nullptr};
thread_local ApiCall* innermost = nullptr;

}  // namespace

constinit std::atomic<bool> may_be_observed{true};
constinit thread_local bool is_in_call = false;

void install_call_observers(std::span<CallObserver* const> observers) {
  // Other threads may still be going through an earlier list.
  static auto& lists = *new std::set<std::vector<CallObserver*>>;
  installed = &*lists.emplace(observers.begin(), observers.end()).first;
  may_be_observed = !observers.empty();
  if (innermost != nullptr) notify(&CallObserver::call_began, *innermost);
}

std::span<CallObserver* const> call_observers() {
  const std::vector<CallObserver*>* observers = installed;
  return observers != nullptr ? std::span(*observers) : std::span<CallObserver* const>();
}

ApiCall* current_call() { return innermost; }

void CallScope::begin(const char* stem, const char* suffix, const void* return_address) {
  call_ = {stem, suffix, Clock::now(), ACL_SUCCESS, return_address, innermost};
  innermost = &call_;
  notify(&CallObserver::call_began, call_);
}

void CallScope::end() const {
  notify(&CallObserver::call_ended, call_);
  innermost = call_.outer;
}

}  // namespace foothill
