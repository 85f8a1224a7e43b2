// Scatter and Gather, which have an index for each element.
#include "ops/common/indices.h"
#include "ops/common/modes.h"
#include "ops/elementwise/rules.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

namespace {

math::Combine combine_of(int64_t reduce) {
  switch (reduce) {
    case 0: return math::Combine::kReplace;
    case 1: return math::Combine::kAdd;
    case 2: return math::Combine::kMultiply;
    default: refuse("reduce is {}; it must be 0 (replace), 1 (add) or 2 (multiply)", reduce);
  }
}

bool is_0_dim(const Tensor& tensor) { return tensor.rank() == 0 && !tensor.is_scalar(); }

Tensor as_vector(Tensor tensor) {
  if (is_0_dim(tensor)) tensor.layout = {{1}, {0}};
  return tensor;
}

// Requires that index is no larger than `other` in any dimension but `free_dim`.
void require_index_within(const Tensor& index, const Tensor& other, size_t free_dim) {
  if (index.rank() != other.rank()) {
    refuse("{} has rank {} and {} has rank {}; they must be equal", index.name, index.rank(),
           other.name, other.rank());
  }
  for (size_t d = 0; d < index.rank(); ++d) {
    if (d == free_dim || index.shape()[d] <= other.shape()[d]) continue;
    refuse("{} has shape {}; in dimension {} it must be no larger than {}, of shape {}", index.name,
           to_string(index.shape()), d, other.name, to_string(other.shape()));
  }
}

View updates_from_value(const Tensor& value, const Tensor& self, const Tensor& index,
                        math::Combine combine) {
  const Scalar element = fill_value(value, self);
  const bool replaces = combine == math::Combine::kReplace;
  return View::of_constant(replaces ? element : value.constant.to(computed(self.dtype)),
                           index.shape());
}

enum class Reduction : uint8_t { kReplace, kSum, kProduct, kMax, kMin, kMean };

// The checked operands of ScatterReduce. `updates` has the index's shape.
struct ReducedScatter {
  // As in PyTorch, the elements that take no part start at the reduction's identity.
  void add_combined(PlanBuilder builder, const View& out, const View& base,
                    math::Combine combine) const {
    View start = base;
    if (!includes_self) {
      const int64_t identity = combine == math::Combine::kMultiply ? 1 : 0;
      start = builder.add_temporary(Scatter{dim, math::Combine::kReplace}, base.dtype, base.shape(),
                                    base, index, filled(identity, index.shape(), base.dtype));
    }
    builder.add(Scatter{dim, combine}, out, start, index, builder.cast(updates, out.dtype));
  }

  // Among duplicates Scatter keeps the last update, so each line is sorted to end in its extreme.
  // Sort puts NaNs last, and floats are negated for a minimum so that NaNs stay there.
  void add_extreme(PlanBuilder builder, const Tensor& out, bool is_max) const {
    add_index_check(builder, index, self.shape()[dim]);
    const bool negates = !is_max && kFloats.contains(self.dtype);
    const View keys =
        negates ? builder.map(Map{Formula::kNeg, computed(self.dtype)}, updates) : updates;
    const View order = builder.empty(DType::kI64, index.shape());
    const size_t last = index.rank() - 1;
    builder.add(Sort{/*descending=*/!is_max && !negates}, with_dim_moved(order, dim, last),
                with_dim_moved(keys, dim, last));
    const auto sorted = [&](const View& lines) {
      return builder.add_temporary(GatherSlices{dim}, lines.dtype, lines.shape(), lines, order);
    };
    const View extremes = includes_self ? builder.empty(self.dtype, self.shape()) : View(out);
    const View places = sorted(index);
    const View values = sorted(updates);
    builder.add(Scatter{dim, math::Combine::kReplace}, extremes, self, places, values);
    if (includes_self)
      (is_max ? kMaximum : kMinimum)(builder, self, with_view(self, extremes), out);
  }

