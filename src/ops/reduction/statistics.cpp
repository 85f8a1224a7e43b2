// Reductions that take more than one pass.
#include <cmath>

#include "aclnnop/aclnn_std.h"
#include "aclnnop/aclnn_var.h"
#include "ops/common/operator.h"
#include "ops/indexing/steps.h"
#include "ops/reduction/reduced.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::reduction;
using namespace foothill::ops::steps;

namespace {

enum class Spread : uint8_t { kVariance, kDeviation };

// The mean is taken off first, so that nothing cancels. Returns it.
View add_spread(Plan& plan, Spread spread, const Tensor& self, DimSet reduced, int64_t correction,
                const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  const View target = kept_output(out, self, reduced);
  View mean = reduced_to(plan, DType::kF64, Kind::kMean, self, reduced);
  const View centred = result_of(plan, Map{Formula::kSub, DType::kF64}, computed(self.dtype),
                                 self.shape(), self, expanded(mean, self, reduced));
  View total = reduced_to(plan, DType::kF64, Kind::kNorm, centred, reduced);
  const int64_t count = self.count() / std::max<int64_t>(target.count(), 1);
  double divisor = std::max(static_cast<double>(count) - static_cast<double>(correction), 0.0);
  if (spread == Spread::kVariance) {
    total = mapped(plan, {Formula::kMul, DType::kF64}, total, total);
  } else {
    divisor = std::sqrt(divisor);
  }
  plan.add(Map{Formula::kDiv, DType::kF64}, target, total,
           View::of_constant(Scalar::of(divisor), target.shape()));
  return mean;
}

template <Spread Which>
void spread_alone(Plan& plan, const Tensor& self, const Dims& dims, int64_t correction,
                  bool /*keep*/, const Tensor& out) {
  add_spread(plan, Which, self, named_dims(dims, self, "dim"), correction, out);
}

template <Spread Which>
void spread_and_mean(Plan& plan, const Tensor& self, const Dims& dims, int64_t correction,
                     bool /*keep*/, const Tensor& out, const Tensor& mean_out) {
  const DimSet reduced = named_dims(dims, self, "dim");
  const View mean = add_spread(plan, Which, self, reduced, correction, out);
  require_same_dtype(mean_out, out);
  add_copy(plan, kept_output(mean_out, self, reduced), mean);
}

}  // namespace

aclnnStatus aclnnVarCorrectionGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                               int64_t correction, bool keepDim, aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnVarCorrection", spread_alone<Spread::kVariance>, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"dim", dim}, correction, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnVarCorrection)

aclnnStatus aclnnVarMeanGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                         int64_t correction, bool keepDim, aclTensor* varOut,
                                         aclTensor* meanOut, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare("aclnnVarMean", spread_and_mean<Spread::kVariance>, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"dim", dim}, correction, keepDim, Out{"varOut", varOut},
                 Out{"meanOut", meanOut});
}
FOOTHILL_PHASE_TWO(aclnnVarMean)

aclnnStatus aclnnStdGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                     int64_t correction, bool keepDim, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnStd", spread_alone<Spread::kDeviation>, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"dim", dim}, correction, keepDim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnStd)

aclnnStatus aclnnStdMeanCorrectionGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                                   int64_t correction, bool keepDim,
                                                   aclTensor* stdOut, aclTensor* meanOut,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnStdMeanCorrection", spread_and_mean<Spread::kDeviation>,
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"dim", dim}, correction,
                 keepDim, Out{"stdOut", stdOut}, Out{"meanOut", meanOut});
}
FOOTHILL_PHASE_TWO(aclnnStdMeanCorrection)
