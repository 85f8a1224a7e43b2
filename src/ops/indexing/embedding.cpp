// EmbeddingBag, EmbeddingRenorm, and the gradient of Embedding.
#include <cmath>

#include "ops/common/indices.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

namespace {

// In the order of ReduceSegments::Kind.
enum Mode : uint8_t { kSum, kMean, kMax };

// The number of bags, after the first, that begin at or before each position.
View add_bag_numbers(PlanBuilder builder, const View& offsets, int64_t length) {
  add_index_check(builder, offsets, length + 1);
  const View later = sliced(offsets, 0, 1, std::max<int64_t>(offsets.count() - 1, 0));
  return builder.cumsum(sliced(occurrences(builder, later, length + 1), 0, 0, length));
}

// For an output that the caller may leave empty.
void store_if_wanted(PlanBuilder builder, const Tensor& out, const View& values,
                     const char* origin) {
  if (out.shape() == Dims{0}) return;
  require_shape(out, values.shape(), origin);
  builder.store(out, values);
}

}  // namespace

void plan_embedding_dense_backward(PlanBuilder builder, const Tensor& grad, const Tensor& indices,
                                   int64_t weights, int64_t padding, bool scales_by_frequency,
                                   const Tensor& out) {
  require_same_dtype(out, grad);
  require_rank(grad, 1, kUsualMaxRank);
  const int64_t width = grad.shape().back();
  if (grad.count() != size_product(indices.count(), width, "indices")) {
    refuse("grad has shape {}; it must have a row for each of indices, whose shape is {}",
           to_string(grad.shape()), to_string(indices.shape()));
  }
  require_shape(out, {weights, width}, "numWeights rows like grad's");
  add_index_check(builder, indices, weights);
  const View index = builder.flatten(indices);
  View rows = builder.reshape(grad, {index.count(), width});
  if (scales_by_frequency) {
    const View frequency = builder.add_temporary(GatherSlices{0}, DType::kI64, index.shape(),
                                                 occurrences(builder, index, weights), index);
    rows = builder.map({Formula::kDiv, computed(grad.dtype)}, rows, unsqueezed(frequency, 1));
  }
  add_slice_sums(builder, out, filled(0, out.shape(), out.dtype), 0, index, rows);
  if (padding >= 0 && padding < weights) {
    builder.store(selected(out, 0, padding), filled(0, {width}, out.dtype));
  }
}

void plan_embedding_bag(PlanBuilder builder, const Tensor& weight, const Tensor& indices,
                        const Tensor& offsets, bool /*scales_by_frequency*/, int64_t mode,
                        bool /*sparse*/, const MaybeTensor& factors, bool has_last_offset,
                        int64_t padding, const Tensor& out, const Tensor& bag_out,
                        const Tensor& size_out, const Tensor& winners_out) {
  require_same_dtype(out, weight);
  require_rank(weight, 2);
  require_rank(indices, 1);
  require_rank(offsets, 1);
  if (mode < kSum || mode > kMax)
    refuse("mode is {}; it must be 0 (sum), 1 (mean) or 2 (max)", mode);
  if (factors) {
    require_same_dtype(*factors, weight);
    require_same_shape(*factors, indices);
    if (mode != kSum) refuse("mode is {}; with {} it must be 0 (sum)", mode, factors->name);
  }
  const int64_t count = offsets.count() - static_cast<int64_t>(has_last_offset);
  if (count < 0) refuse("offsets is empty; with includeLastOffset it must have an element");
  require_shape(out, {count, weight.shape()[1]}, "a row for each bag");
  checked_count({indices.count(), weight.shape()[1]}, "indices");
  const View bags = add_bag_numbers(builder, offsets, indices.count());
  const View sizes = builder.empty(DType::kI64, {count});
  const ReduceSegments reduction{static_cast<ReduceSegments::Kind>(mode), padding};
  Step& step = builder.add(reduction, out, weight, indices, bags, factors);
  step.set(ReduceSegments::kSizes, sizes);
  if (mode == kMax) {
    require_same_shape(winners_out, out);
    const View winners = builder.empty(DType::kI64, out.shape());
    step.set(ReduceSegments::kWinners, winners);
    builder.store(winners_out, winners);
  } else {
    store_if_wanted(builder, winners_out, sizes, "a number for each bag");
  }
  store_if_wanted(builder, bag_out, bags, "indices's");
  store_if_wanted(builder, size_out, sizes, "a number for each bag");
}

void plan_embedding_renorm(PlanBuilder builder, const Tensor& self, const Tensor& indices,
                           double limit, double order) {
  require_rank(self, 2);
  if (std::isnan(order)) refuse("normType is {}; it must be a number or an infinity", order);
  const View index = builder.flatten(wrapped_index(builder, indices, self.shape()[0]));
  const Dims shape{index.count(), self.shape()[1]};
  checked_count(shape, "indices");
  add_index_check(builder, index, self.shape()[0]);
  if (self.count() == 0) return;
  const View norms = builder.empty(DType::kF64, index.shape());
  builder.for_each_range(
      {{norms, 0}}, {{self, {}}, {index, 0}}, [order](PlanBuilder range, auto out, auto in) {
        const View rows = range.add_temporary(GatherSlices{0}, in[0].dtype,
                                              {in[1].count(), in[0].shape()[1]}, in[0], in[1]);
        range.add(Reduce{Reduce::Kind::kNorm, rows.dtype, 1, order}, out[0], rows);
      });
  const auto each = [&](double value) { return constant(value, index.shape()); };
  constexpr double kPyTorchsMargin = 1e-7;
  const View scaled =
      builder.map({Formula::kDiv, DType::kF64}, each(limit),
                  builder.map({Formula::kAdd, DType::kF64}, norms, each(kPyTorchsMargin)));
  // Of duplicate indices only the last scales the row. The table's other entries are never read.
  const View positions = builder.arange(index.shape());
  const View last_uses = builder.empty(DType::kI64, {self.shape()[0]});
  builder.add(Scatter{0, math::Combine::kReplace}, last_uses, last_uses, index, positions);
  const View is_last =
      builder.map({Formula::kEq, DType::kI64}, positions,
                  builder.add_temporary(Gather{}, DType::kI64, index.shape(), last_uses, index));
  const View shrinks = builder.map({Formula::kLogicalAnd, DType::kF64}, is_last,
                                   builder.map({Formula::kGt, DType::kF64}, norms, each(limit)));
  const View factors = builder.cast(
      builder.map({Formula::kWhere, DType::kF64}, shrinks, scaled, each(1)), computed(self.dtype));
  builder.add(Scatter{0, math::Combine::kMultiply}, self, self, broadcast_along(index, shape),
              broadcast_along(factors, shape));
}

}  // namespace foothill::ops
