// The C boundary: exceptions become a status and the calling thread's recent message.
#pragma once

#include <cstring>

#include "base/calls.h"
#include "base/error.h"

namespace foothill {

// Call from a catch block. Records "function: cause" and returns the status.
aclError report_current_exception(const char* function);

// The status of a call that a signal handler makes in the middle of another call.
aclError answer_interrupting_call(const char* function);

// Returns the thread's recent message and forgets it. The text lasts until the next call.
const char* take_recent_message();

// The status of the thread's latest failed call. The program may clear it.
aclError& last_status();

// Runs the body of an entry point that returns a status.
template <class Body>
aclError guarded(const char* function, const Body& body) {
  const CallScope scope(function);
  if (scope.interrupts_a_call()) [[unlikely]] {
    return answer_interrupting_call(function);
  }
  try {
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return report_current_exception(function);
  }
}

// Runs the body of an entry point that returns a handle, or null on failure.
template <class Handle, class Body>
Handle* guarded_create(const char* function, const Body& body) {
  void* handle = nullptr;
  guarded(function, [&] { handle = body(); });
  return static_cast<Handle*>(handle);
}

// Dereferences a pointer argument that must not be null.
template <class T>
T& required(const char* name, T* pointer, aclError status = ACL_ERROR_INVALID_PARAM) {
  if (pointer == nullptr) fail(status, "{} is null; pass a valid pointer", name);
  return *pointer;
}

// C lets an enum argument hold any int. Reading it as the enum would be undefined in C++.
template <class Enum>
int enum_value(const Enum& argument) {
  int value = 0;
  static_assert(sizeof argument == sizeof value);
  std::memcpy(&value, &argument, sizeof value);
  return value;
}

}  // namespace foothill
