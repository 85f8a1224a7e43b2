#include <bitset>
#include <cmath>

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_amin.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_argmin.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_cumprod.h"
#include "aclnnop/aclnn_cumsum.h"
#include "aclnnop/aclnn_mean.h"
#include "aclnnop/aclnn_norm.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_sort.h"
#include "ops/common/operator.h"
#include "ops/reduction/along.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

using Kind = Reduce::Kind;
using DimSet = std::bitset<kMaxRank>;

constexpr DTypeSet kOrderedTypes =
    kBoolType | kCommonIntegers | DTypeSet{DType::kU16, DType::kU32} | kFloats;

// `dtype` is what self is cast to, and what out has.
void require_result_dtype(const Tensor& self, DType dtype, const Tensor& out, DTypeSet accepted) {
  require_dtype(self, kElementTypes);
  require_dtype(out, accepted);
  if (dtype != out.dtype)
    refuse("dtype is {}; it must be that of out, {}", name(dtype), name(out.dtype));
  if (kComplexTypes.contains(self.dtype)) require_castable(self.dtype, out);
}

void require_positions(const Tensor& out, const Tensor& self, size_t dim) {
  require_dtype(out, kIndexTypes);
  if (out.dtype == DType::kI32 && self.rank() > 0 && self.shape()[dim] - 1 > INT32_MAX) {
    refuse("{} has dtype int32; for positions among {} elements it must be int64", out.name,
           self.shape()[dim]);
  }
}

DimSet named_dims(const Dims& dims, const Tensor& self, const char* argument) {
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

// For what has no value on no elements.
void require_elements(const Tensor& self, DimSet reduced) {
  for (size_t d = 0; d < self.rank(); ++d) {
    if (reduced[d] && self.shape()[d] == 0) {
      refuse("self has shape {}; dimension {} is reduced, and must not be empty",
             to_string(self.shape()), d);
    }
  }
}

void add_reduce(Plan& plan, Kind kind, DType dtype, const Tensor& self, DimSet reduced,
                const Tensor& out, double order = 2) {
  Dims dims;
  Dims kept;
  for (size_t d = 0; d < self.rank(); ++d) {
    if (reduced[d]) continue;
    dims.push_back(static_cast<int64_t>(d));
    kept.push_back(self.shape()[d]);
  }
  for (size_t d = 0; d < self.rank(); ++d) {
    if (reduced[d]) dims.push_back(static_cast<int64_t>(d));
  }
  plan.add(Reduce{kind, dtype, self.rank() - kept.size(), order},
           reshaped_output(out, kept, "the dimensions that are kept, and perhaps others of size 1"),
           permuted(self, dims));
}

void sum(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
         const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  add_reduce(plan, Kind::kSum, dtype, self, named_dims(dims, self, "dims"), out);
}

void mean(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
          const Tensor& out) {
  require_result_dtype(self, dtype, out, kFloats | kComplexTypes);
  add_reduce(plan, Kind::kMean, dtype, self, named_dims(dims, self, "dim"), out);
}

void norm(Plan& plan, const Tensor& self, const Tensor& p, const Dims& dims, bool /*keep*/,
          const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  const double order = real_value(p);
  if (std::isnan(order)) refuse("p is {}; it must be a number or an infinity", order);
  const DimSet reduced = named_dims(dims, self, "dim");
  if (order < 0 || std::isinf(order)) require_elements(self, reduced);
  add_reduce(plan, Kind::kNorm, self.dtype, self, reduced, out, order);
}

template <Kind Which>
void extreme(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, const Tensor& out) {
  require_dtype(self, kOrderedTypes);
  require_same_dtype(out, self);
  const DimSet reduced = named_dims(dims, self, "dim");
  require_elements(self, reduced);
  add_reduce(plan, Which, self.dtype, self, reduced, out);
}

template <Kind Which>
void position(Plan& plan, const Tensor& self, int64_t dim, bool /*keep*/, const Tensor& out) {
  require_dtype(self, kOrderedTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(out, self, along);
  const DimSet reduced = DimSet().set(along);
  require_elements(self, reduced);
  add_reduce(plan, Which, self.dtype, self, reduced, out);
}

template <math::Combine How>
void scan(Plan& plan, const Tensor& self, int64_t dim, DType dtype, const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  require_same_shape(out, self);
  move_dim_last(plan.add(Scan{How, dtype}, out, self), wrap_dim_of_any_rank(dim, self));
}

void cumprod(Plan& plan, const Tensor& self, const Tensor& dim, DType dtype, const Tensor& out) {
  require_dtype(dim, kIndexTypes);
  scan<math::Combine::kMultiply>(plan, self, dim.constant.as<int64_t>(), dtype, out);
}

void add_sort(Plan& plan, const Tensor& self, int64_t dim, bool descending, const Tensor& positions,
              const Tensor* values) {
  require_dtype(self, kOrderedTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(positions, self, along);
  require_same_shape(positions, self);
  Step& step = plan.add(Sort{descending}, positions, self);
  if (values != nullptr) {
    require_same_dtype(*values, self);
    require_same_shape(*values, self);
    step.side_outputs.push_back(*values);
  }
  move_dim_last(step, along);
}

void argsort(Plan& plan, const Tensor& self, int64_t dim, bool descending, const Tensor& out) {
  add_sort(plan, self, dim, descending, out, nullptr);
}

void sort(Plan& plan, const Tensor& self, bool /*stable*/, int64_t dim, bool descending,
          const Tensor& values, const Tensor& indices) {
  add_sort(plan, self, dim, descending, indices, &values);
}

}  // namespace

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims,
                                           bool keepDims, aclDataType dtype, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnReduceSum", sum, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dims", dims}, keepDims, DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnReduceSum)

aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                                      aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare("aclnnMean", mean, {workspaceSize, executor}, In{"self", self}, IntsIn{"dim", dim},
                 keepDim, DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMean)

aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor* self, const aclScalar* p,
                                      const aclIntArray* dim, bool keepDim, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNorm", norm, {workspaceSize, executor}, In{"self", self}, ScalarIn{"p", p},
                 IntsIn{"dim", dim}, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNorm)

aclnnStatus aclnnAmaxGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                                      aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare("aclnnAmax", extreme<Kind::kMax>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dim", dim}, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAmax)

aclnnStatus aclnnAminGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                                      aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare("aclnnAmin", extreme<Kind::kMin>, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dim", dim}, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnAmin)

aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                        aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnArgMax", position<Kind::kPositionOfMax>, {workspaceSize, executor},
                 In{"self", self}, dim, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnArgMax)

aclnnStatus aclnnArgMinGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                        aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnArgMin", position<Kind::kPositionOfMin>, {workspaceSize, executor},
                 In{"self", self}, dim, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnArgMin)

aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor* self, int64_t dim, aclDataType dtype,
                                        aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnCumsum", scan<math::Combine::kAdd>, {workspaceSize, executor},
                 In{"self", self}, dim, DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCumsum)

aclnnStatus aclnnCumprodGetWorkspaceSize(const aclTensor* self, const aclScalar* dim,
                                         aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnCumprod", cumprod, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"dim", dim}, DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCumprod)

aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor* self, int64_t dim, bool descending,
                                         aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnArgsort", argsort, {workspaceSize, executor}, In{"self", self}, dim,
                 descending, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnArgsort)

aclnnStatus aclnnSortGetWorkspaceSize(const aclTensor* self, bool stable, int64_t dim,
                                      bool descending, aclTensor* valuesOut, aclTensor* indicesOut,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSort", sort, {workspaceSize, executor}, In{"self", self}, stable, dim,
                 descending, Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnSort)
