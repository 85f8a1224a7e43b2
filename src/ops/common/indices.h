// Work on indices that several families share.
#pragma once

#include <optional>

#include "math/formula_list.h"
#include "ops/common/checks.h"

namespace foothill::ops {

// What Scatter can add.
inline constexpr DTypeSet kAddableTypes = kBoolType | kCommonIntegers | kFloats | kComplexTypes;

// `shape` with other sizes in the place of one.
inline Dims with_sizes_at(const Dims& shape, size_t dim, const Dims& sizes) {
  Dims result = shape;
  result.resize(dim);
  result.append(sizes);
  result.append(std::span(shape).subspan(dim + 1));
  return result;
}

inline View wrapped_index(PlanBuilder builder, const View& index, int64_t size) {
  return builder.map({Formula::kWrapIndex, DType::kI64, {Scalar::of(size)}}, index);
}

// Faults on a bad index while it still has the caller's shape and value.
inline void add_index_check(PlanBuilder builder, const View& index, int64_t size) {
  builder.add_temporary(GatherSlices{0}, DType::kU8, index.shape(), filled(0, {size}, DType::kU8),
                        index);
}

// out = base, and then along `dim`, slice index[i] gains slice i of `updates`.
inline void add_slice_sums(PlanBuilder builder, const View& out, const View& base, size_t dim,
                           const View& index, const View& updates) {
  builder.add(Scatter{dim, math::Combine::kAdd}, out, base,
              broadcast_along(index, updates.shape(), dim), updates);
}

// How often each number below `size` occurs in a vector.
inline View occurrences(PlanBuilder builder, const View& index, int64_t size) {
  View counts = builder.empty(DType::kI64, {size});
  add_slice_sums(builder, counts, filled(0, {size}), 0, index, filled(1, index.shape()));
  return counts;
}

// Compress may leave a part of its output alone, which in a temporary would be undefined.
inline void add_compress(PlanBuilder builder, const Compress& compress, const View& out,
                         const View& mask, const std::optional<View>& source = std::nullopt) {
  if (out.storage == View::Storage::kTemporary) builder.store(out, filled(0, {}, out.dtype));
  builder.add(compress, out, mask, source);
}

// The same into `out` taken as flat. The client shrinks it without moving anything.
inline void add_packed(PlanBuilder builder, const Compress& compress, const View& out,
                       const View& mask, const std::optional<View>& source = std::nullopt) {
  builder.write_reshaped(out, {out.count()}, [&](const View& flat) {
    add_compress(builder, compress, flat, mask, source);
  });
}

}  // namespace foothill::ops
