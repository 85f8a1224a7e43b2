// Whether strided views share memory. "May" errs only towards yes.
#pragma once

#include <cstdint>

#include "base/layout.h"

namespace foothill {

struct Footprint {
  uintptr_t address;  // Of the first element.
  int64_t element_size;
  const Layout& layout;
};

// Whether two elements of one layout may have the same offset.
bool may_overlap_itself(const Layout& layout);

bool may_overlap(const Footprint& a, const Footprint& b);

// Whether each element of `a` is the very bytes of the same element of `b`.
bool coincide(const Footprint& a, const Footprint& b);

}  // namespace foothill
