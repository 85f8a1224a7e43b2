#pragma once

#include <cstdint>

namespace foothill {

// The program's mistake behind a refusal, as data, so that observers need not read messages.
struct Misuse {
  enum class Kind : uint8_t {
    kNone,
    kOutOfBounds,
    kFreedMemory,
    kBadFree,        // Of an address that starts no allocation of the right kind.
    kHostMemory,     // Where device memory is needed.
    kStaleHandle,    // One of the right kind that has been destroyed.
    kInvalidHandle,  // One that was never made, or is of another kind.
    kNullHandle,
    kNoContext,
    // These are no mistakes: Foothill lacks what an NPU may have. The subject is the name, as text,
    // of the operator or of the parameter that selects the mode.
    kMissingOperator,
    kMissingMode,
    kBadDType,      // The subject is the argument's name, and `begin` its DType.
    kMissingDType,  // The same, where the chip is known to take it.
  };

  Kind kind = Kind::kNone;
  const void* subject = nullptr;  // The address or the handle.
  // The bytes concerned, relative to the address.
  int64_t begin = 0;
  int64_t end = 0;
};

}  // namespace foothill
