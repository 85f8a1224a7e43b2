#include "ops/experts/links.h"

#include "ops/common/indices.h"
#include "ops/experts/rules.h"

namespace foothill::ops::experts {

using enum Formula;

namespace {

Sorted first_sorted(PlanBuilder builder, const View& keys, bool descending, int64_t count) {
  Dims shape = keys.shape();
  shape.back() = count;
  Sorted result{builder.empty(DType::kI64, shape), builder.empty(keys.dtype, shape)};
  builder.add(Sort{descending}, result.positions, keys).set(Sort::kValues, result.values);
  return result;
}

View without_negatives(PlanBuilder builder, const View& index) {
  return builder.in(DType::kI64).map(kClampMin, {index}, {0});
}

View are_kept(PlanBuilder builder, const Links& links) {
  builder = builder.in(DType::kI64);
  return builder.map(kGe, {builder.map(kMinimum, {links.from, links.to}), constant(0)});
}

}  // namespace

View quotients(PlanBuilder builder, int64_t count, int64_t divisor) {
  return builder.in(DType::kI64).map(kTruncDiv, {builder.arange({count}), constant(divisor)});
}

View gathered(PlanBuilder builder, const View& source, const View& index) {
  return builder.add_temporary(GatherSlices{0}, source.dtype,
                               with_sizes_at(source.shape(), 0, index.shape()), source, index);
}

Sorted sorted(PlanBuilder builder, const View& keys) {
  return first_sorted(builder, keys, false, keys.shape().back());
}

Sorted top_k(PlanBuilder builder, const View& keys, int64_t k) {
  return first_sorted(builder, keys, true, k);
}

View scattered(PlanBuilder builder, const View& permutation, const View& values) {
  return builder.add_temporary(Scatter{0, math::Combine::kReplace}, DType::kI64, values.shape(),
                               filled(0, values.shape()), permutation, values);
}

View inverse(PlanBuilder builder, const View& permutation) {
  return scattered(builder, permutation, builder.arange(permutation.shape()));
}

View group_sizes(PlanBuilder builder, const View& ends) {
  View sizes = builder.clone(ends, DType::kI64);
  if (const int64_t later = ends.count() - 1; later > 0) {
    builder.in(DType::kI64)
        .store(sliced(sizes, 0, 1, later), kSub,
               {sliced(ends, 0, 1, later), sliced(ends, 0, 0, later)});
  }
  return sizes;
}

View dropped_from(PlanBuilder builder, const View& index, int64_t rows) {
  builder = builder.in(DType::kI64);
  return builder.map(kWhere, {builder.map(kLt, {index, constant(rows)}), index, constant(-1)});
}

void add_upper_check(PlanBuilder builder, const View& index, int64_t limit) {
  // Without rows, 0 is as bad as any other.
  const View checked = limit > 0 ? without_negatives(builder, index)
                                 : builder.in(DType::kI64).map(kGe, {index, constant(0)});
  add_index_check(builder, checked, std::max<int64_t>(limit, 1));
}

void add_spread(PlanBuilder builder, const View& out, const View& tokens, const View& row_of_pair) {
  if (out.count() == 0) return;
  const View rows = dropped_from(builder, row_of_pair, out.shape()[0]);
  builder.add(ScatterSlices{.single_indices = true, .skips_negative = true}, out,
              filled(0, out.shape(), out.dtype), unsqueezed(rows, 2),
              unsqueezed(tokens, 1, rows.shape()[1]));
}

void add_linked_sums(PlanBuilder builder, const View& out, const View& source, const Links& links) {
  if (out.count() == 0) return;
  if (source.count() == 0 || links.from.count() == 0) return add_zeros(builder, out);
  // Dropped links go to a segment after the last, so that their rows are never read.
  const Sorted segments = sorted(
      builder, builder.in(DType::kI64)
                   .map(kWhere, {are_kept(builder, links), links.to, constant(out.shape()[0])}));
  const View rows = gathered(builder, without_negatives(builder, links.from), segments.positions);
  std::optional<View> factors;
  if (links.factors) factors = gathered(builder, *links.factors, segments.positions);
  builder.add(ReduceSegments{ReduceSegments::Kind::kSum, -1}, out, source, rows, segments.values,
              factors);
}

View linked_dots(PlanBuilder builder, const View& a, const View& b, const Links& links) {
  builder = builder.in(DType::kF32);
  if (a.count() == 0 || b.count() == 0) return builder.full(links.from.shape(), 0);
  View dots = builder.empty(links.from.shape());
  builder.for_each_range({{dots, 0}}, {{a, {}}, {b, {}}, {links.from, 0}, {links.to, 0}},
                         [](PlanBuilder range, auto out, auto in) {
                           const View terms = range.map(
                               kMul, {gathered(range, in[0], without_negatives(range, in[2])),
                                      gathered(range, in[1], without_negatives(range, in[3]))});
                           range.store(out[0], kWhere,
                                       {are_kept(range, {in[2], in[3]}),
                                        selected(range.sum(terms), 1, 0), range.constant(0)});
                         });
  return dots;
}

}  // namespace foothill::ops::experts
