// Operators that pick elements by their place in the sorted order.
#include <bit>
#include <cmath>
#include <utility>

#include "aclnnop/aclnn_cummax.h"
#include "aclnnop/aclnn_cummin.h"
#include "aclnnop/aclnn_kthvalue.h"
#include "aclnnop/aclnn_max_dim.h"
#include "aclnnop/aclnn_median.h"
#include "aclnnop/aclnn_min_dim.h"
#include "aclnnop/aclnn_searchsorted.h"
#include "aclnnop/aclnn_topk.h"
#include "ops/common/operator.h"
#include "ops/common/steps.h"
#include "ops/reduction/reduced.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::reduction;
using namespace foothill::ops::steps;

namespace {

// A tensor with the dimension that is worked along moved last.
struct Lines {
  Lines(const Tensor& self, int64_t dim, const Tensor& values, const Tensor& positions)
      : along(wrap_dim_of_any_rank(dim, self)), source(moved(self)) {
    require_dtype(self, kSortableTypes);
    require_same_dtype(values, self);
    require_positions(positions, self, along);
  }

  View moved(const Tensor& tensor) const {
    const Tensor whole = at_least_1d(tensor);
    return with_dim_moved(whole, along, whole.rank() - 1);
  }

  size_t last() const { return source.rank() - 1; }
  int64_t length() const { return source.shape().back(); }
  DimSet reduced() const { return DimSet().set(last()); }

  // out = the element of each line at `position`, which lacks the last dimension as out does.
  void add_pick(Plan& plan, const View& out, const View& lines, const View& position) const {
    plan.add(GatherSlices{last()}, unsqueezed(out, last()), lines, unsqueezed(position, last()));
  }

  void add_results(Plan& plan, const View& position, const Tensor& values,
                   const Tensor& positions) const {
    add_pick(plan, kept_output(values, source, reduced()), source, position);
    add_copy(plan, kept_output(positions, source, reduced()), position);
  }

  size_t along;
  View source;
};

template <Kind Which>
void extreme_with_position(Plan& plan, const Tensor& self, int64_t dim, bool /*keep*/,
                           const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(plan, reduced_to(plan, DType::kI64, Which, lines.source, lines.reduced()),
                    values, positions);
}

void require_k(int64_t k, int64_t lowest, const Lines& lines) {
  if (k < lowest || k > lines.length()) {
    refuse("k is {}; it must be from {} to the size along dim, {}", k, lowest, lines.length());
  }
}

void top_k(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/,
           const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 0, lines);
  Dims shape = self.shape();
  if (self.rank() > 0) shape[lines.along] = k;
  require_shape(values, shape, "self's shape with k along dim");
  require_same_shape(positions, values);
  plan.add(Sort{largest}, lines.moved(positions), lines.source)
      .side_outputs.push_back(lines.moved(values));
}

void kth_value(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool /*keep*/,
               const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 1, lines);
  Dims shape = lines.source.shape();
  shape[lines.last()] = k;
  const View order = result_of(plan, Sort{false}, DType::kI64, shape, lines.source);
  lines.add_results(plan, selected(order, lines.last(), k - 1), values, positions);
}

enum class NaNs : uint8_t { kPassedOn, kLeftOut };

// A sort puts the NaNs last, so their number says where to look.
View add_median_positions(Plan& plan, const View& lines, NaNs rule) {
  const size_t last = lines.rank() - 1;
  const int64_t length = lines.shape().back();
  const View order = result_of(plan, Sort{false}, DType::kI64, lines.shape(), lines);
  if (!kFloats.contains(lines.dtype)) return selected(order, last, (length - 1) / 2);
  const View nans =
      reduced_to(plan, DType::kI64, Kind::kSum,
                 mapped(plan, {Formula::kNe, lines.dtype}, lines, lines), DimSet().set(last));
  const View place = plan.temporary(DType::kI64, nans.shape());
  if (rule == NaNs::kLeftOut) {
    const Scalar middle = Scalar::of(static_cast<double>(length - 1) / 2);
    plan.add(Map{Formula::kSubScaled, DType::kF64, {Scalar::of(0.5)}}, place,
             View::of_constant(middle, nans.shape()), nans);
  } else {
    plan.add(Map{Formula::kSub, DType::kI64}, place, filled(length, nans.shape()), nans);
    plan.add(Map{Formula::kWhere, DType::kI64}, place, nans, place,
             filled((length - 1) / 2, nans.shape()));
  }
  const View index = unsqueezed(place, last);
  return selected(result_of(plan, GatherSlices{last}, DType::kI64, index.shape(), order, index),
                  last, 0);
}

