#include "aclnnop/aclnn_random.h"
#include "base/limits.h"
#include "ops/common/chips.h"
#include "ops/random/seeding.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr DTypeSet kTypesWithoutRange = kBoolType | kCommonIntegers | kFloatsUpTo32;

math::UniformIntegers integers_among(DType dtype, Interval<int64_t> values) {
  Interval<int64_t> limits = representable_within(dtype, values);
  if (limits.lowest > limits.highest) limits = {values.lowest, values.lowest};
  return {values.lowest,
          static_cast<uint64_t>(values.highest) - static_cast<uint64_t>(values.lowest) + 1, limits};
}

math::UniformIntegers integers_between(const Tensor& self, int64_t from, int64_t to) {
  require_dtype(self, kTypesWithoutRange | kFloats);
  if (from >= to) refuse("from is {} and to is {}; from must be less than to", from, to);
  const Interval<int64_t> range = integer_range(self.dtype);
  if (!range.contains(from) || !range.contains(to - 1)) {
    refuse("from is {} and to is {}; for {} of dtype {}, from and to - 1 must be in [{}, {}]", from,
           to, self.name, name(self.dtype), range.lowest, range.highest);
  }
  return integers_among(self.dtype, {from, to - 1});
}

math::UniformIntegers exact_integers(const Tensor& self) {
  require_dtype(self, kTypesWithoutRange);
  return integers_among(self.dtype, {0, largest_exact_integer(self.dtype)});
}

constexpr auto kInRange = [](Plan& plan, const Tensor& self, int64_t from, int64_t to,
                             const auto&... seeding) {
  add_random(plan, self, integers_between(self, from, to), seeding...);
};

void without_range(Plan& plan, const Tensor& self, int64_t seed, int64_t offset) {
  add_random(plan, self, exact_integers(self), seed, offset);
}

void without_range_from_tensors(Plan& plan, const Tensor& self, const Tensor& seed,
                                const Tensor& offset_tensor, int64_t offset) {
  if (chip_is(ChipFamily::k950) && offset % 4 != 0) {
    refuse("offset is {}; Ascend950 (FOOTHILL_SOC) takes only multiples of 4", offset);
  }
  add_random(plan, self, exact_integers(self), seed, offset_tensor, offset);
}

}  // namespace

aclnnStatus aclnnInplaceRandomGetWorkspaceSize(const aclTensor* selfRef, int64_t from, int64_t to,
                                               int64_t seed, int64_t offset,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceRandom", kInRange, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, from, to, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRandom)

aclnnStatus aclnnInplaceRandomTensorGetWorkspaceSize(const aclTensor* selfRef, int64_t from,
                                                     int64_t to, const aclTensor* seedTensor,
                                                     const aclTensor* offsetTensor, int64_t offset,
                                                     uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return prepare("aclnnInplaceRandomTensor", kInRange, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, from, to, In{"seedTensor", seedTensor},
                 In{"offsetTensor", offsetTensor}, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRandomTensor)

aclnnStatus aclnnInplaceRandomWithoutFromToGetWorkspaceSize(const aclTensor* selfRef, int64_t seed,
                                                            int64_t offset, uint64_t* workspaceSize,
                                                            aclOpExecutor** executor) {
  return prepare("aclnnInplaceRandomWithoutFromTo", without_range, {workspaceSize, executor},
                 InOut{"selfRef", selfRef}, seed, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRandomWithoutFromTo)

aclnnStatus aclnnInplaceRandomWithoutFromToTensorGetWorkspaceSize(
    const aclTensor* selfRef, const aclTensor* seedTensor, const aclTensor* offsetTensor,
    int64_t offset, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnInplaceRandomWithoutFromToTensor", without_range_from_tensors,
                 {workspaceSize, executor}, InOut{"selfRef", selfRef}, In{"seedTensor", seedTensor},
                 In{"offsetTensor", offsetTensor}, offset);
}
FOOTHILL_PHASE_TWO(aclnnInplaceRandomWithoutFromToTensor)
