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
  static constexpr const char* kName = "Map";
  Formula formula;
  DType dtype;
};

// Inputs: source. output = source, cast.
struct Copy {
  static constexpr const char* kName = "Copy";
  // Writes in row-major order, for an output that overlaps itself.
  bool ordered = false;
};

// Inputs: source. Reduces each slice along `dim` to a factor, and scales the slice by it.
struct ScaleSlices {
  static constexpr const char* kName = "ScaleSlices";
  size_t dim;
  math::NormLimit limit;
};

// Inputs: source, index. output[i] = the element of source at row-major position index[i].
struct Gather {
  static constexpr const char* kName = "Gather";
};

// Inputs: base, index, updates (of index's shape, and of output's type or the one that it is
// computed in). output = base, and then each update is combined, in row-major order, with the
// element at its own coordinates, but for its index along `dim`.
struct Scatter {
  static constexpr const char* kName = "Scatter";
  size_t dim;
  math::Combine combine;
};

// Inputs: base, index, updates. output = base, and then each tuple along index's last dimension
// names a slice of it, which is replaced, in row-major order.
struct ScatterSlices {
  static constexpr const char* kName = "ScatterSlices";
};

// Inputs: none; or a seed, which replaces the key's, and an offset, which is added to the key's.
struct Random {
  static constexpr const char* kName = "Random";
  math::RandomKey key;
  std::variant<math::UniformIntegers, math::UniformReals> distribution;
};

using Primitive = std::variant<Map, Copy, ScaleSlices, Gather, Scatter, ScatterSlices, Random>;

inline const char* name(const Primitive& primitive) {
  return std::visit([](const auto& kind) { return kind.kName; }, primitive);
}

}  // namespace foothill