template <NaNs Rule>
void median_along(Plan& plan, const Tensor& self, int64_t dim, bool /*keep*/, const Tensor& values,
                  const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(plan, add_median_positions(plan, lines.source, Rule), values, positions);
}

template <NaNs Rule>
void median(Plan& plan, const Tensor& self, const Tensor& out) {
  require_dtype(self, kSortableTypes);
  require_same_dtype(out, self);
  const View target = kept_output(out, self, DimSet().set());
  if (self.count() == 0 && kFloats.contains(self.dtype)) {
    return add_copy(plan, target, constant(NAN));
  }
  require_elements(self, DimSet().set());
  const View line = flattened(plan, self);
  plan.add(Gather{}, target, line, add_median_positions(plan, line, Rule));
}

// Each round doubles how far back the records reach. `Displaces` compares a later element with an
// earlier one.
template <Formula Displaces>
void running_extreme(Plan& plan, const Tensor& self, int64_t dim, const Tensor& values,
                     const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_same_shape(values, self);
  require_same_shape(positions, self);
  const Dims& shape = lines.source.shape();
  const size_t last = lines.last();
  const int64_t length = lines.length();
  View best = copied(plan, broadcast(numbered(plan, {length}), shape), DType::kI64);
  View next = plan.temporary(DType::kI64, shape);
  const View records = plan.temporary(self.dtype, shape);
  const View wins = plan.temporary(DType::kBool, shape);
  const View is_nan = plan.temporary(DType::kBool, shape);
  for (int64_t reach = 1; reach < length; reach *= 2) {
    const auto early = [&](const View& view) { return sliced(view, last, 0, length - reach); };
    const auto late = [&](const View& view) { return sliced(view, last, reach, length - reach); };
    plan.add(GatherSlices{last}, records, lines.source, best);
    plan.add(Map{Displaces, self.dtype}, late(wins), late(records), early(records));
    if (kFloats.contains(self.dtype)) {
      plan.add(Map{Formula::kNe, self.dtype}, late(is_nan), late(records), late(records));
      plan.add(Map{Formula::kAdd, DType::kI32}, late(wins), late(wins), late(is_nan));
    }
    plan.add(Copy{}, sliced(next, last, 0, reach), sliced(best, last, 0, reach));
    plan.add(Map{Formula::kWhere, DType::kI64}, late(next), late(wins), late(best), early(best));
    std::swap(best, next);
  }
  plan.add(GatherSlices{last}, lines.moved(values), lines.source, best);
  add_copy(plan, lines.moved(positions), best);
}

// A binary search, with a round of steps for each bit of the result.
void search_sorted(Plan& plan, const Tensor& sequence, const Tensor& self, bool is_narrow,
                   bool from_right, const MaybeTensor& sorter, const Tensor& out) {
  require_dtype(sequence, kSortableTypes);
  require_dtype(self, kSortableTypes);
  require_dtype(out, {is_narrow ? DType::kI32 : DType::kI64});
  require_rank(sequence, 1, kUsualMaxRank);
  require_same_shape(out, self);
  const size_t last = sequence.rank() - 1;
  require_positions(out, sequence, last);
  if (last > 0 &&
      (self.rank() != sequence.rank() ||
       !std::equal(self.shape().begin(), self.shape().end() - 1, sequence.shape().begin()))) {
    refuse("self has shape {}; but for the last size it must have sortedSequence's, {}",
           to_string(self.shape()), to_string(sequence.shape()));
  }
  View sorted = sequence;
  if (sorter) {
    require_dtype(*sorter, kIndexTypes);
    require_same_shape(*sorter, sequence);
    sorted =
        result_of(plan, GatherSlices{last}, sequence.dtype, sequence.shape(), sequence, *sorter);
  }
  const Dims& shape = self.shape();
  const int64_t length = sequence.shape().back();
  const DType dtype = promoted_dtype(sequence, self);
  const View wanted = as_dtype(plan, self, dtype);
  const View before = copied(plan, filled(-1, shape), DType::kI64);
  const View probe = plan.temporary(DType::kI64, shape);
  const View found = plan.temporary(sequence.dtype, shape);
  const View is_beyond = plan.temporary(DType::kI32, shape);
  for (auto step = static_cast<int64_t>(std::bit_floor<uint64_t>(length)); step > 0; step /= 2) {
    plan.add(Map{Formula::kAdd, DType::kI64}, probe, before, filled(step, shape));
    plan.add(Map{Formula::kClampMax, DType::kI64, {Scalar::of(length - 1)}}, probe, probe);
    plan.add(GatherSlices{last}, found, sorted, probe);
    plan.add(Map{from_right ? Formula::kGt : Formula::kGe, dtype}, is_beyond, found, wanted);
    plan.add(Map{Formula::kWhere, DType::kI64}, before, is_beyond, before, probe);
  }
  plan.add(Map{Formula::kAdd, DType::kI64}, out, before, filled(1, shape));
}

}  // namespace

