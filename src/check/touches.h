// What a piece of work reads and writes. It follows from what a step says of itself, so a new
// primitive needs nothing here.
#pragma once

#include <vector>

#include "check/region.h"
#include "plan/observer.h"

namespace foothill::check {

// How an argument is used.
struct Use {
  const char* name;  // A literal.
  bool writes;
  bool exact = true;  // If not, indices choose among the bytes, and at least one is chosen.
  bool is_workspace = false;

  // Such as "writes out".
  std::string describe() const;
};

struct Touch : Use {
  Region region;
  // The size of a scatter's updates: the most that it writes of its target, or replaces in its
  // base.
  int64_t scattered_bytes = 0;
  // The step can work in place on this input, if the output is the same view.
  bool may_coincide = false;
  // The address of the tensor, from which its offset counts. For a copy or a fill, 0.
  int64_t base = 0;
  // A mask chooses which elements of this input reach the output, so the others may be unwritten.
  bool is_selected = false;
};

// Whether two uses share a byte, whatever their indices are.
bool certainly_meet(const Use& a, const Region& a_region, const Use& b, const Region& b_region);

// Whether all of its steps are formulas or copies.
bool is_elementwise(const Plan& plan);

// Writes come first.
using Touches = std::vector<Touch>;

Touches touches_of(const work::Launch& launch);
// The target, then the source.
Touches touches_of(const Transfer& transfer);
Touches touches_of(const Fill& fill);
Touches touches_of(const work::Exchange& exchange);

}  // namespace foothill::check
