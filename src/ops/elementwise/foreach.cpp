// An elementwise operator on each member of a list.
#include <tuple>
#include <utility>

#include "aclnnop/aclnn_foreach_add.h"
#include "aclnnop/aclnn_foreach_addcdiv.h"
#include "aclnnop/aclnn_foreach_addcmul.h"
#include "aclnnop/aclnn_foreach_copy.h"
#include "aclnnop/aclnn_foreach_div.h"
#include "aclnnop/aclnn_foreach_lerp.h"
#include "aclnnop/aclnn_foreach_maximum.h"
#include "aclnnop/aclnn_foreach_minimum.h"
#include "aclnnop/aclnn_foreach_mul.h"
#include "aclnnop/aclnn_foreach_pow.h"
#include "aclnnop/aclnn_foreach_sub.h"
#include "aclnnop/aclnn_foreach_unary.h"
#include "aclnnop/aclnn_foreach_zero_inplace.h"
#include "ops/elementwise/rules.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr Elementwise kReciprocal(Formula::kReciprocal, kElementTypes);

using List = std::vector<Tensor>;

// A scalar serves all members.
const Tensor& member(const Tensor& scalar, size_t /*position*/) { return scalar; }
const Tensor& member(Tensor&& scalar, size_t position) = delete;
const Tensor& member(const List& list, size_t position) { return list[position]; }

void require_length(const Tensor& /*scalar*/, size_t /*length*/) {}

void require_length(const List& list, size_t length) {
  if (list.size() == length) return;
  refuse("{} has length {}; it must be that of the other lists, {}",
         list.empty() ? "a list" : list[0].name, list.size(), length);
}

// Makes a planner of tensors one of lists. Its last argument is a list.
template <class Planner>
struct Foreach {
  explicit Foreach(Planner of_tensors) : planner(of_tensors) {}

  template <class... Arguments>
  void operator()(Plan& plan, const Arguments&... arguments) const {
    const size_t length = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...)).size();
    (require_length(arguments, length), ...);
    for (size_t i = 0; i < length; ++i) planner(plan, member(arguments, i)...);
  }

  Planner planner;
};

void plan_copy_to(Plan& plan, const Tensor& source, const Tensor& out) {
  require_same_shape(out, source);
  plan_copy(plan, out, source);
}

void plan_rounding(Plan& plan, const Tensor& x, const Tensor& mode, const Tensor& out) {
  require_dtype(mode, kIntegers);
  switch (mode.constant.as<int64_t>()) {
    case 1: return kRound(plan, x, out);
    case 2: return kFloor(plan, x, out);
    case 3: return kCeil(plan, x, out);
    case 5: return kTrunc(plan, x, out);
    case 7: return kFrac(plan, x, out);
    default:
      refuse(
          "roundMode is {}; it must be 1 (to even), 2 (down), 3 (up), 5 (towards zero) or 7 (the "
          "fraction)",
          to_string(mode.constant));
  }
}

// Addcmul or Addcdiv, with factors that are in device memory and so cannot be parameters.
template <const Elementwise& Rule>
void plan_weighted(Plan& plan, const List& x1, const List& x2, const List& x3,
                   const Tensor& scalars, const List& out) {
  for (const List* list : {&x1, &x2, &x3}) require_length(*list, out.size());
  require_dtype(scalars, kRealTypes);
  require_rank(scalars, 1);
  if (std::cmp_less(scalars.count(), out.size())) {
    refuse("scalars has shape {}; it must have an element for each of the {} tensors",
           to_string(scalars.shape()), out.size());
  }
  for (size_t i = 0; i < out.size(); ++i) {
    require_dtype(x1[i], kFloats);
    require_same_dtype(x2[i], x1[i]);
    require_same_dtype(x3[i], x1[i]);
    const View factor = squeezed(sliced(scalars, 0, static_cast<int64_t>(i), 1));
    const View product = plan.temporary(computed(x2[i].dtype), x2[i].shape());
    plan.add(Map{Formula::kMul, product.dtype}, product, broadcast(factor, product.shape()), x2[i]);
    Rule(plan, x1[i], standing_for(x2[i], product), x3[i], scalar_named("one", 1.0), out[i]);
  }
}

}  // namespace