aclnnStatus aclnnMaxDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                        aclTensor* valuesOut, aclTensor* indicesOut,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMaxDim", extreme_with_position<Kind::kPositionOfMax>,
                 {workspaceSize, executor}, In{"self", self}, dim, keepDim,
                 Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnMaxDim)

aclnnStatus aclnnMinDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                        aclTensor* valuesOut, aclTensor* indicesOut,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMinDim", extreme_with_position<Kind::kPositionOfMin>,
                 {workspaceSize, executor}, In{"self", self}, dim, keepDim,
                 Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnMinDim)

aclnnStatus aclnnTopkGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim, bool largest,
                                      bool sorted, aclTensor* valuesOut, aclTensor* indicesOut,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnTopk", top_k, {workspaceSize, executor}, In{"self", self}, k, dim, largest,
                 sorted, Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnTopk)

aclnnStatus aclnnKthvalueGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim,
                                          bool keepDim, aclTensor* valuesOut, aclTensor* indicesOut,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnKthvalue", kth_value, {workspaceSize, executor}, In{"self", self}, k, dim,
                 keepDim, Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnKthvalue)

aclnnStatus aclnnMedianGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMedian", median<NaNs::kPassedOn>, {workspaceSize, executor},
                 In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnMedian)

aclnnStatus aclnnMedianDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                           aclTensor* valuesOut, aclTensor* indicesOut,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnMedianDim", median_along<NaNs::kPassedOn>, {workspaceSize, executor},
                 In{"self", self}, dim, keepDim, Out{"valuesOut", valuesOut},
                 Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnMedianDim)

aclnnStatus aclnnNanMedianGetWorkspaceSize(const aclTensor* self, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNanMedian", median<NaNs::kLeftOut>, {workspaceSize, executor},
                 In{"self", self}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnNanMedian)

aclnnStatus aclnnNanMedianDimGetWorkspaceSize(const aclTensor* self, int64_t dim, bool keepDim,
                                              aclTensor* valuesOut, aclTensor* indicesOut,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnNanMedianDim", median_along<NaNs::kLeftOut>, {workspaceSize, executor},
                 In{"self", self}, dim, keepDim, Out{"valuesOut", valuesOut},
                 Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnNanMedianDim)

aclnnStatus aclnnCummaxGetWorkspaceSize(const aclTensor* self, int64_t dim, aclTensor* valuesOut,
                                        aclTensor* indicesOut, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnCummax", running_extreme<Formula::kGe>, {workspaceSize, executor},
                 In{"self", self}, dim, Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnCummax)

aclnnStatus aclnnCumminGetWorkspaceSize(const aclTensor* self, int64_t dim, aclTensor* valuesOut,
                                        aclTensor* indicesOut, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare("aclnnCummin", running_extreme<Formula::kLe>, {workspaceSize, executor},
                 In{"self", self}, dim, Out{"valuesOut", valuesOut}, Out{"indicesOut", indicesOut});
}
FOOTHILL_PHASE_TWO(aclnnCummin)

aclnnStatus aclnnSearchSortedGetWorkspaceSize(const aclTensor* sortedSequence,
                                              const aclTensor* self, bool outInt32, bool right,
                                              const aclTensor* sorterOptional, aclTensor* out,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSearchSorted", search_sorted, {workspaceSize, executor},
                 In{"sortedSequence", sortedSequence}, In{"self", self}, outInt32, right,
                 Optional{In{"sorterOptional", sorterOptional}}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSearchSorted)

aclnnStatus aclnnSearchSortedsGetWorkspaceSize(const aclTensor* sortedSequence,
                                               const aclScalar* self, bool outInt32, bool right,
                                               const aclTensor* sorterOptional, aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnSearchSorteds", search_sorted, {workspaceSize, executor},
                 In{"sortedSequence", sortedSequence}, ScalarIn{"self", self}, outInt32, right,
                 Optional{In{"sorterOptional", sorterOptional}}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnSearchSorteds)
