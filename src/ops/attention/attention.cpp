#include <algorithm>
#include <array>

#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "ops/attention/heads.h"
#include "ops/common/operator.h"

using namespace foothill;
using namespace foothill::ops;

namespace {

void rotate(Plan& plan, const Tensor& x, const Tensor& cos, const Tensor& sin, int64_t mode,
            const Tensor& out) {
  for (const Tensor* tensor : {&x, &cos, &sin, &out}) require_dtype(*tensor, kFloatsUpTo32);
  require_same_dtype(sin, cos);
  if (mode != 0 && mode != 1) refuse("mode is {}; it must be 0 (halves) or 1 (neighbours)", mode);
  require_rank(x, 1, kUsualMaxRank);
  if (x.shape().back() % 2 != 0) {
    refuse("x has shape {}; its last size must be even", to_string(x.shape()));
  }
  require_same_shape(out, x);
  plan.add(Rotate{mode == 1}, out, x, broadcast_input(cos, x.shape(), "x's shape"),
           broadcast_input(sin, x.shape(), "x's shape"));
}

struct Orders {
  std::string_view name;
  Order inputs;
  Order output;
};

constexpr std::array kOrders{
    Orders{"BSND", Order::kBSND, Order::kBSND}, Orders{"BNSD", Order::kBNSD, Order::kBNSD},
    Orders{"BSH", Order::kBSH, Order::kBSH}, Orders{"BNSD_BSND", Order::kBNSD, Order::kBSND}};

const Orders& orders_named(std::string_view layout) {
  for (const Orders& orders : kOrders) {
    if (orders.name == layout) return orders;
  }
  refuse(R"(inputLayout is "{:.32}"; it must be BSH, BSND, BNSD or BNSD_BSND)", layout);
}

const Tensor& only_member(const std::vector<Tensor>& list, const char* name) {
  if (list.size() != 1) {
    refuse("{} lists {} tensors; it must list one, for the whole batch", name, list.size());
  }
  return list[0];
}

void attend(Plan& plan, const Tensor& query, const std::vector<Tensor>& key_list,
            const std::vector<Tensor>& value_list, const MaybeTensor& bias, int64_t heads,
            double scale, std::string_view layout, int64_t key_heads, const Tensor& out) {
  const Tensor& key = only_member(key_list, "key");
  const Tensor& value = only_member(value_list, "value");
  require_dtype(query, kFloatsUpTo32);
  require_same_dtype(key, query);
  require_same_dtype(value, query);
  require_dtype(out, kFloatsUpTo32);
  if (bias) require_dtype(*bias, kFloatsUpTo32);
  const Orders& orders = orders_named(layout);
  require_head_count(heads, "numHeads");
  if (key_heads == 0) key_heads = heads;
  if (key_heads < 0 || heads % key_heads != 0) {
    refuse("numKeyValueHeads is {}; it must divide numHeads, {}, or be 0 for as many", key_heads,
           heads);
  }

  const View queries = input_heads(query, orders.inputs, heads, "numHeads");
  const View keys = input_heads(key, orders.inputs, key_heads, "numKeyValueHeads");
  const View values = input_heads(value, orders.inputs, key_heads, "numKeyValueHeads");
  const int64_t batch = queries.shape()[0];
  const int64_t length = queries.shape()[2];
  const int64_t key_count = keys.shape()[2];
  const int64_t value_size = values.shape()[3];
  require_shape(key, shape_in(orders.inputs, batch, key_heads, key_count, queries.shape()[3]),
                "query's batch and head size");
  require_shape(value, shape_in(orders.inputs, batch, key_heads, key_count, value_size),
                "key's batch and length");
  require_shape(out, shape_in(orders.output, batch, heads, length, value_size),
                "query's sizes with value's head size");
  const Dims scores{batch, heads, length, key_count};
  if (bias && exceeds_span(scores)) {
    refuse("pseShiftOptional would broadcast to shape {}; that must hold at most 2^56 elements",
           to_string(scores));
  }
  Step& step =
      plan.add(Attention{scale}, as_bnsd(out, orders.output, heads), queries, keys, values);
  if (bias) step.inputs.push_back(broadcast_input(*bias, scores, "the scores' shape"));
}

void require_zero(std::initializer_list<Named<int64_t>> arguments) {
  for (const auto& [name, value] : arguments) {
    if (value != 0) refuse("{} is {}; Foothill lacks that mode, so it must be 0", name, value);
  }
}

}  // namespace

aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                         const aclTensor* sin, int64_t mode,
                                                         aclTensor* out, uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return prepare("aclnnRotaryPositionEmbedding", rotate, {workspaceSize, executor}, In{"x", x},
                 In{"cos", cos}, In{"sin", sin}, mode, Out{"out", out});
}
FOOTHILL_PHASE_TWO(aclnnRotaryPositionEmbedding)

// preTokens and nextTokens describe attenMask, and softmaxLse is written only with its flag.
aclnnStatus aclnnFusedInferAttentionScoreV2GetWorkspaceSize(
    const aclTensor* query, const aclTensorList* key, const aclTensorList* value,
    const aclTensor* pseShiftOptional, const aclTensor* attenMaskOptional,
    const aclIntArray* actualSeqLengthsOptional, const aclIntArray* actualSeqLengthsKvOptional,
    const aclTensor* deqScale1Optional, const aclTensor* quantScale1Optional,
    const aclTensor* deqScale2Optional, const aclTensor* quantScale2Optional,
    const aclTensor* quantOffset2Optional, const aclTensor* antiquantScaleOptional,
    const aclTensor* antiquantOffsetOptional, const aclTensor* blockTableOptional,
    const aclTensor* queryPaddingSizeOptional, const aclTensor* kvPaddingSizeOptional,
    const aclTensor* keyAntiquantScaleOptional, const aclTensor* keyAntiquantOffsetOptional,
    const aclTensor* valueAntiquantScaleOptional, const aclTensor* valueAntiquantOffsetOptional,
    const aclTensor* keySharedPrefixOptional, const aclTensor* valueSharedPrefixOptional,
    const aclIntArray* actualSharedPrefixLenOptional, int64_t numHeads, double scaleValue,
    int64_t /*preTokens*/, int64_t /*nextTokens*/, char* inputLayout, int64_t numKeyValueHeads,
    int64_t sparseMode, int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode,
    bool softmaxLseFlag, int64_t keyAntiquantMode, int64_t valueAntiquantMode,
    aclTensor* attentionOut, aclTensor* /*softmaxLseOutOptional*/, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  const auto planner = [&](Plan& plan, const auto&... arguments) {
    require_absent({{"attenMaskOptional", attenMaskOptional},
                    {"actualSeqLengthsOptional", actualSeqLengthsOptional},
                    {"actualSeqLengthsKvOptional", actualSeqLengthsKvOptional},
                    {"deqScale1Optional", deqScale1Optional},
                    {"quantScale1Optional", quantScale1Optional},
                    {"deqScale2Optional", deqScale2Optional},
                    {"quantScale2Optional", quantScale2Optional},
                    {"quantOffset2Optional", quantOffset2Optional},
                    {"antiquantScaleOptional", antiquantScaleOptional},
                    {"antiquantOffsetOptional", antiquantOffsetOptional},
                    {"blockTableOptional", blockTableOptional},
                    {"queryPaddingSizeOptional", queryPaddingSizeOptional},
                    {"kvPaddingSizeOptional", kvPaddingSizeOptional},
                    {"keyAntiquantScaleOptional", keyAntiquantScaleOptional},
                    {"keyAntiquantOffsetOptional", keyAntiquantOffsetOptional},
                    {"valueAntiquantScaleOptional", valueAntiquantScaleOptional},
                    {"valueAntiquantOffsetOptional", valueAntiquantOffsetOptional},
                    {"keySharedPrefixOptional", keySharedPrefixOptional},
                    {"valueSharedPrefixOptional", valueSharedPrefixOptional},
                    {"actualSharedPrefixLenOptional", actualSharedPrefixLenOptional}});
    require_zero({{"sparseMode", sparseMode},
                  {"blockSize", blockSize},
                  {"antiquantMode", antiquantMode},
                  {"softmaxLseFlag", softmaxLseFlag ? 1 : 0},
                  {"keyAntiquantMode", keyAntiquantMode},
                  {"valueAntiquantMode", valueAntiquantMode}});
    require_inner_precise(innerPrecise);
    attend(plan, arguments...);
  };
  return prepare("aclnnFusedInferAttentionScoreV2", planner, {workspaceSize, executor},
                 In{"query", query}, TensorsIn{"key", key}, TensorsIn{"value", value},
                 Optional{In{"pseShiftOptional", pseShiftOptional}}, numHeads, scaleValue,
                 TextIn{"inputLayout", inputLayout}, numKeyValueHeads,
                 Out{"attentionOut", attentionOut});
}
FOOTHILL_PHASE_TWO(aclnnFusedInferAttentionScoreV2)
