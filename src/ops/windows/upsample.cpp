// Resizes the dimensions after the batch and the channels.
#include <array>
#include <utility>

#include "aclnnop/aclnn_upsample_bicubic_2d.h"
#include "aclnnop/aclnn_upsample_linear.h"
#include "aclnnop/aclnn_upsample_nearest.h"
#include "aclnnop/aclnn_upsample_nearest_1d.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "ops/common/assembly.h"
#include "ops/common/operator.h"
#include "ops/windows/interpolation.h"

using namespace foothill;
using namespace foothill::ops;
using namespace foothill::ops::interpolation;

namespace {

constexpr size_t kFirstResized = 2;  // After the batch and the channels.

// Positions are computed in f32, as PyTorch does, which counts only this far.
constexpr int64_t kLargestSize = int64_t{1} << 24;

// A planner for the operator, and one for its gradient.
struct Upsample {
  Mode mode;
  size_t rank;
  std::array<double, 3> scales{};
  bool aligns_corners = false;

  void operator()(Plan& plan, const Tensor& self, const Dims& sizes, const Tensor& out) const {
    if (!is_nearest()) require_dtype(self, kFloats);
    require_movable(self, out);
    require_shape(out, resized(self, sizes), "self's batch and channels, and then outputSize");
    if (out.count() == 0) return;
    if (is_nearest()) return add_resizing(plan, out, self);
    add_maps(plan, out, self, rank, [&](size_t i, LinearMap& map) { weigh(self.dtype, i, map); });
  }

  void operator()(Plan& plan, const Tensor& gradient, const Dims& sizes, const Dims& input_shape,
                  const Tensor& out) const {
    require_dtype(gradient, kFloats);
    require_same_dtype(out, gradient);
    require_shape(out, input_shape, "inputSize");
    require_shape(gradient, resized(out, sizes),
                  "inputSize's batch and channels, and then outputSize");
    add_transposed_maps(plan, out, gradient, rank,
                        [&](size_t i, LinearMap& map) { weigh(out.dtype, i, map); });
  }

  bool is_nearest() const { return mode == Mode::kNearest || mode == Mode::kNearestExact; }

  Nearest nearest(size_t i, int64_t from, int64_t to) const {
    return {from, to, scales[i], mode == Mode::kNearestExact};
  }

  Dims resized(const Tensor& source, const Dims& sizes) const {
    require_rank(source, kFirstResized + rank);
    if (sizes.size() != rank)
      refuse("outputSize has {} values; it must have {}", sizes.size(), rank);
    Dims shape = source.shape();
    for (size_t i = 0; i < rank; ++i) {
      if (sizes[i] < 1 || sizes[i] > kLargestSize)
        refuse("outputSize holds {}; each must be in [1, 2^24]", sizes[i]);
      if (std::exchange(shape[kFirstResized + i], sizes[i]) == 0) {
        refuse("{} has shape {}; what is resized must have at least size 1", source.name,
               to_string(source.shape()));
      }
    }
    return shape;
  }

  void weigh(DType dtype, size_t i, LinearMap& map) const {
    if (is_nearest()) {
      const Nearest origins = nearest(i, map.inputs(), map.outputs());
      for (int64_t j = 0; j < map.outputs(); ++j) map.add(j, origins.origin(j), 1);
    } else if (dtype == DType::kF64) {
      Interpolation<double>(map, aligns_corners, scales[i]).add(mode);
    } else {
      Interpolation<float>(map, aligns_corners, scales[i]).add(mode);
    }
  }

