// Operators that pick elements by their place in the sorted order.
#include "aclnnop/aclnn_max_dim.h"
#include "aclnnop/aclnn_min_dim.h"
#include "aclnnop/aclnn_topk.h"
#include "ops/common/operator.h"
#include "ops/indexing/steps.h"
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
