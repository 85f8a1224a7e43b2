// Unique, UniqueConsecutive and UniqueDim.
#include "ops/common/indices.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;

namespace {

// torch-npu's way to say that self is taken as flat.
constexpr int64_t kNoDim = 1000;

// Whether each slice along `dim` differs from the one before it. The first does not.
View add_changes(PlanBuilder builder, const View& view, size_t dim) {
  const int64_t length = view.shape()[dim];
  View changes = builder.clone(filled(0, {length}), DType::kBool);
  if (length < 2 || view.count() == 0) return changes;
  const View later = sliced(view, dim, 1, length - 1);
  const View differs =
      builder.add_temporary(Map{Formula::kNe, view.dtype}, DType::kBool, later.shape(), later,
                            sliced(view, dim, 0, length - 1));
  const View target = sliced(changes, 0, 1, length - 1);
  if (view.rank() == 1) {
    builder.add(Copy{}, target, differs);
  } else {
    add_reduce(builder, Kind::kMax, DType::kBool, differs, DimSet().set().reset(dim), target);
  }
  return changes;
}

// Stores the first slice of each run, without gaps, and returns each slice's run.
View add_runs(PlanBuilder builder, const View& view, size_t dim, const DynamicTensor& out) {
  const View starts = add_changes(builder, view, dim);
  View runs = builder.cumsum(starts);
  if (starts.count() > 0) builder.add(Copy{}, selected(starts, 0, 0), filled(1, {}));
  add_packed(builder, {out.size}, out, broadcast_along(starts, view.shape(), dim), view);
  // That step stored the number of elements, but the dynamic size counts slices.
  if (view.rank() > 1)
    builder.add(Compress{out.size}, builder.empty(DType::kBool, starts.shape()), starts, starts);
  return runs;
}

void add_lengths(PlanBuilder builder, const View& runs, const DynamicTensor& out) {
  require_shape(out, runs.shape(), "room for every count");
  const View lengths = occurrences(builder, runs, runs.count());
  add_compress(builder, {out.size}, out, lengths, lengths);
}

// Returns each element's run, in sorted order.
View add_unique(PlanBuilder builder, const Tensor& self, bool inverts, const DynamicTensor& out,
                const Tensor& inverse) {
  require_dtype(self, kSortableTypes);
  require_same_dtype(out, self);
  require_dtype(inverse, {DType::kI64});
  require_shape(out, {self.count()}, "room for every element");
  const View flat = builder.flatten(self);
  const View order = builder.empty(DType::kI64, flat.shape());
  const View sorted = builder.empty(self.dtype, flat.shape());
  builder.add(Sort{false}, order, flat).set(Sort::kValues, sorted);
  View runs = add_runs(builder, sorted, 0, out);
  if (inverts) {
    require_same_shape(inverse, self);
    const View unsorted = builder.add_temporary(Scatter{0, math::Combine::kReplace}, DType::kI64,
                                                flat.shape(), runs, order, runs);
    builder.store(inverse, reshaped(unsorted, self.shape()).value());
  }
  return runs;
}

// The permutation that sorts the slices along `dim` lexicographically.
View add_dictionary_order(PlanBuilder builder, const View& self, size_t dim) {
  const int64_t slices = self.shape()[dim];
  if (self.count() == 0) return builder.arange({slices});
  return builder.add_temporary(
      SortRows{}, DType::kI64, {slices},
      builder.reshape(with_dim_moved(self, dim, 0), {slices, self.count() / slices}));
}

}  // namespace

void plan_unique(PlanBuilder builder, const Tensor& self, bool /*sorted*/, bool inverts,
                 const DynamicTensor& out, const Tensor& inverse) {
  add_unique(builder, self, inverts, out, inverse);
}

// torch-npu hands out the inverse also when only the counts were asked for.
void plan_unique_with_counts(PlanBuilder builder, const Tensor& self, bool /*sorted*/, bool inverts,
                             bool counts, const DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths) {
  const View runs = add_unique(
      builder, self, inverts || (counts && inverse.shape() == self.shape()), out, inverse);
  if (counts) add_lengths(builder, runs, lengths);
}

void plan_unique_consecutive(PlanBuilder builder, const Tensor& self, bool inverts, bool counts,
                             int64_t dim, DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths) {
  require_same_dtype(out, self);
  const size_t along = dim == kNoDim ? 0 : wrap_dim(dim, self);
  const View source = dim == kNoDim ? builder.flatten(self) : View(self);
  require_shape(out, source.shape(), "room for every element");
  out.dim = along;
  const View runs = add_runs(builder, source, along, out);
  if (inverts) {
    require_shape(inverse, dim == kNoDim ? self.shape() : runs.shape(),
                  "a place for each element or slice");
    builder.store(inverse, reshaped(runs, inverse.shape()).value());
  }
  if (counts) add_lengths(builder, runs, lengths);
}

// torch-npu hands out the inverse whether or not it was asked for.
void plan_unique_dim(PlanBuilder builder, const Tensor& self, bool /*sorted*/, bool inverts,
                     int64_t dim, DynamicTensor& out, const Tensor& inverse,
                     const DynamicTensor& lengths) {
  require_same_dtype(out, self);
  const size_t along = wrap_dim(dim, self);
  require_shape(out, self.shape(), "room for every element");
  out.dim = along;
  const View order = add_dictionary_order(builder, self, along);
  const View sorted =
      builder.add_temporary(GatherSlices{along}, self.dtype, self.shape(), self, order);
  const View runs = add_runs(builder, sorted, along, out);
  if (inverts || inverse.count() > 0) {
    require_shape(inverse, runs.shape(), "a place for each slice");
    builder.add(Scatter{0, math::Combine::kReplace}, inverse, runs, order, runs);
  }
  add_lengths(builder, runs, lengths);
}

}  // namespace foothill::ops
