#include "aclnnop/aclnn_uniform.h"
#include "base/limits.h"
#include "ops/random/seeding.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

math::UniformReals reals_between(const Tensor& self, double from, double to) {
  require_dtype(self, kFloats);
  const Interval<double> range{-largest_finite(self.dtype), largest_finite(self.dtype)};
  if (!range.contains(from) || !range.contains(to)) {
    refuse("from is {} and to is {}; for {} of dtype {}, both must be in [{}, {}]", from, to,
           self.name, name(self.dtype), range.lowest, range.highest);
  }
  if (from > to) refuse("from is {} and to is {}; from must not be greater than to", from, to);
  const Interval<double> limits = representable_within(self.dtype, from, to);
  if (limits.lowest > limits.highest) {
    const auto nearest = Scalar::of(from).to(self.dtype).as<double>();
    return {nearest, -0.0, 1, {nearest, nearest}};  // Adding -0 keeps the sign of a zero.
  }
  const double scale = to - from > largest_finite(computed(self.dtype)) ? 2 : 1;
  return {from / scale, to / scale - from / scale, scale, limits};
}

constexpr auto kUniform = [](Plan& plan, const Tensor& self, double from, double to,
                             const auto&... seeding) {
  add_random(plan, self, reals_between(self, from, to), seeding...);
};

}  // namespace

aclnnStatus aclnnInplaceUniformGetWorkspaceSize(const aclTensor* selfRef, double from, double to,
                                                uint64_t seed, uint64_t offset,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceUniform", kUniform, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, from, to, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceUniform)

aclnnStatus aclnnInplaceUniformTensorGetWorkspaceSize(const aclTensor* selfRef, double from,
                                                      double to, const aclTensor* seedTensor,
                                                      const aclTensor* offsetTensor,
                                                      uint64_t offset, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor) {
  return prepare("aclnnInplaceUniformTensor", kUniform, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, from, to, In{"seedTensor", seedTensor},
                 In{"offsetTensor", offsetTensor}, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceUniformTensor)
