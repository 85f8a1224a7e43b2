#include "check/chip/wheel_warnings.h"

#include <dlfcn.h>

#include <cstdint>
#include <exception>

#include "base/calls.h"
#include "python/pytorch.h"

namespace foothill::check {
namespace {

// These are passed as the parameters of c10::Warning's two constructors are.
struct Kind {
  char empty;
  char index;
};

struct SourceLocation {
  const char* function;
  const char* file;
  uint32_t line;
};

// A std::string by value is passed by its address, and in libstdc++ its first word points to its
// text.
using FromString = void(void*, Kind, const SourceLocation*, const char* const*, bool);
using FromLiteral = void(void*, Kind, SourceLocation, const char*, bool);

constexpr const char* kFromString =
    "_ZN3c107WarningC1ESt7variantIJNS0_11UserWarningENS0_18DeprecationWarningEEERKNS_"
    "14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEb";
constexpr const char* kFromLiteral =
    "_ZN3c107WarningC1ESt7variantIJNS0_11UserWarningENS0_18DeprecationWarningEEENS_"
    "14SourceLocationEPKcb";

WarningHandler* installed = nullptr;
FromString* original_from_string = nullptr;
FromLiteral* original_from_literal = nullptr;

void pass_on(const void* caller, const char* message) {
  if (!python::is_in_torch_npu(caller) || is_in_call) return;
  const InCall holds_locks(true);
  try {
    installed->warned(message);
  } catch (const std::exception&) {
    return;  // Without memory the note is lost, and the program goes on.
  }
}

void from_string(void* warning, Kind kind, const SourceLocation* location,
                 const char* const* message, bool verbatim) {
  pass_on(__builtin_return_address(0), *message);
  original_from_string(warning, kind, location, message, verbatim);
}

void from_literal(void* warning, Kind kind, SourceLocation location, const char* message,
                  bool verbatim) {
  pass_on(__builtin_return_address(0), message);
  original_from_literal(warning, kind, location, message, verbatim);
}

}  // namespace

void listen_to_warnings(WarningHandler& handler) {
  void* library = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  installed = &handler;
  original_from_string = reinterpret_cast<FromString*>(dlsym(library, kFromString));
  original_from_literal = reinterpret_cast<FromLiteral*>(dlsym(library, kFromLiteral));
}

void* warning_interceptor(std::string_view function) {
  if (original_from_string != nullptr && function == kFromString) {
    return reinterpret_cast<void*>(from_string);
  }
  if (original_from_literal != nullptr && function == kFromLiteral) {
    return reinterpret_cast<void*>(from_literal);
  }
  return nullptr;
}

}  // namespace foothill::check
