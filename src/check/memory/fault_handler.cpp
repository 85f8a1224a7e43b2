#include "check/memory/fault_handler.h"

#include <cerrno>
#include <csignal>
#include <future>

#include "check/region.h"

namespace foothill::check {
namespace {

FaultHandler* installed = nullptr;
struct sigaction previous;

bool is_on_alternate_stack() {
  stack_t stack{};
  return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
}

bool handle(int64_t address) try {
  if (!installed->owns_address(address)) return false;
  const Stack stack = interrupted_stack();
  const auto work = [&] { return installed->handle_fault(address, stack); };
  // Reading debug information needs more room than such a stack has.
  return is_on_alternate_stack() ? std::async(std::launch::async, work).get() : work();
} catch (const std::exception&) {
  return false;
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const bool is_function = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
  const bool was_sent = info->si_code <= 0;
  if (is_function && (previous.sa_flags & SA_RESETHAND) == 0) {
    return (previous.sa_flags & SA_SIGINFO) != 0 ? previous.sa_sigaction(signal, info, context)
                                                 : previous.sa_handler(signal);
  }
  if (was_sent && previous.sa_handler == SIG_IGN) return;
  // The instruction faults again, and now meets what the program had set.
  sigaction(signal, &previous, nullptr);
  if (was_sent) raise(signal);
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool handled = info->si_code == SEGV_ACCERR && handle(address_of(info->si_addr));
  errno = saved_errno;
  if (!handled) pass_on(signal, info, context);
}

}  // namespace

void install_fault_handler(FaultHandler& handler) {
  installed = &handler;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  // On the alternate stack if there is one, as handlers of stack overflows need.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  sigaction(SIGSEGV, &action, &previous);
}

}  // namespace foothill::check
