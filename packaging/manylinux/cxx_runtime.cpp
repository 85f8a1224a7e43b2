// Functions that GCC 14's code calls and GCC 8's libstdc++ lacks. GCC 14's own archive has them
// beside global state, of which a process must have one copy only.
#include <cxxabi.h>

#include <cstdlib>
#include <exception>
#include <ios>

namespace {

// Since GCC 13, <iostream> expects the library to construct the standard streams. An older library
// waits for an ios_base::Init. This one comes before every initialiser of the default priority.
[[gnu::init_priority(101)]] const std::ios_base::Init kStreams;

}  // namespace

// <iostream> only names it, to demand a library that constructs the streams.
void library_init() asm("_ZSt21ios_base_library_initv");
void library_init() {}

// An exception has reached a function that is noexcept.
extern "C" [[noreturn]] void __cxa_call_terminate(void* exception) noexcept {
  if (exception != nullptr) abi::__cxa_begin_catch(exception);
  std::terminate();
}

// The archive's exception_ptr calls this if an exception's cleanup fails.
[[noreturn]] void terminate_with(void (*handler)()) asm("_ZN10__cxxabiv111__terminateEPFvvE");
void terminate_with(void (*handler)()) {
  handler();
  std::abort();
}