aclnnStatus aclnnForeachAbsGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachAbs", Foreach(kAbs), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAbs)

aclnnStatus aclnnForeachAcosGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachAcos", Foreach(kAcos), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAcos)

aclnnStatus aclnnForeachAsinGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachAsin", Foreach(kAsin), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAsin)

aclnnStatus aclnnForeachAtanGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachAtan", Foreach(kAtan), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAtan)

aclnnStatus aclnnForeachCosGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachCos", Foreach(kCos), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachCos)

aclnnStatus aclnnForeachCoshGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachCosh", Foreach(kCosh), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachCosh)

aclnnStatus aclnnForeachErfGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachErf", Foreach(kErf), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachErf)

aclnnStatus aclnnForeachErfcGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachErfc", Foreach(kErfc), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachErfc)

aclnnStatus aclnnForeachExpGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachExp", Foreach(kExp), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachExp)

aclnnStatus aclnnForeachExpm1GetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachExpm1", Foreach(kExpm1), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachExpm1)

aclnnStatus aclnnForeachLogGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachLog", Foreach(kLog), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLog)

aclnnStatus aclnnForeachLog10GetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachLog10", Foreach(kLog10), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLog10)

aclnnStatus aclnnForeachLog1pGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachLog1p", Foreach(kLog1p), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLog1p)

aclnnStatus aclnnForeachLog2GetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachLog2", Foreach(kLog2), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLog2)

aclnnStatus aclnnForeachNegGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachNeg", Foreach(kNeg), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachNeg)

aclnnStatus aclnnForeachReciprocalGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnForeachReciprocal", Foreach(kReciprocal), {workspaceSize, executor},
                 TensorsIn{"x", x}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachReciprocal)

aclnnStatus aclnnForeachSigmoidGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachSigmoid", Foreach(kSigmoid), {workspaceSize, executor},
                 TensorsIn{"x", x}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSigmoid)

aclnnStatus aclnnForeachSignGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachSign", Foreach(kSign), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSign)

aclnnStatus aclnnForeachSinGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachSin", Foreach(kSin), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSin)

aclnnStatus aclnnForeachSinhGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachSinh", Foreach(kSinh), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSinh)

aclnnStatus aclnnForeachSqrtGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachSqrt", Foreach(kSqrt), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSqrt)

aclnnStatus aclnnForeachTanGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachTan", Foreach(kTan), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachTan)

aclnnStatus aclnnForeachTanhGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachTanh", Foreach(kTanh), {workspaceSize, executor}, TensorsIn{"x", x},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachTanh)

