#include <algorithm>

#include "aclnnop/aclnn_upsample_nearest_1d.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "ops/common/operator.h"
#include "ops/movement/assembly.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

constexpr size_t kFirstResized = 2;  // After the batch and the channels.

// Positions are computed in f32, as PyTorch does, which counts only this far.
constexpr int64_t kLargestSize = int64_t{1} << 24;

// Where each element of a dimension comes from.
class Nearest {
 public:
  Nearest(int64_t from, int64_t to)
      : from_(from), to_(to), scale_(static_cast<float>(from) / static_cast<float>(to)) {}

  // Rounding can spoil this even where the sizes divide.
  bool repeats_evenly() const {
    if (to_ % from_ != 0) return false;
    const int64_t repeats = to_ / from_;
    for (int64_t i = 0; i < from_; ++i) {
      if (origin(i * repeats) != i || origin((i + 1) * repeats - 1) != i) return false;
    }
    return true;
  }

  View add_index(Plan& plan) const {
    auto origins = std::make_shared<std::vector<int64_t>>(to_);
    for (int64_t i = 0; i < to_; ++i) (*origins)[i] = origin(i);
    View index = plan.temporary(DType::kI64, {to_});
    plan.add(Literal{std::move(origins)}, index);
    return index;
  }

 private:
  int64_t origin(int64_t position) const {
    return std::min(static_cast<int64_t>(static_cast<float>(position) * scale_), from_ - 1);
  }

  int64_t from_;
  int64_t to_;
  float scale_;
};

void add_resizing(Plan& plan, View target, View source) {
  // What shrinks goes first, so that no temporary is larger than both tensors. Otherwise the last
  // dimension does, whose elements are moved singly.
  SmallVector<size_t, 2> changed;
  bool evenly = true;
  for (const bool shrinks : {true, false}) {
    for (size_t d = source.rank(); d-- > kFirstResized;) {
      const int64_t from = source.shape()[d];
      const int64_t to = target.shape()[d];
      if (shrinks ? to >= from : to <= from) continue;
      changed.push_back(d);
      evenly = evenly && Nearest(from, to).repeats_evenly();
    }
  }
  if (evenly) {
    for (const size_t d : changed) {
      repeat_each(target, source, d, target.shape()[d] / source.shape()[d]);
    }
    return add_copy(plan, target, source);
  }
  for (const size_t d : changed) {
    Dims shape = source.shape();
    shape[d] = target.shape()[d];
    const View resized = d == changed.back() ? target : plan.temporary(source.dtype, shape);
    const View index = Nearest(source.shape()[d], shape[d]).add_index(plan);
    plan.add(GatherSlices{d}, resized, source, index);
    source = resized;
  }
}

// Resizes the last `rank` dimensions.
struct Upsample {
  size_t rank;

  void operator()(Plan& plan, const Tensor& self, const Dims& sizes, const Tensor& out) const {
    require_movable(self, out);
    require_rank(self, kFirstResized + rank);
    if (sizes.size() != rank) {
      refuse("outputSize has {} values; it must have {}", sizes.size(), rank);
    }
    Dims shape = self.shape();
    for (size_t i = 0; i < rank; ++i) {
      if (sizes[i] < 1 || sizes[i] > kLargestSize) {
        refuse("outputSize holds {}; each must be in [1, 2^24]", sizes[i]);
      }
      if (std::exchange(shape[kFirstResized + i], sizes[i]) == 0) {
        refuse("self has shape {}; what is resized must have at least size 1",
               to_string(self.shape()));
      }
    }
    require_shape(out, shape, "self's batch and channels, and then outputSize");
    if (out.count() > 0) add_resizing(plan, out, self);
  }
};

}  // namespace

aclnnStatus aclnnUpsampleNearest1dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest1d", Upsample{1}, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest1d)

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* self,
                                                   const aclIntArray* outputSize, aclTensor* out,
                                                   uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare("aclnnUpsampleNearest2d", Upsample{2}, {workspaceSize, executor}, In{"self", self},
                 IntsIn{"outputSize", outputSize}, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnUpsampleNearest2d)
