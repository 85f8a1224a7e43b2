// What a primitive says of itself. Planners, aliasing, observers and back ends need nothing else.
//
//   kName       For traces.
//   Role        Names its operands: the output, the inputs, and then the side outputs.
//   kAccess     How each of those is used. A primitive with any number of operands has neither of
//               these two, but a function access(input).
//   reads_only_part  Whether, in this step, an operand is kIndexed after all.
//   cost        The work, in elements of an elementwise step. By default, one pass.
//   index_rule  What it demands of the operand kIndex, if it has one.
//
// Any operand may have any strides. An output's dtype is its own, unless the primitive says
// otherwise.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dtype.h"
#include "base/layout.h"

namespace foothill {

struct Step;

enum class Access : uint8_t {
  kAligned,  // Each element is read before the output's element at its coordinates is written.
  kWhole,    // Every element is read, at any time.
  kIndexed,  // Only those are read that indices or lengths choose: any element, or none.
  kWritten,
};

inline constexpr Access kAligned = Access::kAligned;
inline constexpr Access kWhole = Access::kWhole;
inline constexpr Access kIndexed = Access::kIndexed;
inline constexpr Access kWritten = Access::kWritten;

// What a step demands of its indices. It is plain data, so that a GPU can keep it with a fault.
struct IndexRule {
  size_t rank;
  std::array<int64_t, kUsualMaxRank> shape;
  int64_t tuple_size;
  std::array<int64_t, kUsualMaxRank> limits;
  bool skips_negative = false;  // A negative index names nothing, and is no fault.

  // The index at a row-major position must lie in [0, limit).
  int64_t limit_at(int64_t position) const { return limits[position % tuple_size]; }
  bool admits(int64_t position, int64_t index) const {
    return index < 0 ? skips_negative : index < limit_at(position);
  }
};

}  // namespace foothill
