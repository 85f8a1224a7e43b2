// Repeats each element or slice: all equally often, or each as often as a tensor says.
#include "ops/common/indices.h"
#include "ops/common/pieces.h"
#include "ops/movement/planners.h"

namespace foothill::ops {

namespace {

void require_output_size(int64_t output_size, int64_t size, int64_t repeats) {
  if (repeats < 0) refuse("repeats is {}; it must be at least 0", repeats);
  if (output_size != size_product(size, repeats, "repeats")) {
    refuse("outputSize is {}; for {} repeats of {} it must be {}", output_size, repeats, size,
           size * repeats);
  }
}

// The source slice of each of the `total` output slices: the first whose cumulative count exceeds
// the output's position.
View add_origins(PlanBuilder builder, const View& repeats, const View& counts, int64_t total) {
  add_index_check(builder, repeats, total + 1);
  const View ends = occurrences(builder, builder.cumsum(counts), total + 1);
  return builder.cumsum(sliced(ends, 0, 0, total));
}

void add_repeats(PlanBuilder builder, const View& source, size_t dim, const Tensor& repeats,
                 int64_t total, const Tensor& out) {
  require_dtype(repeats, kIndexTypes);
  require_rank(repeats, 0, 1);
  require_shape(out, with_sizes_at(source.shape(), dim, {total}), "outputSize slices");
  const View counts = broadcast_input(repeats, {source.shape()[dim]}, "one for each slice");
  if (out.count() == 0) return;
  builder.add(GatherSlices{dim}, out, source, add_origins(builder, repeats, counts, total));
}

}  // namespace

void plan_repeat_interleave_int_with_dim(PlanBuilder builder, const Tensor& self, int64_t repeats,
                                         int64_t dim, int64_t output_size, const Tensor& out) {
  require_movable(self, out);
  Tensor source = at_least_1d(self);
  const size_t along = wrap_dim(dim, source);
  Dims shape = source.shape();
  require_output_size(output_size, shape[along], repeats);
  shape[along] = output_size;
  require_shape(out, shape, "self's shape with outputSize along dim");
  if (out.count() == 0) return;
  View target = out;
  repeat_each(target, source, along, repeats);
  builder.add(Copy{}, target, source);
}

void plan_repeat_interleave_int(PlanBuilder builder, const Tensor& self, int64_t repeats,
                                int64_t output_size, const Tensor& out) {
  require_movable(self, out);
  require_output_size(output_size, self.count(), repeats);
  require_shape(out, {output_size}, "[outputSize]");
  if (out.count() == 0) return;
  const View source = unsqueezed(self, self.rank(), repeats);
  builder.add(Copy{}, reshaped(out, source.shape()).value(), source);
}

void plan_repeat_interleave_with_dim(PlanBuilder builder, const Tensor& self, const Tensor& repeats,
                                     int64_t dim, int64_t total, const Tensor& out) {
  require_movable(self, out);
  add_repeats(builder, at_least_1d(self), wrap_dim(dim, at_least_1d(self)), repeats, total, out);
}

void plan_repeat_interleave(PlanBuilder builder, const Tensor& self, const Tensor& repeats,
                            int64_t total, const Tensor& out) {
  require_movable(self, out);
  add_repeats(builder, builder.flatten(self), 0, repeats, total, out);
}

void plan_repeat_interleave_tensor(PlanBuilder builder, const Tensor& repeats, int64_t total,
                                   const Tensor& out) {
  require_same_dtype(out, repeats);
  require_rank(repeats, 1);
  require_shape(out, {total}, "[outputSize]");
  if (out.count() == 0) return;
  const View origins = add_origins(builder, repeats, repeats, total);
  add_index_check(builder, origins, repeats.count());
  builder.add(Copy{}, out, origins);
}

void plan_repeat_interleave_grad(PlanBuilder builder, const Tensor& gradient, const Tensor& repeats,
                                 int64_t dim, const Tensor& out) {
  require_same_dtype(out, gradient);
  require_rank(gradient, 1, kUsualMaxRank);
  require_rank(repeats, 1);
  const size_t along = wrap_dim(dim, gradient);
  require_shape(out, with_sizes_at(gradient.shape(), along, repeats.shape()),
                "a slice for each of the repeats");
  if (out.count() == 0) return;
  const View origins = add_origins(builder, repeats, repeats, gradient.shape()[along]);
  add_index_check(builder, origins, repeats.count());
  add_slice_sums(builder, out, filled(0, out.shape(), out.dtype), along, origins, gradient);
}

}  // namespace foothill::ops
