// Products of vectors, and distances between them.
#include "aclnnop/aclnn_cdist.h"
#include "aclnnop/aclnn_dot.h"
#include "aclnnop/aclnn_linalg_cross.h"
#include "aclnnop/aclnn_pdist.h"
#include "ops/common/operator.h"
#include "ops/common/workbench.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

// Each row takes two steps. More would need an output of over 100 GB.
constexpr int64_t kMostPdistRows = int64_t{1} << 18;

DType working_dtype(DType dtype) {
  return kIntegers.contains(dtype) ? DType::kI64 : computed(dtype);
}

// torch-npu sends vdot here too, so a complex product would be wrong for one of the two.
void dot(Plan& plan, const Tensor& a, const Tensor& b, const Tensor& out) {
  require_dtype(a, kCommonIntegers | kFloats);
  require_same_dtype(b, a);
  require_same_dtype(out, a);
  require_rank(a, 1);
  require_same_shape(b, a);
  require_shape(out, {}, "no dimensions");
  plan.add(Matmul{a.dtype}, broadcast(out, {1, 1}), unsqueezed(a, 0), unsqueezed(b, 1));
}

void cross(Plan& plan, const Tensor& a, const Tensor& b, int64_t dim, const Tensor& out) {
  require_dtype(a, kCommonIntegers | kFloats | kComplexTypes);
  require_same_dtype(b, a);
  require_same_dtype(out, a);
  require_rank(b, a.rank());
  const size_t along = wrap_dim(dim, a);
  for (const Tensor* tensor : {&a, &b}) {
    if (tensor->shape()[along] == 3) continue;
    refuse("{} has shape {}; its size along dim {} must be 3", tensor->name,
           to_string(tensor->shape()), dim);
  }
  require_broadcast_shape(out, a, b);
  Workbench bench(plan, working_dtype(a.dtype));
  const auto component = [&](const View& view, int64_t i) { return sliced(view, along, i % 3, 1); };
  bench.for_each_piece(3, 1, [&](Range range) {
    const int64_t i = range.begin;
    bench.put(component(out, i), Formula::kSub,
              {bench.map(Formula::kMul, {component(a, i + 1), component(b, i + 2)}),
               bench.map(Formula::kMul, {component(a, i + 2), component(b, i + 1)})});
  });
}

void require_order(float order) {
  if (!(order >= 0)) refuse("p is {}; it must be at least 0", order);
}

// `differences` is where a - b may be kept.
void add_distances(Workbench& bench, const View& out, const View& differences, const View& a,
                   const View& b, float order) {
  if (differences.count() == 0) return bench.put(out, bench.constant(0));
  bench.put(differences, Formula::kSub, {a, b});
  bench.plan().add(Reduce{Reduce::Kind::kNorm, bench.dtype(), 1, order}, out, differences);
}

void cdist(Plan& plan, const Tensor& a, const Tensor& b, float order, int64_t mode,
           const Tensor& out) {
  for (const Tensor* tensor : {&a, &b, &out}) require_dtype(*tensor, kFloats);
  require_rank(a, 2, kUsualMaxRank);
  require_rank(b, 2, kUsualMaxRank);
  require_order(order);
  if (mode < 0 || mode > 2) refuse("computeMode is {}; it must be 0, 1 or 2", mode);
  const View left = unsqueezed(a, a.rank() - 1);
  const View right = unsqueezed(b, b.rank() - 2);
  const std::optional<Dims> pairs = broadcast_shapes(left.shape(), right.shape());
  if (!pairs || a.shape().back() != b.shape().back() || exceeds_span(*pairs)) {
    refuse(
        "x1 has shape {} and x2 has shape {}; their batches must broadcast, their last sizes must "
        "be equal, and there may be at most 2^56 differences",
        to_string(a.shape()), to_string(b.shape()));
  }
  const Dims& shape = *pairs;
  require_shape(out, Dims(std::span(shape.data(), shape.size() - 1)), "an element for each pair");
  Workbench bench(plan, computed(a.dtype));
  const size_t dim = longest_dim(shape, out.rank());
  bench.for_each_piece(shape[dim], piece_length(shape, dim), [&](Range range) {
    const View from = part_of(broadcast(left, shape), dim, range);
    add_distances(bench, part_of(out, dim, range), bench.fresh(from.shape()), from,
                  part_of(broadcast(right, shape), dim, range), order);
  });
}

void pdist(Plan& plan, const Tensor& self, float order, const Tensor& out) {
  require_dtype(self, kFloats);
  require_dtype(out, kFloats);
  require_rank(self, 2);
  require_order(order);
  const int64_t rows = self.shape()[0];
  if (rows > kMostPdistRows) {
    refuse("self has {} rows; at most {} are accepted", rows, kMostPdistRows);
  }
  require_shape(out, {rows * (rows - 1) / 2}, "an element for each pair");
  Workbench bench(plan, computed(self.dtype));
  const View differences = bench.fresh(self.shape());
  for (int64_t row = 0, done = 0; row + 1 < rows; ++row) {
    const int64_t later = rows - row - 1;
    add_distances(bench, sliced(out, 0, done, later), sliced(differences, 0, 0, later),
                  sliced(self, 0, row, 1), sliced(self, 0, row + 1, later), order);
    done += later;
  }
}

}  // namespace

aclnnStatus aclnnDotGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnDot", dot, {workspaceSize, executor}, In{"self", self}, In{"other", other},
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnDot)

aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                             int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare("aclnnLinalgCross", cross, {workspaceSize, executor}, In{"self", self},
                 In{"other", other}, dim, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnLinalgCross)

aclnnStatus aclnnCdistGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, float p,
                                       int64_t computeMode, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare("aclnnCdist", cdist, {workspaceSize, executor}, In{"x1", x1}, In{"x2", x2}, p,
                 computeMode, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnCdist)

aclnnStatus aclnnPdistGetWorkspaceSize(const aclTensor* self, float p, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare("aclnnPdist", pdist, {workspaceSize, executor}, In{"self", self}, p,
                 Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnPdist)
