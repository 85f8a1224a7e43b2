// Sort, top-k, medians and searchsorted.
#include <bit>
#include <cmath>

#include "ops/reduction/lines.h"
#include "ops/reduction/planners.h"

namespace foothill::ops {

using namespace reduction;
using namespace steps;

namespace {

void require_k(int64_t k, int64_t lowest, const Lines& lines) {
  if (k < lowest || k > lines.length()) {
    refuse("k is {}; it must be from {} to the size along dim, {}", k, lowest, lines.length());
  }
}

// The sort puts NaNs last, so the number of NaNs gives the median's position.
View add_median_positions(Plan& plan, const View& lines, NaNs rule) {
  const size_t last = lines.rank() - 1;
  const int64_t length = lines.shape().back();
  const View order = result_of(plan, Sort{false}, DType::kI64, lines.shape(), lines);
  if (!kFloats.contains(lines.dtype)) return selected(order, last, (length - 1) / 2);
  const View nans =
      reduced_to(plan, DType::kI64, Kind::kSum,
                 mapped(plan, {Formula::kNe, lines.dtype}, lines, lines), DimSet().set(last));
  const View place = plan.temporary(DType::kI64, nans.shape());
  if (rule == NaNs::kLeftOut) {
    const Scalar middle = Scalar::of(static_cast<double>(length - 1) / 2);
    plan.add(Map{Formula::kSubScaled, DType::kF64, {Scalar::of(0.5)}}, place,
             View::of_constant(middle, nans.shape()), nans);
  } else {
    plan.add(Map{Formula::kSub, DType::kI64}, place, filled(length, nans.shape()), nans);
    plan.add(Map{Formula::kWhere, DType::kI64}, place, nans, place,
             filled((length - 1) / 2, nans.shape()));
  }
  const View index = unsqueezed(place, last);
  return selected(result_of(plan, GatherSlices{last}, DType::kI64, index.shape(), order, index),
                  last, 0);
}

void add_sort(Plan& plan, const Tensor& self, int64_t dim, bool descending, const Tensor& positions,
              const Tensor* values) {
  require_dtype(self, kSortableTypes);
  const size_t along = wrap_dim_of_any_rank(dim, self);
  require_positions(positions, self, along);
  require_same_shape(positions, self);
  Step& step = plan.add(Sort{descending}, positions, self);
  if (values != nullptr) {
    require_like(*values, self);
    step.side_outputs.push_back(*values);
  }
  move_dim_last(step, along);
}

}  // namespace

void plan_min_or_max_with_indices(Plan& plan, Reduce::Kind kind, const Tensor& self, int64_t dim,
                                  bool /*keep*/, const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(plan, reduced_to(plan, DType::kI64, kind, lines.source, lines.reduced()),
                    values, positions);
}

void plan_topk(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool largest,
               bool /*sorted*/, const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 0, lines);
  Dims shape = self.shape();
  if (self.rank() > 0) shape[lines.along] = k;
  require_shape(values, shape, "self's shape with k along dim");
  require_same_shape(positions, values);
  plan.add(Sort{largest}, lines.moved(positions), lines.source)
      .side_outputs.push_back(lines.moved(values));
}

void plan_kthvalue(Plan& plan, const Tensor& self, int64_t k, int64_t dim, bool /*keep*/,
                   const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_k(k, 1, lines);
  Dims shape = lines.source.shape();
  shape[lines.last()] = k;
  const View order = result_of(plan, Sort{false}, DType::kI64, shape, lines.source);
  lines.add_results(plan, selected(order, lines.last(), k - 1), values, positions);
}

void plan_median_along(Plan& plan, NaNs nans_rule, const Tensor& self, int64_t dim, bool /*keep*/,
                       const Tensor& values, const Tensor& positions) {
  const Lines lines(self, dim, values, positions);
  require_elements(self, DimSet().set(lines.along));
  lines.add_results(plan, add_median_positions(plan, lines.source, nans_rule), values, positions);
}

void plan_median(Plan& plan, NaNs nans_rule, const Tensor& self, const Tensor& out) {
  require_same_dtype(out, self);
  const View target = kept_output(out, self, DimSet().set());
  if (self.count() == 0 && kFloats.contains(self.dtype)) {
    return add_copy(plan, target, constant(NAN));
  }
  require_elements(self, DimSet().set());
  const View line = flattened(plan, self);
  plan.add(Gather{}, target, line, add_median_positions(plan, line, nans_rule));
}

// A binary search, with a round of steps for each bit of the result.
void plan_search_sorted(Plan& plan, const Tensor& sequence, const Tensor& self, bool is_narrow,
                        bool from_right, const MaybeTensor& sorter, const Tensor& out) {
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
    sorted =
        result_of(plan, GatherSlices{last}, sequence.dtype, sequence.shape(), sequence, *sorter);
  }
  const Dims& shape = self.shape();
  const int64_t length = sequence.shape().back();
  const DType dtype = promoted_dtype(sequence, self);
  const View wanted = as_dtype(plan, self, dtype);
  const View before = copied(plan, filled(-1, shape), DType::kI64);
  const View probe = plan.temporary(DType::kI64, shape);
  const View found = plan.temporary(sequence.dtype, shape);
  const View is_beyond = plan.temporary(DType::kI32, shape);
  for (auto step = static_cast<int64_t>(std::bit_floor<uint64_t>(length)); step > 0; step /= 2) {
    plan.add(Map{Formula::kAdd, DType::kI64}, probe, before, filled(step, shape));
    plan.add(Map{Formula::kClampMax, DType::kI64, {Scalar::of(length - 1)}}, probe, probe);
    plan.add(GatherSlices{last}, found, sorted, probe);
    plan.add(Map{from_right ? Formula::kGt : Formula::kGe, dtype}, is_beyond, found, wanted);
    plan.add(Map{Formula::kWhere, DType::kI64}, before, is_beyond, before, probe);
  }
  plan.add(Map{Formula::kAdd, DType::kI64}, out, before, filled(1, shape));
}

void plan_argsort(Plan& plan, const Tensor& self, int64_t dim, bool descending, const Tensor& out) {
  add_sort(plan, self, dim, descending, out, nullptr);
}

void plan_sort(Plan& plan, const Tensor& self, bool /*stable*/, int64_t dim, bool descending,
               const Tensor& values, const Tensor& indices) {
  add_sort(plan, self, dim, descending, indices, &values);
}

}  // namespace foothill::ops