  void add_resizing(Plan& plan, View target, View source) const;
};

// Moves elements of any dtype.
void Upsample::add_resizing(Plan& plan, View target, View source) const {
  const auto along = [&](size_t d) {
    return nearest(d - kFirstResized, source.shape()[d], target.shape()[d]);
  };
  // What shrinks goes first, so that no temporary is larger than both tensors. Otherwise the last
  // dimension does, whose elements are moved singly.
  SmallVector<size_t, 3> changed;
  bool evenly = true;
  for (const bool shrinks : {true, false}) {
    for (size_t d = source.rank(); d-- > kFirstResized;) {
      const int64_t from = source.shape()[d];
      const int64_t to = target.shape()[d];
      if (shrinks ? to >= from : to <= from) continue;
      changed.push_back(d);
      evenly = evenly && along(d).repeats_evenly();
    }
  }
  if (evenly) {
    // From the last on, since each adds a dimension.
    for (const size_t d : changed) {
      repeat_each(target, source, d, target.shape()[d] / source.shape()[d]);
    }
    return add_copy(plan, target, source);
  }
  for (const size_t d : changed) {
    Dims shape = source.shape();
    shape[d] = target.shape()[d];
    const View resized = d == changed.back() ? target : plan.temporary(source.dtype, shape);
    const View index = add_literal(plan, along(d).origins());
    plan.add(GatherSlices{d}, resized, source, index);
    source = resized;
  }
}

}  // namespace

aclnnStatus aclnnUpsampleNearest1dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest1d", Upsample{Mode::kNearest, 1}, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest1d)

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest2d", Upsample{Mode::kNearest, 2}, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest2d)

aclnnStatus aclnnUpsampleNearest1dV2GetWorkspaceSize(const aclTensor* self,
                                                     const aclIntArray* outputSize, float scales,
                                                     aclTensor* out, uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest1dV2", Upsample{Mode::kNearest, 1, {scales}},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest1dV2)

aclnnStatus aclnnUpsampleNearest1dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    double scales, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest1dBackward", Upsample{Mode::kNearest, 1, {scales}},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest1dBackward)

aclnnStatus aclnnUpsampleNearest2dV2GetWorkspaceSize(const aclTensor* self,
                                                     const aclIntArray* outputSize, float scalesH,
                                                     float scalesW, aclTensor* out,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest2dV2", Upsample{Mode::kNearest, 2, {scalesH, scalesW}},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest2dV2)

aclnnStatus aclnnUpsampleNearest2dBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                           const aclIntArray* outputSize,
                                                           const aclIntArray* inputSize,
                                                           double scalesH, double scalesW,
                                                           aclTensor* out, uint64_t* workspaceSize,
                                                           aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest2dBackward", Upsample{Mode::kNearest, 2, {scalesH, scalesW}},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest2dBackward)

aclnnStatus aclnnUpsampleNearest3dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, double scalesD,
                                                   double scalesH, double scalesW, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest3d", Upsample{Mode::kNearest, 3, {scalesD, scalesH, scalesW}},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest3d)

aclnnStatus aclnnUpsampleNearest3dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    double scalesD, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest3dBackward",
                 Upsample{Mode::kNearest, 3, {scalesD, scalesH, scalesW}},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest3dBackward)

aclnnStatus aclnnUpsampleNearestExact1dGetWorkspaceSize(const aclTensor* self,
                                                        const aclIntArray* outputSize,
                                                        double scales, aclTensor* out,
                                                        uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact1d", Upsample{Mode::kNearestExact, 1, {scales}},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact1d)

aclnnStatus aclnnUpsampleNearestExact1dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    double scales, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact1dBackward", Upsample{Mode::kNearestExact, 1, {scales}},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact1dBackward)

aclnnStatus aclnnUpsampleNearestExact2dGetWorkspaceSize(const aclTensor* self,
                                                        const aclIntArray* outputSize,
                                                        double scalesH, double scalesW,
                                                        aclTensor* out, uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact2d",
                 Upsample{Mode::kNearestExact, 2, {scalesH, scalesW}}, {workspaceSize, executor},
                 In{"self", self}, IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact2d)

aclnnStatus aclnnUpsampleNearestExact2dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact2dBackward",
                 Upsample{Mode::kNearestExact, 2, {scalesH, scalesW}}, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, IntsIn{"outputSize", outputSize},
                 IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact2dBackward)

aclnnStatus aclnnUpsampleNearestExact3dGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* outputSize, double scalesD, double scalesH,
    double scalesW, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact3d",
                 Upsample{Mode::kNearestExact, 3, {scalesD, scalesH, scalesW}},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact3d)

