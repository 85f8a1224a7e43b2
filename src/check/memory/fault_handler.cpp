#include "check/memory/fault_handler.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <future>
#include <utility>

#include "check/region.h"

namespace foothill::check {
namespace {

FaultHandler* installed = nullptr;

// A handler that we displace may pass faults on to the one that it displaced, which is ours. So
// each installation has an entry point of its own, and the chain never becomes a loop.
constexpr size_t kMaxInstallations = 16;
std::array<struct sigaction, kMaxInstallations> displaced;
size_t installations = 0;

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

void pass_on(const struct sigaction& previous, int signal, siginfo_t* info, void* context) {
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

// qemu 7.2, which runs x86 containers on other CPUs, enters a handler with a misaligned stack.
#ifdef __x86_64__
#define FOOTHILL_ALIGNS_STACK [[gnu::force_align_arg_pointer]]
#else
#define FOOTHILL_ALIGNS_STACK
#endif

template <size_t Installation>
FOOTHILL_ALIGNS_STACK void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool handled = info->si_code == SEGV_ACCERR && handle(address_of(info->si_addr));
  errno = saved_errno;
  if (!handled) pass_on(displaced[Installation], signal, info, context);
}

constexpr auto kEntryPoints = []<size_t... Installation>(std::index_sequence<Installation...>) {
  return std::array{&on_fault<Installation>...};
}
(std::make_index_sequence<kMaxInstallations>());

void install(size_t installation, struct sigaction* previous) {
  struct sigaction action {};
  action.sa_sigaction = kEntryPoints[installation];
  // On the alternate stack if there is one, as handlers of stack overflows need.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  sigaction(SIGSEGV, &action, previous);
}

}  // namespace

void install_fault_handler(FaultHandler& handler) {
  installed = &handler;
  reclaim_faults();
}

void reclaim_faults() {
  struct sigaction current {};
  sigaction(SIGSEGV, nullptr, &current);
  const auto* ours = std::find(kEntryPoints.begin(), kEntryPoints.end(), current.sa_sigaction);
  if (ours != kEntryPoints.end()) {
    // signal() puts a handler back without its flags.
    if ((current.sa_flags & SA_SIGINFO) == 0) install(ours - kEntryPoints.begin(), nullptr);
  } else if (installations < kMaxInstallations) {
    const size_t installation = installations++;
    displaced[installation] = current;  // For a fault that comes before the next call returns.
    install(installation, &displaced[installation]);
  }
}

void unblock_faults_once() {
  thread_local bool is_done = false;
  if (std::exchange(is_done, true)) return;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace foothill::check
