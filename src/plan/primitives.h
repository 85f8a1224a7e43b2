// What a back end can be asked to do. Every primitive writes one output.
#pragma once

#include <cstdint>
#include <variant>

#include "base/dtype.h"
#include "math/combine.h"
#include "math/distributions.h"
#include "math/formula_list.h"
#include "math/norm.h"
#include "math/philox.h"

namespace foothill {

// output = formula(inputs...), all of one shape. The inputs are cast to `dtype`, and the result
// from it.
struct Map {
  Formula formula;
  DType dtype;
};

// Inputs: source. output = source, cast.
struct Copy {
  // Writes in row-major order, for an output that overlaps itself.
  bool ordered = false;
};

// Inputs: source. Reduces each slice along `dim` to a factor, and scales the slice by it.
struct ScaleSlices {
  size_t dim;
  math::NormLimit limit;
};

// Inputs: source, index. output[i] = the element of source at row-major position index[i].
struct Gather {};

// Inputs: base, index, updates (of index's shape, and of output's type or the one that it is
// computed in). output = base, and then each update is combined, in row-major order, with the
// element at its own coordinates, but for its index along `dim`.
struct Scatter {
  size_t dim;
  math::Combine combine;
};

// Inputs: base, index, updates. output = base, and then each tuple along index's last dimension
// names a slice of it, which is replaced, in row-major order.
struct ScatterSlices {};

// Inputs: none; or a seed, which replaces the key's, and an offset, which is added to the key's.
struct Random {
  math::RandomKey key;
  std::variant<math::UniformIntegers, math::UniformReals> distribution;
};

using Primitive = std::variant<Map, Copy, ScaleSlices, Gather, Scatter, ScatterSlices, Random>;

}  // namespace foothill
