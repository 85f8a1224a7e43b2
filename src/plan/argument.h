#pragma once

#include <cstddef>

#include "base/dtype.h"
#include "base/layout.h"

namespace foothill {

// A tensor that the caller passed. Its position among the arguments is its slot in the plan.
struct Argument {
  const char* name;  // A literal.
  bool is_input;
  bool is_output;
  DType dtype;
  std::byte* address;
  Range bytes;  // What its view spans, relative to the address.
};

using Arguments = SmallVector<Argument, 4>;

}  // namespace foothill
