// How kernels report a bad index. They skip it and go on, since a trap would poison the context.
#pragma once

#include <array>
#include <cstdint>

#include "plan/primitives/facts.h"

namespace foothill::cuda {

// The type of CUDA's 64-bit atomics.
using Word = unsigned long long;

// What the host needs to word a fault.
struct FaultOrigin {
  // For a group's end, the position also tells where the group begins.
  enum class Subject : uint8_t { kIndex, kBlockTable, kGroupEnd };

  const char* operator_name;
  Subject subject;
  IndexRule rule;
};

// One for each stream, in device memory. It starts as zeros.
struct FaultRecord {
  static constexpr unsigned kPieceBits = 16;

  Word step;  // The number of the first step that met a bad index.
  FaultOrigin origin;
  // Each is the complement of the index's position, above one piece of its value. The maximum of
  // each thus belongs to the first position, and no lock is needed.
  std::array<Word, 64 / kPieceBits> pieces;
};

struct FaultSink {
  FaultRecord* record;
  volatile int* flag;  // In pinned memory, so that a synchronisation needs no copy to see it.
  Word step;
  FaultOrigin origin;
};

}  // namespace foothill::cuda
