// The last projection and the cross entropy of a model whose vocabulary is split among devices.
// The logits exist for one range of tokens or words at a time.
#include "base/arithmetic.h"
#include "math/formula_list.h"
#include "ops/common/indices.h"
#include "ops/common/modes.h"
#include "ops/common/row_ranges.h"
#include "ops/loss/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

constexpr int64_t kByteBits = 8;
constexpr const char* kPerToken = "one element for each token";

void check_projection(const Tensor& input, const Tensor& weight) {
  require_rank(input, 2);
  require_rank(weight, 2);
  require_same_dtype(weight, input);
  require_shape(weight, {weight.shape()[0], input.shape()[1]}, "rows as long as input's");
  checked_count({input.shape()[0], weight.shape()[0], input.shape()[1]}, "weight");
  if (weight.count() == 0 && input.shape()[0] > 0) {
    refuse("weight has shape {}; it must have elements, since input has tokens",
           to_string(weight.shape()));
  }
}

void require_no_smoothing(double smoothing) {
  if (smoothing != 0) {
    refuse_mode("labelSmoothing", smoothing, "0");
  }
}

View column_of(const Tensor& vector, int64_t tokens) {
  require_shape(vector, {tokens}, kPerToken);
  return unsqueezed(vector, 1);
}

// They are rounded to the input's dtype, so that statistics agree with the logits that are stored.
View add_logits(PlanBuilder builder, const View& input, const View& weight) {
  return builder.add_temporary(Matmul{DType::kF32}, input.dtype,
                               {input.shape()[0], weight.shape()[0]}, input,
                               matrices_transposed(weight));
}

Fusion::Value softmax_of(Fusion& fusion, const View& logits, const View& row_max,
                         const View& row_sum) {
  const auto shifted = fusion.map(kSub, {fusion.load(logits), fusion.load(row_max)});
  return fusion.map(kDiv, {fusion.map(kExp, {shifted}), fusion.load(row_sum)});
}

// The first flag of each 8 is the lowest bit, and the last byte is filled up with ones.
void pack_bits(PlanBuilder integers, const View& bytes, const View& flags) {
  const View padded = integers.full({bytes.count() * kByteBits}, 1);
  integers.store(sliced(padded, 0, 0, flags.count()), flags);
  const View bits = integers.map(
      kLeftShift, {split(padded, 0, bytes.count(), kByteBits), integers.arange({kByteBits})});
  integers.store(unsqueezed(bytes, 1), integers.sum(bits));
}

View unpack_bits(PlanBuilder integers, const View& bytes, int64_t count) {
  const View used = unsqueezed(sliced(bytes, 0, 0, ceil_div(count, kByteBits)), 1);
  const View shifted =
      integers.flatten(integers.map(kRightShift, {used, integers.arange({kByteBits})}));
  return integers.map(kBitwiseAnd, {sliced(shifted, 0, 0, count), integers.constant(1)});
}

// The operands of the loops that find the gradients. The softmax, or else the rows' maxima and
// sums, come last.
enum LoopInput : uint8_t { kInput, kWeight, kGradient, kTargets, kWords, kSaved };

// (softmax - one-hot target) * gradient, for some tokens and some words.
View add_logit_gradients(PlanBuilder builder, PlanBuilder::Views in) {
  const Dims shape{in[kInput].shape()[0], in[kWeight].shape()[0]};
  const bool has_softmax = in.size() == kSaved + 1;
  const View saved = has_softmax ? in[kSaved] : add_logits(builder, in[kInput], in[kWeight]);
  const View is_target = builder.empty(DType::kBool, shape);
  builder.in(DType::kI64).store(is_target, kEq, {in[kTargets], in[kWords]});
  View result = builder.empty(shape);
  builder.fuse([&](Fusion& fusion) {
    const auto softmax =
        has_softmax ? fusion.load(saved) : softmax_of(fusion, saved, in[kSaved], in[kSaved + 1]);
    const auto error = fusion.map(kSub, {softmax, fusion.load(is_target)});
    fusion.store(result, fusion.map(kMul, {error, fusion.load(in[kGradient])}));
  });
  return result;
}

}  // namespace

