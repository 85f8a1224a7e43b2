// The loop behind every elementwise kernel: it hands over dense runs of the wanted dtypes,
// whatever the operands' strides and dtypes are, staging cache-sized tiles where it must.
#pragma once

#include <array>
#include <span>

#include "backend/cpu/tiling.h"
#include "base/function_ref.h"

namespace foothill::cpu {

struct Run {
  void* out;
  std::array<const void*, kMaxMapInputs> in;
  int64_t count;
  int64_t position;           // Of the first element, in Order::kRowMajor.
  Pass pass = Pass::kCached;  // The loop holds the fence for Pass::kStreamed.
  unsigned repeated = 0;      // Bit k is set if input k is only one cache line of equal elements.
};

// The first operand is the output, which may coincide with an input. The kernel sees operand k as
// dtypes[k], and is called from several threads. With `takes_repeats`, an input that is the same
// all along a run is not staged at the run's length.
void for_each_run(const Machine& machine, std::span<const Operand> operands,
                  std::span<const DType> dtypes, Tiling::Order order,
                  FunctionRef<void(const Run&)> kernel, bool takes_repeats = false);

}  // namespace foothill::cpu
