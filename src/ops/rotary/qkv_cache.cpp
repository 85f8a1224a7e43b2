// From one projection of queries, keys and values to rotated queries and filled caches.
#include <algorithm>

#include "ops/cache/stores.h"
#include "ops/rotary/head_steps.h"

namespace foothill::ops {
namespace {

// Consecutive parts of the last dimension of [B, S, features], as heads [B, S, N, D].
struct Projection {
  Dims heads;  // Of the queries, the keys and the values.
  int64_t head_size;

  View part(const View& all, size_t number) const {
    int64_t first = 0;
    for (size_t earlier = 0; earlier < number; ++earlier) first += heads[earlier];
    return split(features(all, first * head_size, heads[number] * head_size), all.rank() - 1,
                 heads[number], head_size);
  }
};

// Whether there are three sizes, none of them negative, that add up to `total`.
bool is_split_of(const Dims& sizes, int64_t total) {
  const auto fits = [&](int64_t size) { return size >= 0 && size <= total; };
  return sizes.size() == 3 && std::ranges::all_of(sizes, fits) &&
         sizes[0] + sizes[1] + sizes[2] == total;
}

Projection projection_of_widths(const Dims& widths, const Tensor& x, int64_t head_size) {
  if (head_size == 0) refuse("cos has 0 features; it must have those of a head");
  if (!is_split_of(widths, x.shape().back()) || widths[0] % head_size != 0 ||
      widths[1] % head_size != 0 || widths[2] != widths[1]) {
    refuse(
        "sizeSplits is {}; it must be 3 multiples of the head size, {}, of which the last two are "
        "equal, and which add up to x's last size, {}",
        to_string(widths), head_size, x.shape().back());
  }
  return {{widths[0] / head_size, widths[1] / head_size, widths[2] / head_size}, head_size};
}

View with_count(PlanBuilder builder, const Tensor& tensor, const Dims& shape, const char* what) {
  if (tensor.count() != element_count(shape)) {
    refuse("{} has shape {}; it must have an element for each {} of x, {}", tensor.name,
           to_string(tensor.shape()), what, element_count(shape));
  }
  return builder.reshape(tensor, shape);
}

void check_dequantization(const Dequantization& given, const Tensor& x, const Tensor& cos) {
  const bool is_quantized = x.dtype == DType::kI32;
  if (!is_quantized) require_same_dtype(x, cos);
  if (is_quantized ? !given.weight_scale : given.weight_scale || given.token_scale || given.bias) {
    refuse(
        "x has dtype {}; one of int32 must have weightScaleOptional, and no other may have that, "
        "activationScaleOptional or biasOptional",
        name(x.dtype));
  }
}

// The steps that dequantise one part of [B, S, features].
HeadSteps dequantizing_steps(PlanBuilder builder, const Dequantization& given, const View& x,
                             const Projection& projection, size_t number) {
  const auto per_feature = [&](const Tensor& tensor) {
    return projection.part(with_count(builder, tensor, {x.shape()[2]}, "feature"), number);
  };
  HeadSteps steps;
  if (given.weight_scale) steps.weight_scale = per_feature(*given.weight_scale);
  if (given.token_scale) {
    steps.token_scale =
        with_count(builder, *given.token_scale, {x.shape()[0], x.shape()[1], 1, 1}, "token");
  }
  if (given.bias) {
    (given.bias->dtype == DType::kI32 ? steps.integer_bias : steps.float_bias) =
        per_feature(*given.bias);
  }
  return steps;
}

// The rows are [B, S, N, D].
void store_in_mode(PlanBuilder builder, bool is_paged, const Tensor& cache, const Tensor& indices,
                   const View& rows) {
  const Dims& shape = rows.shape();
  require_rank(cache, 4);
  Dims wanted{cache.shape()[0], cache.shape()[1], shape[2], shape[3]};
  if (is_paged) {
    const int64_t tokens = shape[0] * shape[1];
    require_shape(cache, wanted, "[blocks, block size, heads, features]");
    require_shape(indices, {tokens}, "a slot for each token");
    return add_paged_store(builder, cache, indices,
                           builder.reshape(rows, shape_of_rows(cache, tokens)));
  }
  for (size_t d = 0; d < 2; ++d) wanted[d] = std::max(wanted[d], shape[d]);
  require_shape(cache, wanted, "room for [batch, tokens, heads, features]");
  require_shape(indices, {shape[0]}, "a start for each sequence");
  add_run_store(builder, cache, indices, rows);
}

bool is_paged_mode(std::string_view mode) {
  if (mode != "contiguous" && mode != "page") {
    refuse(R"(cacheModeOptional is "{:.32}"; it must be "contiguous" or "page")", mode);
  }
  return mode == "page";
}

// From [B * S, D], or [B, D] for all tokens of each sequence, to [B, S or 1, 1, D].
View angles_by_sequence(const Tensor& angles, int64_t batch, int64_t length, int64_t head_size) {
  const bool is_shared = angles.shape() == Dims{batch, head_size};
  if (!is_shared) require_shape(angles, {batch * length, head_size}, "a head for each token");
  return unsqueezed(split(angles, 0, batch, is_shared ? 1 : length), 2);
}

void check_sizes(const Dims& sizes, const Dims& heads, const Tensor& qkv) {
  if (sizes.size() != 4 || *std::ranges::min_element(sizes) < 0) {
    refuse("qkvSize is {}; it must be [batch, length, heads, head size]", to_string(sizes));
  }
  checked_count(sizes, "qkvSize");
  require_shape(qkv, {sizes[0] * sizes[1], sizes[2] * sizes[3]}, "that which qkvSize gives");
  if (!is_split_of(heads, sizes[2])) {
    refuse("headNums is {}; it must be 3 numbers that add up to qkvSize's heads, {}",
           to_string(heads), sizes[2]);
  }
}

}  // namespace

void plan_dequant_qkv_cache(PlanBuilder builder, const CacheArguments& keys,
                            const CacheArguments& values, const Dequantization& dequantization,
                            const Tensor& x, const Tensor& cos, const Tensor& sin,
                            const Tensor& indices, const Dims& widths,
                            const std::optional<std::string_view>& quant_mode,
                            const std::optional<std::string_view>& layout, bool writes_outputs,
                            const std::optional<std::string_view>& cache_mode,
                            const Tensor& query_out) {
  require_mode("quantModeOptional", quant_mode, "static");
  require_mode("layoutOptional", layout, "BSND");
  const bool is_paged = is_paged_mode(cache_mode.value_or("contiguous"));
  require_rank(x, 2, 3);
  require_rank(cos, x.rank(), x.rank() + 1);
  require_like(sin, cos);
  require_pairs(cos, Pairing::kHalves);
  check_dequantization(dequantization, x, cos);
  const Projection projection = projection_of_widths(widths, x, cos.shape().back());

  // An x of rank 2 has one token for each sequence.
  const auto by_sequence = [&](const View& view) {
    return x.rank() == 2 ? unsqueezed(view, 1) : view;
  };
  const auto angles = [&](const Tensor& given) {
    const View head = given.rank() == x.rank() ? unsqueezed(given, x.rank() - 1) : View(given);
    Dims shape = with_features(x.shape(), 1);
    shape.push_back(projection.head_size);
    return by_sequence(broadcast_input(with_view(given, head), shape, "a head for each token"));
  };
  const auto output = [&](const Tensor& out, size_t number) {
    require_same_dtype(out, cos);
    require_shape(out, projection.part(x, number).shape(), "that of its heads in x");
    return by_sequence(out);
  };
  const auto steps_of = [&](size_t number) {
    HeadSteps steps =
        dequantizing_steps(builder, dequantization, by_sequence(x), projection, number);
    if (number == 2) return steps;
    steps.cos = angles(cos);
    steps.sin = angles(sin);
    return steps;
  };
  const auto fill = [&](const CacheArguments& target, size_t number) {
    if (writes_outputs && !target.out) refuse_null(number == 1 ? "kOutOptional" : "vOutOptional");
    std::optional<View> out;
    if (writes_outputs && target.out) out = output(*target.out, number);
    const View heads = projection.part(by_sequence(x), number);
    store_in_mode(builder, is_paged, target.cache, indices,
                  steps_of(number).rows_for_cache(builder, target, cos, out, heads));
  };
  steps_of(0).add(builder, {output(query_out, 0)}, projection.part(by_sequence(x), 0));
  fill(keys, 1);
  fill(values, 2);
}

void plan_norm_qkv_cache(PlanBuilder builder, const CacheArguments& keys,
                         const CacheArguments& values, const Tensor& qkv, const Tensor& query_gamma,
                         const Tensor& key_gamma, const Tensor& cos, const Tensor& sin,
                         const Tensor& index, const Tensor& query_out, const Dims& sizes,
                         const Dims& heads, double epsilon,
                         const std::optional<std::string_view>& cache_mode,
                         const MaybeTensor& query_copy) {
  require_mode("cacheModeOptional", cache_mode, "PA_NZ");
  require_norm_epsilon(epsilon);
  check_sizes(sizes, heads, qkv);
  const int64_t tokens = qkv.shape()[0];
  const Projection projection{heads, sizes[3]};
  require_same_dtype(cos, qkv);
  require_like(sin, cos);
  require_pairs(cos, Pairing::kHalves);
  require_shape(index, {tokens}, "a slot for each token");

  const auto by_sequence = [&](const View& view) { return split(view, 0, sizes[0], sizes[1]); };
  const auto output = [&](const Tensor& out, size_t number) {
    require_same_dtype(out, qkv);
    require_shape(out, {tokens, heads[number] * sizes[3]}, "that of its part of qkv");
    return split(by_sequence(out), 2, heads[number], sizes[3]);
  };
  const auto steps_with = [&](const Tensor& gamma) {
    require_same_dtype(gamma, qkv);
    require_shape(gamma, {sizes[3]}, "the head size");
    HeadSteps steps;
    steps.gamma = gamma;
    steps.epsilon = epsilon;
    steps.cos = angles_by_sequence(cos, sizes[0], sizes[1], sizes[3]);
    steps.sin = angles_by_sequence(sin, sizes[0], sizes[1], sizes[3]);
    return steps;
  };
  const auto fill = [&](HeadSteps steps, const CacheArguments& target, size_t number) {
    require_rank(target.cache, 4);
    const View by_slot = nz_cache_by_slot(target.cache, heads[number] * sizes[3]);
    std::optional<View> out;
    if (target.out) out = output(*target.out, number);
    steps.quant_divides = true;
    const View rows =
        steps.rows_for_cache(builder, target, qkv, out, projection.part(by_sequence(qkv), number));
    add_paged_store(builder, by_slot, index, builder.reshape(rows, shape_of_rows(by_slot, tokens)));
  };
  std::vector<View> queries{output(query_out, 0)};
  if (query_copy) queries.push_back(output(*query_copy, 0));
  steps_with(query_gamma).add(builder, queries, projection.part(by_sequence(qkv), 0));
  fill(steps_with(key_gamma), keys, 1);
  fill({}, values, 2);
}

}  // namespace foothill::ops