aclnnStatus aclnnUpsampleNearestExact3dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    double scalesD, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearestExact3dBackward",
                 Upsample{Mode::kNearestExact, 3, {scalesD, scalesH, scalesW}},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearestExact3dBackward)

aclnnStatus aclnnUpsampleLinear1dGetWorkspaceSize(const aclTensor* self,
                                                  const aclIntArray* outputSize, bool alignCorners,
                                                  double scales, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare("aclnnUpsampleLinear1d", Upsample{Mode::kLinear, 1, {scales}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleLinear1d)

aclnnStatus aclnnUpsampleLinear1dBackwardGetWorkspaceSize(const aclTensor* gradOutput,
                                                          const aclIntArray* outputSize,
                                                          const aclIntArray* inputSize,
                                                          bool alignCorners, double scales,
                                                          aclTensor* out, uint64_t* workspaceSize,
                                                          aclOpExecutor** executor) {
  return prepare("aclnnUpsampleLinear1dBackward",
                 Upsample{Mode::kLinear, 1, {scales}, alignCorners}, {workspaceSize, executor},
                 In{"gradOutput", gradOutput}, IntsIn{"outputSize", outputSize},
                 IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleLinear1dBackward)

aclnnStatus aclnnUpsampleBilinear2dGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* outputSize, bool alignCorners, double scalesH,
    double scalesW, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBilinear2d",
                 Upsample{Mode::kLinear, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBilinear2d)

aclnnStatus aclnnUpsampleBilinear2dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBilinear2dBackward",
                 Upsample{Mode::kLinear, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBilinear2dBackward)

aclnnStatus aclnnUpsampleBilinear2dBackwardV2GetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBilinear2dBackwardV2",
                 Upsample{Mode::kLinear, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBilinear2dBackwardV2)

aclnnStatus aclnnUpsampleBilinear2dAAGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* outputSize, bool alignCorners, double scalesH,
    double scalesW, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBilinear2dAA",
                 Upsample{Mode::kSmoothLinear, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBilinear2dAA)

aclnnStatus aclnnUpsampleBilinear2dAABackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBilinear2dAABackward",
                 Upsample{Mode::kSmoothLinear, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBilinear2dAABackward)

aclnnStatus aclnnUpsampleTrilinear3dGetWorkspaceSize(const aclTensor* self,
                                                     const aclIntArray* outputSize,
                                                     bool alignCorners, double scalesD,
                                                     double scalesH, double scalesW, aclTensor* out,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnUpsampleTrilinear3d",
                 Upsample{Mode::kLinear, 3, {scalesD, scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleTrilinear3d)

aclnnStatus aclnnUpsampleTrilinear3dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesD, double scalesH, double scalesW, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleTrilinear3dBackward",
                 Upsample{Mode::kLinear, 3, {scalesD, scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleTrilinear3dBackward)

aclnnStatus aclnnUpsampleBicubic2dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, bool alignCorners,
                                                   double scalesH, double scalesW, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBicubic2d",
                 Upsample{Mode::kCubic, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBicubic2d)

aclnnStatus aclnnUpsampleBicubic2dBackwardGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBicubic2dBackward",
                 Upsample{Mode::kCubic, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBicubic2dBackward)

aclnnStatus aclnnUpsampleBicubic2dAAGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* outputSize, bool alignCorners, double scalesH,
    double scalesW, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBicubic2dAA",
                 Upsample{Mode::kSmoothCubic, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"self", self}, IntsIn{"outputSize", outputSize},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBicubic2dAA)

aclnnStatus aclnnUpsampleBicubic2dAAGradGetWorkspaceSize(
    const aclTensor* gradOutput, const aclIntArray* outputSize, const aclIntArray* inputSize,
    bool alignCorners, double scalesH, double scalesW, aclTensor* out, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return prepare("aclnnUpsampleBicubic2dAAGrad",
                 Upsample{Mode::kSmoothCubic, 2, {scalesH, scalesW}, alignCorners},
                 {workspaceSize, executor}, In{"gradOutput", gradOutput},
                 IntsIn{"outputSize", outputSize}, IntsIn{"inputSize", inputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleBicubic2dAAGrad)
