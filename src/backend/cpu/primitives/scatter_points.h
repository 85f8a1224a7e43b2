// ScatterSlices for single elements, into a copy that overflows the cache. Copying first would make
// every update a miss, so updates are sorted by region and applied as each region passes through.
#pragma once

#include "backend/cpu/machine.h"
#include "base/axes.h"

namespace foothill::cpu {

// `out` and `base` are row-major and apart, and each tuple has an index for every dimension.
struct PointScatter {
  const Operand& out;
  const Operand& base;
  const Operand& index;
  const Operand& updates;
  Axis tuples;  // Steps through the index and the updates.
};

// Whether that is faster, and its scratch is small enough.
bool gains_from_sorting(const Machine& machine, const PointScatter& points);

// Returns whether every index was valid.
bool scatter_sorted_points(const Machine& machine, const PointScatter& points);

}  // namespace foothill::cpu