  void add_mean(PlanBuilder builder, const View& out) const {
    const bool is_integer = category(self.dtype) == Category::kInteger;
    builder = builder.in(is_integer ? DType::kI64 : computed(self.dtype));
    const View sums = builder.empty(self.shape());
    add_combined(builder, sums, builder.cast(self), math::Combine::kAdd);
    const View counts = builder.add_temporary(
        Scatter{dim, math::Combine::kAdd}, DType::kI64, self.shape(),
        filled(includes_self ? 1 : 0, self.shape()), index, filled(1, index.shape()));
    builder.in(DType::kI64).store(counts, Formula::kMaximum, {counts, constant(int64_t{1})});
    if (!kComplexTypes.contains(self.dtype)) {
      return builder.store(out, is_integer ? Formula::kFloorDiv : Formula::kDiv, {sums, counts});
    }
    const View parts = complex_parts(sums);
    builder.in(parts.dtype).store(parts, Formula::kDiv, {parts, unsqueezed(counts, counts.rank())});
    builder.store(out, sums);
  }

  Tensor self;
  size_t dim;
  Tensor index;
  View updates;
  bool includes_self;
};

}  // namespace

void plan_scatter(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                  const Tensor& source, int64_t reduce, const Tensor& out) {
  require_dtype(self, kAddableTypes);
  require_dtype(index, kIndexTypes);
  require_like(out, self);
  if (is_0_dim(self) || is_0_dim(index) || is_0_dim(source)) {
    return plan_scatter(builder, as_vector(self), dim, as_vector(index), as_vector(source), reduce,
                        as_vector(out));
  }
  const Scatter step{wrap_dim(dim, self), combine_of(reduce)};
  require_index_within(index, self, step.dim);
  if (source.is_scalar()) {
    builder.add(step, out, self, index, updates_from_value(source, self, index, step.combine));
    return;
  }
  require_same_dtype(source, self);
  require_index_within(index, source, kMaxRank);
  // Only as much of src is used as there are indices.
  builder.add(step, out, self, index, source).inputs.back().layout.shape = index.shape();
}

// As in PyTorch, an empty index may have any shape, here and in gather.
void plan_scatter_add(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& source, const Tensor& out) {
  if (index.count() > 0) return plan_scatter(builder, self, dim, index, source, 1, out);
  require_same_dtype(source, self);
  require_like(out, self);
  wrap_dim(dim, as_vector(self));
  builder.store(out, self);
}

void plan_gather(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                 const Tensor& out) {
  require_movable(self, out);
  require_same_shape(out, index);
  const Tensor source = as_vector(self);
  const size_t along = wrap_dim(dim, source);
  if (index.count() == 0) return;
  require_dtype(index, kIndexTypes);
  require_index_within(as_vector(index), source, along);
  View used = source;
  for (size_t d = 0; d < index.rank(); ++d) {
    if (d != along) used.layout.shape[d] = index.shape()[d];
  }
  builder.add(GatherSlices{along}, out, used, index);
}

void plan_scatter_reduce(PlanBuilder builder, const Tensor& self, int64_t dim, const Tensor& index,
                         const Tensor& source, int64_t reduce, bool includes_self,
                         const Tensor& out) {
  require_between("reduce", reduce, 0, static_cast<int64_t>(Reduction::kMean));
  const auto reduction = static_cast<Reduction>(reduce);
  const bool is_extreme = reduction == Reduction::kMax || reduction == Reduction::kMin;
  if (is_extreme ? kComplexTypes.contains(self.dtype)
                 : reduction == Reduction::kMean && self.dtype == DType::kBool) {
    refuse("reduce is {}, which {} of dtype {} does not have", reduce, self.name, name(self.dtype));
  }
  if (index.count() == 0) return plan_scatter_add(builder, self, dim, index, source, out);
  if (reduction == Reduction::kReplace || (includes_self && reduction <= Reduction::kProduct)) {
    return plan_scatter(builder, self, dim, index, source, reduce, out);
  }
  require_like(out, self);
  require_same_dtype(source, self);
  ReducedScatter scatter{as_vector(self), wrap_dim(dim, as_vector(self)), as_vector(index),
                         as_vector(source), includes_self};
  require_index_within(scatter.index, scatter.self, scatter.dim);
  require_index_within(scatter.index, as_vector(source), kMaxRank);
  scatter.updates.layout.shape = scatter.index.shape();
  if (is_extreme) return scatter.add_extreme(builder, as_vector(out), reduction == Reduction::kMax);
  if (reduction == Reduction::kMean) return scatter.add_mean(builder, as_vector(out));
  scatter.add_combined(builder, as_vector(out), scatter.self, combine_of(reduce));
}

}  // namespace foothill::ops
