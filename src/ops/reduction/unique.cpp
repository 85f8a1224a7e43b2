// Unique, UniqueConsecutive and UniqueDim.
#include "ops/common/steps.h"
#include "ops/reduction/planners.h"
#include "ops/reduction/reduced.h"

namespace foothill::ops {

using namespace reduction;
using namespace steps;

namespace {

// torch-npu's way to say that self is taken as flat.
constexpr int64_t kNoDim = 1000;

// Whether each slice along `dim` differs from the one before it. The first does not.
View add_changes(Plan& plan, const View& view, size_t dim) {
  const int64_t length = view.shape()[dim];
  View changes = copied(plan, filled(0, {length}), DType::kBool);
  if (length < 2 || view.count() == 0) return changes;
  const View later = sliced(view, dim, 1, length - 1);
  const View differs = result_of(plan, Map{Formula::kNe, view.dtype}, DType::kBool, later.shape(),
                                 later, sliced(view, dim, 0, length - 1));
  const View target = sliced(changes, 0, 1, length - 1);
  if (view.rank() == 1) {
    plan.add(Copy{}, target, differs);
  } else {
    add_reduce(plan, Kind::kMax, DType::kBool, differs, DimSet().set().reset(dim), target);
  }
  return changes;
}

// Stores the first slice of each run, without gaps, and returns each slice's run.
View add_runs(Plan& plan, const View& view, size_t dim, const DynamicTensor& out) {
  const View starts = add_changes(plan, view, dim);
  View runs = running_sums(plan, starts);
  if (starts.count() > 0) plan.add(Copy{}, selected(starts, 0, 0), filled(1, {}));
  add_packed(plan, {out.size}, out, spread(starts, view.shape(), dim), view);
  // That step stored the number of elements, but the dynamic size counts slices.
  if (view.rank() > 1)
    plan.add(Compress{out.size}, plan.temporary(DType::kBool, starts.shape()), starts, starts);
  return runs;
}

void add_lengths(Plan& plan, const View& runs, const DynamicTensor& out) {
  require_shape(out, runs.shape(), "room for every count");
  const View lengths = occurrences(plan, runs, runs.count());
  add_compress(plan, {out.size}, out, lengths, lengths);
}

// Returns each element's run, in sorted order.
View add_unique(Plan& plan, const Tensor& self, bool inverts, const DynamicTensor& out,
                const Tensor& inverse) {
  require_dtype(self, kSortableTypes);
  require_same_dtype(out, self);
  require_dtype(inverse, {DType::kI64});
  require_shape(out, {self.count()}, "room for every element");
  const View flat = flattened(plan, self);
  const View order = plan.temporary(DType::kI64, flat.shape());
  const View sorted = plan.temporary(self.dtype, flat.shape());
  plan.add(Sort{false}, order, flat).side_outputs.push_back(sorted);
  View runs = add_runs(plan, sorted, 0, out);
  if (inverts) {
    require_same_shape(inverse, self);
    const View unsorted = result_of(plan, Scatter{0, math::Combine::kReplace}, DType::kI64,
                                    flat.shape(), runs, order, runs);
    add_copy(plan, inverse, reshaped(unsorted, self.shape()).value());
  }
  return runs;
}

// How many distinct values of its row are below each element of a matrix.
View add_ranks(Plan& plan, const View& rows) {
  const View order = plan.temporary(DType::kI64, rows.shape());
  const View sorted = plan.temporary(rows.dtype, rows.shape());
  plan.add(Sort{false}, order, rows).side_outputs.push_back(sorted);
  const View rises = copied(plan, filled(0, rows.shape()), DType::kBool);
  const int64_t gaps = rows.shape()[1] - 1;
  plan.add(Map{Formula::kNe, rows.dtype}, sliced(rises, 1, 1, gaps), sliced(sorted, 1, 1, gaps),
           sliced(sorted, 1, 0, gaps));
  const View ranks = running_sums(plan, rises);
  return result_of(plan, Scatter{1, math::Combine::kReplace}, DType::kI64, rows.shape(), ranks,
                   order, ranks);
}

// The permutation that sorts the slices along `dim` lexicographically. With each slice as a word,
// a round merges the ranks of adjacent letters into one letter, which halves the words' length.
View add_dictionary_order(Plan& plan, const View& self, size_t dim) {
  const int64_t words = self.shape()[dim];
  if (self.count() == 0) return numbered(plan, {words});
  View letters =
      in_shape(plan, with_dim_moved(self, dim, self.rank() - 1), {self.count() / words, words});
  while (letters.shape()[0] > 1) {
    const View ranks = add_ranks(plan, letters);
    const int64_t pairs = ranks.shape()[0] / 2;
    letters = sliced(ranks, 0, 0, ranks.shape()[0] - pairs, 2);
    const View joined = sliced(letters, 0, 0, pairs);
    plan.add(Map{Formula::kAddScaled, DType::kI64, {Scalar::of(words)}}, joined,
             sliced(ranks, 0, 1, pairs, 2), joined);
  }
  return result_of(plan, Sort{false}, DType::kI64, {words}, selected(letters, 0, 0));
}

}  // namespace

void plan_unique(Plan& plan, const Tensor& self, bool /*sorted*/, bool inverts,
                 const DynamicTensor& out, const Tensor& inverse) {
  add_unique(plan, self, inverts, out, inverse);
}

// torch-npu hands out the inverse also when only the counts were asked for.
void plan_unique_with_counts(Plan& plan, const Tensor& self, bool /*sorted*/, bool inverts,
                             bool counts, const DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths) {
  const View runs =
      add_unique(plan, self, inverts || (counts && inverse.shape() == self.shape()), out, inverse);
  if (counts) add_lengths(plan, runs, lengths);
}

void plan_unique_consecutive(Plan& plan, const Tensor& self, bool inverts, bool counts, int64_t dim,
                             DynamicTensor& out, const Tensor& inverse,
                             const DynamicTensor& lengths) {
  require_same_dtype(out, self);
  const size_t along = dim == kNoDim ? 0 : wrap_dim(dim, self);
  const View source = dim == kNoDim ? flattened(plan, self) : View(self);
  require_shape(out, source.shape(), "room for every element");
  out.dim = along;
  const View runs = add_runs(plan, source, along, out);
  if (inverts) {
    require_shape(inverse, dim == kNoDim ? self.shape() : runs.shape(),
                  "a place for each element or slice");
    add_copy(plan, inverse, reshaped(runs, inverse.shape()).value());
  }
  if (counts) add_lengths(plan, runs, lengths);
}

// torch-npu hands out the inverse whether or not it was asked for.
void plan_unique_dim(Plan& plan, const Tensor& self, bool /*sorted*/, bool inverts, int64_t dim,
                     DynamicTensor& out, const Tensor& inverse, const DynamicTensor& lengths) {
  require_same_dtype(out, self);
  const size_t along = wrap_dim(dim, self);
  if (self.shape()[along] > INT32_MAX) {
    refuse("self has {} slices along dim; it may have {}", self.shape()[along], INT32_MAX);
  }
  require_shape(out, self.shape(), "room for every element");
  out.dim = along;
  const View order = add_dictionary_order(plan, self, along);
  const View sorted = result_of(plan, GatherSlices{along}, self.dtype, self.shape(), self, order);
  const View runs = add_runs(plan, sorted, along, out);
  if (inverts || inverse.count() > 0) {
    require_shape(inverse, runs.shape(), "a place for each slice");
    plan.add(Scatter{0, math::Combine::kReplace}, inverse, runs, order, runs);
  }
  add_lengths(plan, runs, lengths);
}

}  // namespace foothill::ops
