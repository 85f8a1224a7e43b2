// The rotation that all of this family's operators share. Callers check the shapes first.
#pragma once

#include "ops/common/checks.h"
#include "ops/common/features.h"

namespace foothill::ops {

// Which elements of a last dimension of size D make a pair. The numbers are the operators' modes.
enum class Pairing : uint8_t {
  kHalves,              // i and i + D / 2.
  kNeighbours,          // 2i and 2i + 1.
  kQuarters,            // i and i + D / 4, within each half.
  kNeighboursToHalves,  // 2i and 2i + 1, whose results go to i and i + D / 2.
};

Pairing pairing_of_mode(int64_t mode);

// That the last dimension consists of whole pairs.
void require_pairs(const Tensor& tensor, Pairing pairing);

// The first and the second members of all pairs.
struct Pairs {
  View first;
  View second;

  static Pairs of_input(const View& view, Pairing pairing);
  // The angles lie as the results do.
  static Pairs of_result(const View& view, Pairing pairing);
};

// out = x * cos + turned(x) * sin, all of one shape.
void add_rotation(PlanBuilder builder, Pairing pairing, const View& out, const View& x,
                  const View& cos, const View& sin);

// The same for as many leading features as the angles have. The others are copied. The angles'
// other dimensions broadcast.
void add_partial_rotation(PlanBuilder builder, Pairing pairing, const View& out, const View& x,
                          const View& cos, const View& sin);

}  // namespace foothill::ops
