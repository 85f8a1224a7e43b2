// EmbeddingBag, EmbeddingRenorm, and the gradient of Embedding.
#include <cmath>

#include "ops/common/steps.h"
#include "ops/indexing/planners.h"

namespace foothill::ops {

using namespace steps;

namespace {

enum Mode : uint8_t { kSum, kMean, kMax };

// Rows of the table, and the bag of each. One more bag takes the rows that belong to none.
struct Bags {
  int64_t count;
  View rows;
  View bag;

  Dims shape_with_spare() const { return {count + 1, rows.shape()[1]}; }
  View without_spare(const View& view) const { return sliced(view, 0, 0, count); }
};

// The number of bags, after the first, that begin at or before each position.
View add_bag_numbers(Plan& plan, const View& offsets, int64_t length) {
  add_index_check(plan, offsets, length + 1);
  const View later = sliced(offsets, 0, 1, std::max<int64_t>(offsets.count() - 1, 0));
  return running_sums(plan, sliced(occurrences(plan, later, length + 1), 0, 0, length));
}

// Mode max: each column is scattered in ascending order, so that each bag keeps its maximum.
void add_bag_maxima(Plan& plan, const Bags& bags, const View& indices, const View& out,
                    const View& winners) {
  const Dims& shape = bags.rows.shape();
  const View order = plan.temporary(DType::kI64, shape);
  const View sorted = plan.temporary(out.dtype, shape);
  plan.add(Sort{.descending = true}, transposed(order, 0, 1), transposed(bags.rows, 0, 1))
      .side_outputs.push_back(transposed(sorted, 0, 1));
  const auto in_order = [&](const View& vector) {
    return result_of(plan, GatherSlices{0}, vector.dtype, shape, vector, order);
  };
  const auto reversed = [&](const View& view) {
    return sliced(view, 0, shape[0] - 1, shape[0], -1);
  };
  const View bag = reversed(in_order(bags.bag));
  const auto store_last = [&](const View& target, const View& values) {
    const Dims all = bags.shape_with_spare();
    const View last = result_of(plan, Scatter{0, math::Combine::kReplace}, values.dtype, all,
                                filled(0, all, values.dtype), bag, reversed(values));
    add_copy(plan, target, bags.without_spare(last));
  };
  store_last(out, sorted);
  store_last(winners, in_order(indices));
}

// For an output that the caller may leave empty.
void store_if_wanted(Plan& plan, const Tensor& out, const View& values, const char* origin) {
  if (out.shape() == Dims{0}) return;
  require_shape(out, values.shape(), origin);
  add_copy(plan, out, values);
}

}  // namespace

void plan_embedding_dense_backward(Plan& plan, const Tensor& grad, const Tensor& indices,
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
  add_index_check(plan, indices, weights);
  const View index = flattened(plan, indices);
  View rows = in_shape(plan, grad, {index.count(), width});
  if (scales_by_frequency) {
    const View frequency = result_of(plan, GatherSlices{0}, DType::kI64, index.shape(),
                                     occurrences(plan, index, weights), index);
    rows = mapped(plan, {Formula::kDiv, computed(grad.dtype)}, rows, unsqueezed(frequency, 1));
  }
  add_slice_sums(plan, out, filled(0, out.shape(), out.dtype), 0, index, rows);
  if (padding >= 0 && padding < weights) {
    add_copy(plan, selected(out, 0, padding), filled(0, {width}, out.dtype));
  }
}

void plan_embedding_bag(Plan& plan, const Tensor& weight, const Tensor& indices,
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
  const Dims shape{indices.count(), weight.shape()[1]};
  checked_count(shape, "indices");

  Bags bags{count, result_of(plan, GatherSlices{0}, weight.dtype, shape, weight, indices),
            add_bag_numbers(plan, offsets, indices.count())};
  store_if_wanted(plan, bag_out, bags.bag, "indices's");
  if (padding >= 0) {
    const View is_padding = mapped(plan, {Formula::kEq, DType::kI64}, indices, filled(padding, {}));
    bags.bag =
        mapped(plan, {Formula::kWhere, DType::kI64}, is_padding, filled(count, {}), bags.bag);
  }
  const View sizes = occurrences(plan, bags.bag, count + 1);
  store_if_wanted(plan, size_out, bags.without_spare(sizes), "a number for each bag");
  if (mode == kMax) {
    require_same_shape(winners_out, out);
    return add_bag_maxima(plan, bags, indices, out, winners_out);
  }
  store_if_wanted(plan, winners_out, bags.without_spare(sizes), "a number for each bag");

  const DType dtype = computed(weight.dtype);
  const View terms = factors
                         ? mapped(plan, {Formula::kMul, dtype}, bags.rows, unsqueezed(*factors, 1))
                         : as_dtype(plan, bags.rows, dtype);
  const View sums = plan.temporary(dtype, bags.shape_with_spare());
  add_slice_sums(plan, sums, filled(0, sums.shape(), dtype), 0, bags.bag, terms);
  if (mode == kSum) return add_copy(plan, out, bags.without_spare(sums));
  const View divisors = mapped(plan, {Formula::kClampMin, DType::kI64, {Scalar::of(int64_t{1})}},
                               bags.without_spare(sizes));
  plan.add(Map{Formula::kDiv, dtype}, out, bags.without_spare(sums), spread(divisors, out.shape()));
}

// Duplicate indices all store the same scaled row, so no row is scaled twice.
void plan_embedding_renorm(Plan& plan, const Tensor& self, const Tensor& indices, double limit,
                           double order) {
  require_rank(self, 2);
  if (std::isnan(order)) refuse("normType is {}; it must be a number or an infinity", order);
  const View index = flattened(plan, wrapped_index(plan, indices, self.shape()[0]));
  const Dims shape{index.count(), self.shape()[1]};
  checked_count(shape, "indices");
  const View rows = result_of(plan, GatherSlices{0}, self.dtype, shape, self, index);
  const View norms = result_of(plan, Reduce{Reduce::Kind::kNorm, self.dtype, 1, order}, DType::kF64,
                               index.shape(), rows);
  const auto each = [&](double value) { return constant(value, index.shape()); };
  constexpr double kPyTorchsMargin = 1e-7;
  const View scaled =
      mapped(plan, {Formula::kDiv, DType::kF64}, each(limit),
             mapped(plan, {Formula::kAdd, DType::kF64}, norms, each(kPyTorchsMargin)));
  const View factors =
      mapped(plan, {Formula::kWhere, DType::kF64},
             mapped(plan, {Formula::kGt, DType::kF64}, norms, each(limit)), scaled, each(1));
  plan.add(Map{Formula::kMul, computed(self.dtype)}, rows, rows, spread(factors, shape));
  plan.add(ScatterSlices{.single_indices = true}, self, self, unsqueezed(index, 1), rows);
}

}  // namespace foothill::ops
