#include <cmath>

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_amin.h"
#include "aclnnop/aclnn_aminmax.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_argmin.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_cumprod.h"
#include "aclnnop/aclnn_cumsum.h"
#include "aclnnop/aclnn_linalg_vector_norm.h"
#include "aclnnop/aclnn_max.h"
#include "aclnnop/aclnn_mean.h"
#include "aclnnop/aclnn_min.h"
#include "aclnnop/aclnn_norm.h"
#include "aclnnop/aclnn_prod.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_sort.h"
#include "aclnnop/aclnn_trace.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"
#include "ops/reduction/reduced.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::reduction;

namespace {

void reduce_into(Plan& plan, Kind kind, DType dtype, const View& self, DimSet reduced,
                 const Tensor& out, double order = 2) {
  add_reduce(plan, kind, dtype, self, reduced, kept_output(out, self, reduced), order);
}

void sum(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
         const Tensor& out) {
  require_result_dtype(self, dtype, out, kElementTypes);
  reduce_into(plan, Kind::kSum, dtype, self, named_dims(dims, self, "dims"), out);
}

void mean(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, DType dtype,
          const Tensor& out) {
  require_result_dtype(self, dtype, out, kFloats | kComplexTypes);
  reduce_into(plan, Kind::kMean, dtype, self, named_dims(dims, self, "dim"), out);
}

void add_norm(Plan& plan, const Tensor& self, const Tensor& p, const Dims& dims,
              const Tensor& out) {
  const double order = real_value(p);
  if (std::isnan(order)) refuse("{} is {}; it must be a number or an infinity", p.name, order);
  const DimSet reduced = named_dims(dims, self, "dim");
  if (order < 0 || std::isinf(order)) require_elements(self, reduced);
  const View source = kFloats.contains(self.dtype)
                          ? View(self)
                          : reduced_to(plan, DType::kF64, Kind::kNorm, steps::complex_parts(self),
                                       DimSet().set(self.rank()));
  reduce_into(plan, Kind::kNorm, source.dtype, source, reduced, out, order);
}

void norm(Plan& plan, const Tensor& self, const Tensor& p, const Dims& dims, bool /*keep*/,
          const Tensor& out) {
  require_dtype(self, kFloats | kComplexTypes);
  require_dtype(out, kFloats);
  add_norm(plan, self, p, dims, out);
}

template <Kind Which>
void extreme(Plan& plan, const Tensor& self, const Dims& dims, bool /*keep*/, const Tensor& out) {
  require_dtype(self, kSortableTypes);
  require_same_dtype(out, self);
  const DimSet reduced = named_dims(dims, self, "dim");
  require_elements(self, reduced);
  reduce_into(plan, Which, self.dtype, self, reduced, out);
}

template <Kind Which>
void position(Plan& plan, const Tensor& self, int64_t dim, bool /*keep*/, const Tensor& out) {
  require_dtype(self, kSortableTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(out, self, along);
  const DimSet reduced = DimSet().set(along);
  require_elements(self, reduced);
  reduce_into(plan, Which, self.dtype, self, reduced, out);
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
  require_dtype(self, kSortableTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(positions, self, along);
  require_same_shape(positions, self);
  Step& step = plan.add(Sort{descending}, positions, self);
  if (values != nullptr) {
    require_like(*values, self);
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

void vector_norm(Plan& plan, const Tensor& self, const Tensor& order, const Dims& dims,
                 bool /*keep*/, DType dtype, const Tensor& out) {
  require_dtype(self, kFloats | kComplexTypes);
  // torch-npu gives the norm of complex numbers their own dtype.
  require_result_dtype(out, dtype, out,
                       kComplexTypes.contains(self.dtype) ? kFloats | kComplexTypes : kFloats);
  add_norm(plan, self, order, dims, out);
}

template <Kind Which>
void extreme_of_all(Plan& plan, const Tensor& self, const Tensor& out) {
  extreme<Which>(plan, self, {}, false, out);
}

void add_product(Plan& plan, const Tensor& self, DimSet reduced, DType dtype, const Tensor& out) {
  require_dtype(self, kRealTypes);
  require_result_dtype(self, dtype, out, kRealTypes);
  reduce_into(plan, Kind::kProduct, dtype, self, reduced, out);
}

void product_of_all(Plan& plan, const Tensor& self, DType dtype, const Tensor& out) {
  add_product(plan, self, DimSet().set(), dtype, out);
}

void product(Plan& plan, const Tensor& self, int64_t dim, bool /*keep*/, DType dtype,
             const Tensor& out) {
  add_product(plan, self, DimSet().set(wrap_dim_of_any_rank(dim, self)), dtype, out);
}

void extremes(Plan& plan, const Tensor& self, const Dims& dims, bool keep, const Tensor& least,
              const Tensor& greatest) {
  extreme<Kind::kMin>(plan, self, dims, keep, least);
  extreme<Kind::kMax>(plan, self, dims, keep, greatest);
}

void extremes_of_all(Plan& plan, const Tensor& self, const Tensor& least, const Tensor& greatest) {
  extremes(plan, self, {}, false, least, greatest);
}

void extremes_along(Plan& plan, const Tensor& self, int64_t dim, bool keep, const Tensor& least,
                    const Tensor& greatest) {
  extremes(plan, self, {dim}, keep, least, greatest);
}

void trace(Plan& plan, const Tensor& self, const Tensor& out) {
  require_result_dtype(self, out.dtype, out, kElementTypes);
  require_rank(self, 2);
  reduce_into(plan, Kind::kSum, out.dtype, steps::diagonal_of(self), DimSet().set(), out);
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

aclnnStatus aclnnLinalgVectorNormGetWorkspaceSize(const aclTensor* self, const aclScalar* ord,
                                                  const aclIntArray* dim, bool keepDim,
                                                  aclDataType dtype, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnLinalgVectorNorm", vector_norm, {workspaceSize, executor}, In{"self", self},
                 ScalarIn{"ord", ord}, IntsIn{"dim", dim}, keepDim, DTypeIn{"dtype", dtype},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLinalgVectorNorm)

aclnnStatus aclnnMaxGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnMax", extreme_of_all<Kind::kMax>, {workspaceSize, executor},
                 In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMax)

aclnnStatus aclnnMinGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare("aclnnMin", extreme_of_all<Kind::kMin>, {workspaceSize, executor},
                 In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMin)

aclnnStatus aclnnProdGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnProd", product_of_all, {workspaceSize, executor}, In{"self", self},
                 DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnProd)

aclnnStatus aclnnProdDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                         aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnProdDim", product, {workspaceSize, executor}, In{"self", self}, dim, keepDim,
                 DTypeIn{"dtype", dtype}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnProdDim)

aclnnStatus aclnnAminmaxGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                         bool keepDim, aclTensor* minOut, aclTensor* maxOut,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAminmax", extremes, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"dim", dim}, keepDim, Out{"minOut", minOut}, Out{"maxOut", maxOut});
}
FOOTHILL_PHASE_TWO(aclnnAminmax)

aclnnStatus aclnnAminmaxAllGetWorkspaceSize(const aclTensor* self, aclTensor* minOut,
                                            aclTensor* maxOut, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare("aclnnAminmaxAll", extremes_of_all, {workspaceSize, executor}, In{"self", self},
                 Out{"minOut", minOut}, Out{"maxOut", maxOut});
}
FOOTHILL_PHASE_TWO(aclnnAminmaxAll)

aclnnStatus aclnnAminmaxDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                            aclTensor* minOut, aclTensor* maxOut,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnAminmaxDim", extremes_along, {workspaceSize, executor}, In{"self", self},
                 dim, keepDim, Out{"minOut", minOut}, Out{"maxOut", maxOut});
}
FOOTHILL_PHASE_TWO(aclnnAminmaxDim)

aclnnStatus aclnnTraceGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTrace", trace, {workspaceSize, executor}, In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnTrace)