aclnnStatus aclnnForeachRoundOffNumberV2GetWorkspaceSize(const aclTensorList* x,
                                                         const aclScalar* roundMode,
                                                         const aclTensorList* out,
                                                         uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnForeachRoundOffNumberV2", Foreach(plan_rounding), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"roundMode", roundMode}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachRoundOffNumberV2)

aclnnStatus aclnnForeachAddScalarV2GetWorkspaceSize(const aclTensorList* x, const aclScalar* scalar,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachAddScalarV2", Foreach(kAdd), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddScalarV2)

aclnnStatus aclnnForeachAddScalarListGetWorkspaceSize(const aclTensorList* x,
                                                      const aclScalarList* scalars,
                                                      const aclTensorList* out,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnForeachAddScalarList", Foreach(kAdd), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddScalarList)

aclnnStatus aclnnForeachAddListV2GetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                  const aclScalar* alpha, const aclTensorList* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnForeachAddListV2", Foreach(plan_add), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, ScalarIn{"alpha", alpha},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddListV2)

aclnnStatus aclnnForeachSubScalarV2GetWorkspaceSize(const aclTensorList* x, const aclScalar* scalar,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachSubScalarV2", Foreach(kSub), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSubScalarV2)

aclnnStatus aclnnForeachSubScalarListGetWorkspaceSize(const aclTensorList* x,
                                                      const aclScalarList* scalars,
                                                      const aclTensorList* out,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnForeachSubScalarList", Foreach(kSub), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSubScalarList)

aclnnStatus aclnnForeachSubListV2GetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                  const aclScalar* alpha, const aclTensorList* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnForeachSubListV2", Foreach(plan_sub), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, ScalarIn{"alpha", alpha},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachSubListV2)

aclnnStatus aclnnForeachMulScalarV2GetWorkspaceSize(const aclTensorList* x, const aclScalar* scalar,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachMulScalarV2", Foreach(kMul), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMulScalarV2)

aclnnStatus aclnnForeachMulScalarListGetWorkspaceSize(const aclTensorList* x,
                                                      const aclScalarList* scalars,
                                                      const aclTensorList* out,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnForeachMulScalarList", Foreach(kMul), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMulScalarList)

aclnnStatus aclnnForeachMulListGetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                const aclTensorList* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnForeachMulList", Foreach(kMul), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMulList)

aclnnStatus aclnnForeachDivScalarV2GetWorkspaceSize(const aclTensorList* x, const aclScalar* scalar,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachDivScalarV2", Foreach(kDiv), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachDivScalarV2)

aclnnStatus aclnnForeachDivScalarListGetWorkspaceSize(const aclTensorList* x,
                                                      const aclScalarList* scalars,
                                                      const aclTensorList* out,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnForeachDivScalarList", Foreach(kDiv), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachDivScalarList)

aclnnStatus aclnnForeachDivListGetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                const aclTensorList* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnForeachDivList", Foreach(kDiv), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachDivList)

aclnnStatus aclnnForeachPowScalarV2GetWorkspaceSize(const aclTensorList* x, const aclScalar* scalar,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachPowScalarV2", Foreach(plan_power), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachPowScalarV2)

aclnnStatus aclnnForeachPowScalarListGetWorkspaceSize(const aclTensorList* x,
                                                      const aclScalarList* scalars,
                                                      const aclTensorList* out,
                                                      uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnForeachPowScalarList", Foreach(plan_power), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachPowScalarList)

aclnnStatus aclnnForeachPowListGetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                const aclTensorList* out, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return prepare("aclnnForeachPowList", Foreach(kPow), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachPowList)

aclnnStatus aclnnForeachMaximumScalarV2GetWorkspaceSize(const aclTensorList* x,
                                                        const aclScalar* scalar,
                                                        const aclTensorList* out,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnForeachMaximumScalarV2", Foreach(kClampMin), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMaximumScalarV2)

aclnnStatus aclnnForeachMaximumScalarListGetWorkspaceSize(const aclTensorList* x,
                                                          const aclScalarList* scalars,
                                                          const aclTensorList* out,
                                                          uint64_t* workspaceSize,
                                                          aclOpExecutor** executor) {
  return prepare("aclnnForeachMaximumScalarList", Foreach(kClampMin), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMaximumScalarList)

aclnnStatus aclnnForeachMaximumListGetWorkspaceSize(const aclTensorList* x1,
                                                    const aclTensorList* x2,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachMaximumList", Foreach(kMaximum), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMaximumList)

aclnnStatus aclnnForeachMinimumScalarV2GetWorkspaceSize(const aclTensorList* x,
                                                        const aclScalar* scalar,
                                                        const aclTensorList* out,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnForeachMinimumScalarV2", Foreach(kClampMax), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMinimumScalarV2)

aclnnStatus aclnnForeachMinimumScalarListGetWorkspaceSize(const aclTensorList* x,
                                                          const aclScalarList* scalars,
                                                          const aclTensorList* out,
                                                          uint64_t* workspaceSize,
                                                          aclOpExecutor** executor) {
  return prepare("aclnnForeachMinimumScalarList", Foreach(kClampMax), {workspaceSize, executor},
                 TensorsIn{"x", x}, ScalarsIn{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMinimumScalarList)

aclnnStatus aclnnForeachMinimumListGetWorkspaceSize(const aclTensorList* x1,
                                                    const aclTensorList* x2,
                                                    const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachMinimumList", Foreach(kMinimum), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachMinimumList)

aclnnStatus aclnnForeachPowScalarAndTensorGetWorkspaceSize(const aclScalar* scalar,
                                                           const aclTensorList* x,
                                                           const aclTensorList* out,
                                                           uint64_t* workspaceSize,
                                                           aclOpExecutor** executor) {
  return prepare("aclnnForeachPowScalarAndTensor", Foreach(kPow), {workspaceSize, executor},
                 ScalarIn{"scalar", scalar}, TensorsIn{"x", x}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachPowScalarAndTensor)

aclnnStatus aclnnForeachAddcmulScalarV2GetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclTensorList* x3,
    const aclScalar* scalar, const aclTensorList* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnForeachAddcmulScalarV2", Foreach(kAddcmul), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsIn{"x3", x3},
                 ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddcmulScalarV2)

aclnnStatus aclnnForeachAddcmulScalarListGetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclTensorList* x3,
    const aclTensor* scalars, const aclTensorList* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnForeachAddcmulScalarList", plan_weighted<kAddcmul>,
                 {workspaceSize, executor}, TensorsIn{"x1", x1}, TensorsIn{"x2", x2},
                 TensorsIn{"x3", x3}, In{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddcmulScalarList)

aclnnStatus aclnnForeachAddcdivScalarV2GetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclTensorList* x3,
    const aclScalar* scalar, const aclTensorList* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnForeachAddcdivScalarV2", Foreach(kAddcdiv), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsIn{"x3", x3},
                 ScalarIn{"scalar", scalar}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddcdivScalarV2)

aclnnStatus aclnnForeachAddcdivScalarListGetWorkspaceSize(
    const aclTensorList* x1, const aclTensorList* x2, const aclTensorList* x3,
    const aclTensor* scalars, const aclTensorList* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnForeachAddcdivScalarList", plan_weighted<kAddcdiv>,
                 {workspaceSize, executor}, TensorsIn{"x1", x1}, TensorsIn{"x2", x2},
                 TensorsIn{"x3", x3}, In{"scalars", scalars}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachAddcdivScalarList)

aclnnStatus aclnnForeachLerpScalarGetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                   const aclScalar* weight,
                                                   const aclTensorList* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnForeachLerpScalar", Foreach(kLerp), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, ScalarIn{"weight", weight},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLerpScalar)

aclnnStatus aclnnForeachLerpListGetWorkspaceSize(const aclTensorList* x1, const aclTensorList* x2,
                                                 const aclTensorList* weight,
                                                 const aclTensorList* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare("aclnnForeachLerpList", Foreach(kLerp), {workspaceSize, executor},
                 TensorsIn{"x1", x1}, TensorsIn{"x2", x2}, TensorsIn{"weight", weight},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachLerpList)

aclnnStatus aclnnForeachCopyGetWorkspaceSize(const aclTensorList* x, const aclTensorList* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnForeachCopy", Foreach(plan_copy_to), {workspaceSize, executor},
                 TensorsIn{"x", x}, TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachCopy)

aclnnStatus aclnnForeachZeroInplaceGetWorkspaceSize(const aclTensorList* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return prepare("aclnnForeachZeroInplace", Foreach(plan_zero), {workspaceSize, executor},
                 TensorsOut{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnForeachZeroInplace)
