// Sort, top-k, medians and searchsorted.
#include <bit>
#include <cmath>

#include "ops/reduction/lines.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

using namespace reduction;

namespace {

void require_k(int64_t k, int64_t lowest, const Lines& lines) {
  if (k < lowest || k > lines.length()) {
    refuse("k is {}; it must be from {} to the size along dim, {}", k, lowest, lines.length());
  }
}

View add_selection(PlanBuilder builder, const Select& select, const View& lines) {
  return builder.add_temporary(select, DType::kI64,
                               lines.layout.dimensions(0, lines.rank() - 1).shape, lines);
}

View add_median_positions(PlanBuilder builder, const View& lines, NaNs rule) {
  using enum Select::Kind;
  return add_selection(builder, {rule == NaNs::kLeftOut ? kMedianOfNumbers : kMedian}, lines);
}

void add_sort(PlanBuilder builder, const Tensor& self, int64_t dim, bool descending,
              const Tensor& positions, const Tensor* values) {
  require_dtype(self, kSortableTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(positions, self, along);
  require_same_shape(positions, self);
  Step& step = builder.add(Sort{descending}, positions, self);
  if (values != nullptr) {
    require_like(*values, self);
    step.set(Sort::kValues, *values);
  }
  move_dim_last(step, along);
}

}  // namespace

void plan_min_or_max_with_indices(PlanBuilder builder, Reduce::Kind kind, const Tensor& self,
                                  int64_t dim, bool /*keep*/, const Tensor& values,
                                  const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(builder, reduced_to(builder, DType::kI64, kind, lines.source, lines.reduced()),
                    values, positions);
}

void plan_topk(PlanBuilder builder, const Tensor& self, int64_t k, int64_t dim, bool largest,
               bool /*sorted*/, const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 0, lines);
  Dims shape = self.shape();
  if (self.rank() > 0) shape[lines.along] = k;
  require_shape(values, shape, "self's shape with k along dim");
  require_same_shape(positions, values);
  builder.add(Sort{largest}, lines.moved(positions), lines.source)
      .set(Sort::kValues, lines.moved(values));
}

void plan_kthvalue(PlanBuilder builder, const Tensor& self, int64_t k, int64_t dim, bool /*keep*/,
                   const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 1, lines);
  lines.add_results(builder, add_selection(builder, {Select::Kind::kAtPlace, k - 1}, lines.source),
                    values, positions);
}

void plan_median_along(PlanBuilder builder, NaNs nans_rule, const Tensor& self, int64_t dim,
                       bool /*keep*/, const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(builder, add_median_positions(builder, lines.source, nans_rule), values,
                    positions);
}

void plan_median(PlanBuilder builder, NaNs nans_rule, const Tensor& self, const Tensor& out) {
  require_same_dtype(out, self);
  const View target = kept_output(out, self, DimSet().set());
  if (self.count() == 0 && kFloats.contains(self.dtype)) {
    return builder.store(target, constant(NAN));
  }
  require_elements(self, DimSet().set());
  const View line = builder.flatten(self);
  builder.add(Gather{}, target, line, add_median_positions(builder, line, nans_rule));
}

void plan_search_sorted(PlanBuilder builder, const Tensor& sequence, const Tensor& self,
                        bool is_narrow, bool from_right, const MaybeTensor& sorter,
                        const Tensor& out) {
  require_dtype(out, {is_narrow ? DType::kI32 : DType::kI64});
  require_rank(sequence, 1, kUsualMaxRank);
  require_same_shape(out, self);
  const size_t last = sequence.rank() - 1;
  require_positions(out, sequence, last);
  if (last > 0 &&
      (self.rank() != sequence.rank() ||
       !std::equal(self.shape().begin(), self.shape().end() - 1, sequence.shape().begin()))) {
    refuse("self has shape {}; but for the last size it must have sortedSequence's, {}",
           to_string(self.shape()), to_string(sequence.shape()));
  }
  View sorted = sequence;
  if (sorter) {
    require_same_shape(*sorter, sequence);
    sorted = builder.add_temporary(GatherSlices{last}, sequence.dtype, sequence.shape(), sequence,
                                   *sorter);
  }
  builder.add(Search{promoted_dtype(sequence, self), from_right}, out, sorted, self);
}

void plan_argsort(PlanBuilder builder, const Tensor& self, int64_t dim, bool descending,
                  const Tensor& out) {
  add_sort(builder, self, dim, descending, out, nullptr);
}

void plan_sort(PlanBuilder builder, const Tensor& self, bool /*stable*/, int64_t dim,
               bool descending, const Tensor& values, const Tensor& indices) {
  add_sort(builder, self, dim, descending, indices, &values);
}

void plan_bucketize(PlanBuilder builder, const Tensor& self, const Tensor& boundaries,
                    bool is_narrow, bool from_right, const Tensor& out) {
  require_rank(boundaries, 1);
  plan_search_sorted(builder, boundaries, self, is_narrow, from_right, std::nullopt, out);
}

}  // namespace foothill::ops