void plan_linear_max_sum(PlanBuilder builder, const Tensor& input, const Tensor& weight,
                         const Tensor& target, int64_t first_word, int64_t last_word,
                         const Tensor& row_max, const Tensor& row_sum, const Tensor& predicted,
                         const Tensor& mask, const Tensor& local_target,
                         const MaybeTensor& logits) {
  check_projection(input, weight);
  const int64_t tokens = input.shape()[0];
  const int64_t words = weight.shape()[0];
  if (first_word < 0 || last_word < first_word) {
    refuse("vocabStartIndex is {} and vocabEndIndex is {}; they must be in that order, from 0 on",
           first_word, last_word);
  }
  require_shape(target, {tokens}, kPerToken);
  require_like(local_target, target);
  require_shape(mask, {ceil_div(tokens, kByteBits)}, "one bit for each token");
  std::vector<View> outputs{column_of(row_max, tokens), column_of(row_sum, tokens),
                            column_of(predicted, tokens)};
  if (logits) {
    require_same_dtype(*logits, input);
    require_shape(*logits, {tokens, words}, "a row of words for each token");
    outputs.push_back(*logits);
  }
  if (tokens == 0) return;

  const PlanBuilder integers = builder.in(DType::kI64);
  const View first = constant(first_word);
  const View nearest = integers.map(kClampBetween, {target, first, constant(last_word)});
  const View is_elsewhere = integers.map(kNe, {target, nearest});
  const View local =
      integers.map(kMaskedFill, {integers.map(kSub, {nearest, first}), is_elsewhere}, {0});
  add_index_check(builder, local, words);
  builder.store(local_target, local);
  pack_bits(integers, mask, is_elsewhere);
  for_each_row_range(
      builder, 1, outputs, {input, unsqueezed(local, 1), unsqueezed(is_elsewhere, 1)}, {weight},
      [](PlanBuilder range, auto out, auto in) {
        const View scores = add_logits(range, in[0], in[3]);
        if (out.size() > 3) range.store(out[3], scores);
        const View largest = range.reduce(Reduce::Kind::kMax, scores);
        const View shifted = range.map(kSub, {scores, largest});
        const View own =
            range.add_temporary(GatherSlices{1}, DType::kF32, in[1].shape(), shifted, in[1]);
        range.store(shifted, kExp, {shifted});
        range.store(out[0], largest);
        range.store(out[1], range.sum(shifted));
        range.store(out[2], kMaskedFill, {own, in[2]}, {0});
      });
}

void plan_loss_from_max_sum(PlanBuilder builder, const Tensor& row_max, const Tensor& row_sum,
                            const Tensor& predicted, double smoothing, const MaybeTensor& logits,
                            const Tensor& loss, const MaybeTensor& softmax) {
  require_rank(row_max, 1);
  for (const Tensor* each : {&row_sum, &predicted, &loss}) require_same_shape(*each, row_max);
  require_no_smoothing(smoothing);
  if (logits.has_value() != softmax.has_value()) {
    refuse("one of vocabParallelLogitsOptional and softMaxOutOptional is null; pass both or none");
  }
  builder.store(loss, kSub, {builder.map(kLog, {row_sum}), predicted});
  if (!logits) return;
  require_rank(*logits, 2);
  require_shape(*logits, {row_max.count(), logits->shape()[1]}, "a row for each token");
  require_same_shape(*softmax, *logits);
  builder.fuse([&](Fusion& fusion) {
    fusion.store(*softmax,
                 softmax_of(fusion, *logits, unsqueezed(row_max, 1), unsqueezed(row_sum, 1)));
  });
}

void plan_linear_cross_entropy_backward(PlanBuilder builder, const Tensor& gradient,
                                        const Tensor& input, const Tensor& weight,
                                        const Tensor& mask, const Tensor& local_target,
                                        double smoothing, const MaybeTensor& row_max,
                                        const MaybeTensor& row_sum, const MaybeTensor& softmax,
                                        const Tensor& grad_input, const Tensor& grad_weight) {
  check_projection(input, weight);
  const int64_t tokens = input.shape()[0];
  const int64_t words = weight.shape()[0];
  require_no_smoothing(smoothing);
  require_like(grad_input, input);
  require_like(grad_weight, weight);
  require_shape(local_target, {tokens}, kPerToken);
  if (mask.rank() != 1 || mask.count() < ceil_div(tokens, kByteBits)) {
    refuse("targetMask has shape {}; it must be a vector with a bit for each of the {} tokens",
           to_string(mask.shape()), tokens);
  }
  if (softmax) {
    require_shape(*softmax, {tokens, words}, "a row of words for each token");
  } else if (!row_max || !row_sum) {
    refuse("softmaxOptional is null, so logitsMaxOptional and sumExpLogitsOptional must not be");
  }

  add_index_check(builder, local_target, words);
  const PlanBuilder integers = builder.in(DType::kI64);
  const View targets =
      integers.map(kMaskedFill, {local_target, unpack_bits(integers, mask, tokens)}, {-1});
  const View word_numbers = builder.arange({words});
  for (const bool by_token : {true, false}) {
    const auto of_tokens = by_token ? std::optional<size_t>(0) : std::nullopt;
    const auto of_words = by_token ? std::nullopt : std::optional<size_t>(0);
    std::vector<PlanBuilder::Items> operands{{input, of_tokens},
                                             {weight, of_words},
                                             {column_of(gradient, tokens), of_tokens},
                                             {unsqueezed(targets, 1), of_tokens},
                                             {word_numbers, of_words}};
    if (softmax) {
      operands.push_back({*softmax, by_token ? 0 : 1});
    } else {
      operands.push_back({column_of(*row_max, tokens), of_tokens});
      operands.push_back({column_of(*row_sum, tokens), of_tokens});
    }
    builder.for_each_range({{by_token ? grad_input : grad_weight, 0}}, operands,
                           [by_token](PlanBuilder range, auto out, auto in) {
                             const View slopes = add_logit_gradients(range, in);
                             range.add(Matmul{DType::kF32}, out[0],
                                       by_token ? slopes : matrices_transposed(slopes),
                                       in[by_token ? kWeight : kInput]);
                           });
  }
}

}  // namespace foothill::ops
