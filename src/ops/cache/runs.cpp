// Caches with a member for each sequence, to which a step adds a run of tokens.
#include "ops/cache/planners.h"
#include "ops/cache/stores.h"
#include "ops/common/along.h"
#include "ops/common/quantize.h"
#include "ops/common/token_indices.h"

namespace foothill::ops {
namespace {

// Returns the dimension along which the runs lie.
size_t check_runs(const Tensor& data, const Tensor& indices, const Tensor& updates, int64_t axis) {
  require_rank(data, 2, kUsualMaxRank);
  require_rank(updates, data.rank());
  const size_t dim = wrap_dim_of_any_rank(axis, data, "axis");
  if (dim == 0) refuse("axis is {}; it must not name the first dimension, the batch", axis);
  Dims shape = data.shape();
  for (const size_t d : {size_t{0}, dim}) shape[d] = std::min(shape[d], updates.shape()[d]);
  if (updates.shape() != shape) {
    refuse("updates has shape {}; it must have {}'s, {}, or be smaller in the batch and along axis",
           to_string(updates.shape()), data.name, to_string(data.shape()));
  }
  require_rank(indices, 1, 2);
  require_shape(indices, indices.rank() == 1 ? Dims{shape[0]} : Dims{shape[0], 2},
                "an entry for each member of updates");
  return dim;
}

View per_channel(PlanBuilder builder, const Tensor& tensor, int64_t channels) {
  if (tensor.count() != channels) {
    refuse("{} has shape {}; it must have an element for each of the {} channels of updates",
           tensor.name, to_string(tensor.shape()), channels);
  }
  return builder.flatten(tensor);
}

void check_list(const Tensors& list, const Tensor& updates, size_t dim) {
  if (std::ssize(list) != updates.shape()[0]) {
    refuse("varRef lists {} tensors; it must list one for each of the {} members of updates",
           list.size(), updates.shape()[0]);
  }
  for (const Tensor& member : list) {
    require_same_dtype(member, updates);
    require_rank(member, updates.rank() - 1);
    require_same_shape(member, list[0]);
    Dims shape = selected(updates, 0, 0).shape();
    shape[dim - 1] = std::max(shape[dim - 1], member.shape()[dim - 1]);
    require_shape(member, shape, "that of a member of updates, or be longer along axis");
  }
}

}  // namespace

void plan_scatter_update(PlanBuilder builder, const Tensor& data, const Tensor& indices,
                         const Tensor& updates, int64_t axis) {
  require_same_dtype(updates, data);
  const size_t dim = check_runs(data, indices, updates, axis);
  add_run_store(builder, with_dim_moved(data, dim, 1), indices, with_dim_moved(updates, dim, 1));
}

void plan_quant_scatter(PlanBuilder builder, const Tensor& self, const Tensor& indices,
                        const Tensor& updates, const Tensor& scales, const MaybeTensor& zero_points,
                        int64_t axis, int64_t quant_axis, int64_t reduction,
                        const std::optional<std::string_view>& round_mode) {
  if (reduction != 1) refuse("reduction is {}; it must be 1, which replaces", reduction);
  require_mode("roundModeOptional", round_mode, "rint");
  require_rank(self, 3, kUsualMaxRank);
  const size_t dim = check_runs(self, indices, updates, axis);
  const size_t last = self.rank() - 1;
  if (dim == last) refuse("axis is {}; it must not name the last dimension, the channels", axis);
  if (wrap_dim_of_any_rank(quant_axis, self, "quantAxis") != last) {
    refuse("quantAxis is {}; it must name the last dimension", quant_axis);
  }
  const int64_t channels = self.shape()[last];
  StaticQuant quant{per_channel(builder, scales, channels), std::nullopt, /*divides=*/true};
  if (zero_points) quant.offset = per_channel(builder, *zero_points, channels);
  const View runs = builder.empty(self.dtype, updates.shape());
  quant(builder, runs, updates);
  add_run_store(builder, with_dim_moved(self, dim, 1), indices, with_dim_moved(runs, dim, 1));
}

void plan_scatter_list(PlanBuilder builder, const Tensors& list, const Tensor& indices,
                       const Tensor& updates, const MaybeTensor& mask,
                       const std::optional<std::string_view>& reduce, int64_t axis) {
  require_mode("reduceOptional", reduce, "update");
  require_rank(updates, 2, kUsualMaxRank);
  if (axis >= 0 || axis <= -std::ssize(updates.shape())) {
    refuse("axis is {}; it must count a member's dimensions from the end, so be in [-{}, -1]", axis,
           updates.rank() - 1);
  }
  const size_t dim = updates.rank() + axis;
  check_list(list, updates, dim);
  if (indices.rank() == 2) {
    fail({Misuse::Kind::kMissingMode, "indice"}, ACLNN_ERR_PARAM_INVALID,
         "indice has shape {}; Foothill lacks that mode, so it must have rank 1",
         to_string(indices.shape()));
  }
  const int64_t count = std::ssize(list);
  require_shape(indices, {count}, "a start for each member");
  if (mask) require_shape(*mask, {count}, "a flag for each member");
  if (list.empty()) return;

  builder = builder.in(DType::kI64);
  const auto unless_masked = [&](const View& values, int64_t otherwise) {
    if (!mask) return values;
    return builder.map(Formula::kWhere,
                       {broadcast_along(*mask, values.shape()), values, constant(otherwise)});
  };
  const int64_t length = updates.shape()[dim];
  add_range_check(builder, unless_masked(indices, 0), {list[0].shape()[dim - 1] - length + 1},
                  NegativeIndex::kFaults);
  if (updates.count() == 0) return;
  const View places = unless_masked(
      builder.map(Formula::kAdd, {unsqueezed(indices, 1), builder.arange({length})}), -1);
  const View runs = with_dim_moved(updates, dim, 1);
  for (int64_t i = 0; i < count; ++i) {
    add_row_store(builder, with_dim_moved(list[i], dim - 1, 0),
                  unsqueezed(selected(places, 0, i), 1), selected(runs, 0, i));
  }
}

}  // namespace foothill::ops
