// The rules and steps that reductions share.
#pragma once

#include <bitset>

#include "ops/common/along.h"

namespace foothill::ops::reduction {

using Kind = Reduce::Kind;
using DimSet = std::bitset<kMaxRank>;

inline constexpr DTypeSet kSortableTypes =
    kBoolType | kCommonIntegers | DTypeSet{DType::kU16, DType::kU32} | kFloats;

// `dtype` is what self is cast to, and what out has.
inline void require_result_dtype(const Tensor& self, DType dtype, const Tensor& out,
                                 DTypeSet accepted) {
  require_dtype(self, kElementTypes);
  require_dtype(out, accepted);
  if (dtype != out.dtype)
    refuse("dtype is {}; it must be that of out, {}", name(dtype), name(out.dtype));
  if (kComplexTypes.contains(self.dtype)) require_castable(self.dtype, out);
}

inline void require_positions(const Tensor& out, const Tensor& self, size_t dim) {
  require_dtype(out, kIndexTypes);
  if (out.dtype == DType::kI32 && self.rank() > 0 && self.shape()[dim] - 1 > INT32_MAX) {
    refuse("{} has dtype int32; for positions among {} elements it must be int64", out.name,
           self.shape()[dim]);
  }
}

inline DimSet named_dims(const Dims& dims, const Tensor& self, const char* argument) {
  DimSet named;
  if (dims.empty()) return named.set();
  for (const int64_t dim : dims) {
    const size_t wrapped = wrap_dim_of_any_rank(dim, self, argument);
    if (named[wrapped])
      refuse("{} names dimension {} twice; each may appear once", argument, wrapped);
    named.set(wrapped);
  }
  return named;
}

// For reductions without an identity, such as max.
inline void require_elements(const Tensor& self, DimSet reduced) {
  for (size_t d = 0; d < self.rank(); ++d) {
    if (reduced[d] && self.shape()[d] == 0) {
      refuse("self has shape {}; dimension {} is reduced, and must not be empty",
             to_string(self.shape()), d);
    }
  }
}

inline Dims kept_shape(const View& self, DimSet reduced) {
  Dims kept;
  for (size_t d = 0; d < self.rank(); ++d) {
    if (!reduced[d]) kept.push_back(self.shape()[d]);
  }
  return kept;
}

// `out` without the reduced dimensions.
inline View kept_output(const Tensor& out, const View& self, DimSet reduced) {
  return reshaped_output(out, kept_shape(self, reduced),
                         "the dimensions that are kept, and perhaps others of size 1");
}

// A result of the kept dimensions, repeated along the reduced ones.
inline View expanded(View result, const View& self, DimSet reduced) {
  for (size_t d = 0; d < self.rank(); ++d) {
    if (reduced[d]) result = unsqueezed(result, d, self.shape()[d]);
  }
  return result;
}

// `target` has the kept dimensions.
inline void add_reduce(PlanBuilder builder, Kind kind, DType dtype, const View& self,
                       DimSet reduced, const View& target, double order = 2) {
  Dims dims;
  for (const bool is_reduced : {false, true}) {
    for (size_t d = 0; d < self.rank(); ++d) {
      if (reduced[d] == is_reduced) dims.push_back(static_cast<int64_t>(d));
    }
  }
  builder.add(Reduce{kind, dtype, self.rank() - target.rank(), order}, target,
              permuted(self, dims));
}

// Reduces into a new temporary of dtype `total`.
inline View reduced_to(PlanBuilder builder, DType total, Kind kind, const View& self,
                       DimSet reduced) {
  View result = builder.empty(total, kept_shape(self, reduced));
  add_reduce(builder, kind, self.dtype, self, reduced, result);
  return result;
}

}  // namespace foothill::ops::reduction
