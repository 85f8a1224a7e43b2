#include <algorithm>
#include <array>

#include "ops/attention/heads.h"
#include "ops/attention/planners.h"

namespace foothill::ops {
namespace {

struct HeadLayouts {
  HeadLayout inputs;
  HeadLayout output;
};

HeadLayouts parse_layouts(std::string_view name) {
  if (name == "BNSD_BSND") return {HeadLayout::kBNSD, HeadLayout::kBSND};
  const std::optional<HeadLayout> layout = find_layout(name);
  if (layout && layout != HeadLayout::kSBH) return {*layout, *layout};
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, BSND, BNSD or BNSD_BSND)", name);
}

const Tensor& only_member(const Tensors& list, const char* name) {
  if (list.size() != 1) {
    refuse("{} lists {} tensors; it must list one, for the whole batch", name, list.size());
  }
  return list[0];
}

}  // namespace

void plan_inference_attention(PlanBuilder builder, const Tensor& query, const Tensors& key_list,
                              const Tensors& value_list, const MaybeTensor& bias, int64_t heads,
                              double scale, std::string_view layout, int64_t key_heads,
                              int64_t inner_precise, const Tensor& out) {
  require_inner_precise(inner_precise);
  const Tensor& key = only_member(key_list, "key");
  const Tensor& value = only_member(value_list, "value");
  require_same_dtype(key, query);
  require_same_dtype(value, query);
  const HeadLayouts layouts = parse_layouts(layout);
  require_head_count(heads, "numHeads");
  if (key_heads == 0) key_heads = heads;
  if (key_heads < 0 || heads % key_heads != 0) {
    refuse("numKeyValueHeads is {}; it must divide numHeads, {}, or be 0 for as many", key_heads,
           heads);
  }

  const View queries = input_heads(query, layouts.inputs, heads, "numHeads");
  const View keys = input_heads(key, layouts.inputs, key_heads, "numKeyValueHeads");
  const View values = input_heads(value, layouts.inputs, key_heads, "numKeyValueHeads");
  const int64_t batch = queries.shape()[0];
  const int64_t length = queries.shape()[2];
  const int64_t key_count = keys.shape()[2];
  const int64_t value_size = values.shape()[3];
  require_shape(key, shape_in(layouts.inputs, batch, key_heads, key_count, queries.shape()[3]),
                "query's batch and head size");
  require_shape(value, shape_in(layouts.inputs, batch, key_heads, key_count, value_size),
                "key's batch and length");
  require_shape(out, shape_in(layouts.output, batch, heads, length, value_size),
                "query's sizes with value's head size");
  const Dims scores{batch, heads, length, key_count};
  if (bias && exceeds_span(scores)) {
    refuse("pseShiftOptional would broadcast to shape {}; that must hold at most 2^56 elements",
           to_string(scores));
  }
  Step& step =
      builder.add(Attention{{scale}}, as_bnsd(out, layouts.output, heads), queries, keys, values);
  if (bias) step.set(Attention::kBias, broadcast_input(*bias, scores, "the scores' shape"));
}

}  // namespace foothill::ops
