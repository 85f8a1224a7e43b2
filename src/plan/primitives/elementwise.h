// Primitives that map, move or make elements one by one.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "base/scalar.h"
#include "math/distributions.h"
#include "math/philox.h"
#include "plan/primitives/facts.h"

namespace foothill {

// Listed in math/formula_list.h, which few files then have to include.
enum class Formula : uint16_t;

// output = formula(inputs..., parameters...), all of one shape. The inputs are cast to `dtype`, and
// the result from it. The parameters have the type that `dtype` is computed in.
struct Map {
  static constexpr const char* kName = "Map";
  Formula formula;
  DType dtype;
  std::array<Scalar, 3> parameters{};

  static Access access(size_t /*input*/) { return kAligned; }
};

// Several formulas with several outputs, all of one shape, whose intermediate results never reach
// memory. An input may coincide with any output.
struct FusedMap {
  static constexpr const char* kName = "FusedMap";
  // Values are numbered: first the step's inputs, and then the result of each operation.
  struct Operation {
    Map map;
    SmallVector<size_t, 4> operands;
  };
  struct Program {
    DType dtype;  // Of every operation: f32 or f64.
    size_t input_count;
    std::vector<Operation> operations;
    std::vector<size_t> results;  // The value that each output gets.
  };
  std::shared_ptr<const Program> program;

  static Access access(size_t /*input*/) { return kAligned; }
  double cost(const Step& step) const;
};

// out = source, cast.
struct Copy {
  static constexpr const char* kName = "Copy";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kAligned};
  // Writes in row-major order, for an output that overlaps itself.
  bool ordered = false;
};

// The output is the inputs, cast, one after another along `dim`.
struct Concatenate {
  static constexpr const char* kName = "Concatenate";
  size_t dim;

  static Access access(size_t /*input*/) { return kWhole; }
};

// In each matrix, out[r, c] = source[r, c] if c - r is at least (`upper`) or at most `diagonal`,
// and else 0. The two have one shape and dtype.
struct Triangle {
  static constexpr const char* kName = "Triangle";
  enum Role : uint8_t { kOut, kSource };
  static constexpr std::array kAccess{kWritten, kAligned};
  bool upper;
  int64_t diagonal;
};

// out[i] = start + i * step, in row-major order. Both are int64, or both double.
struct Iota {
  static constexpr const char* kName = "Iota";
  enum Role : uint8_t { kOut };
  static constexpr std::array kAccess{kWritten};
  Scalar start;
  Scalar step;
};

// out, which has one dimension, gets these values.
struct Literal {
  static constexpr const char* kName = "Literal";
  enum Role : uint8_t { kOut };
  static constexpr std::array kAccess{kWritten};
  std::shared_ptr<const std::vector<int64_t>> values;
};

// The seed, which replaces the key's, and the offset, which is added to the key's, are optional.
struct Random {
  static constexpr const char* kName = "Random";
  enum Role : uint8_t { kOut, kSeed, kOffset };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  math::RandomKey key;
  std::variant<math::UniformIntegers, math::UniformReals> distribution;
};

}  // namespace foothill
