// Matrix products, and triangular systems.
#pragma once

#include "plan/primitives/facts.h"

namespace foothill {

// out = a [..., M, K] @ b [..., K, N]. Both have out's batch shape, and are cast to `dtype`.
// Integer sums wrap around. The optional bias is added to each row. It is [N], dense and of
// `dtype`, which is then f32 or f64, and K is not 0.
struct Matmul {
  static constexpr const char* kName = "Matmul";
  enum Role : uint8_t { kOut, kA, kB, kBias };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole};
  DType dtype;

  double cost(const Step& step) const;
};

// One product for each of G groups of consecutive rows. `ends` is i64 [G]: where each group stops.
// It is a fault if they fall, or pass the last row. The operands are cast to `dtype`.
//
//   Rows of a:  out [M, N] = a [M, K] @ b [G, K, N]. Rows after the last group get 0.
//   Rows of b:  out [G, M, N] = a [M, K] @ b [K, N], each over its own part of K.
struct GroupedMatmul {
  static constexpr const char* kName = "GroupedMatmul";
  enum Role : uint8_t { kOut, kA, kB, kEnds };
  static constexpr std::array kAccess{kWritten, kIndexed, kIndexed, kWhole};
  DType dtype;

  double cost(const Step& step) const;
};

// out = x [M, K] @ ((weight + offset) * scale). The scale and the optional offset are
// [ceil(K / group), N]. The weight is int8 [K, N], or bytes that each hold two signed 4-bit
// neighbours, the first in the low half: [K / 2, N] or [K, N / 2].
struct QuantizedMatmul {
  static constexpr const char* kName = "QuantizedMatmul";
  enum Role : uint8_t { kOut, kX, kWeight, kScale, kOffset };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole, kWhole, kWhole};
  enum class Packing : uint8_t { kBytes, kNibblesAlongK, kNibblesAlongN };
  Packing packing;
  int64_t group;

  double cost(const Step& step) const;
};

// a [..., M, M] @ out = b [..., M, N]. One triangle of a counts.
struct SolveTriangular {
  static constexpr const char* kName = "SolveTriangular";
  enum Role : uint8_t { kOut, kB, kA };
  static constexpr std::array kAccess{kWritten, kWhole, kWhole};
  bool upper;
  bool unit_diagonal;

  double cost(const Step& step) const;
};

}  // namespace foothill
