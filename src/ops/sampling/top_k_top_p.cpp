// Top-k and top-p (nucleus) filtering, and sampling from what they keep.
#include <algorithm>

#include "base/arithmetic.h"
#include "math/formula_list.h"
#include "math/lanes.h"
#include "ops/common/row_ranges.h"
#include "ops/sampling/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

constexpr double kMinusInfinity = -math::kInfinity<double>;

void require_logits(const Tensor& logits) {
  require_rank(logits, 2);
  if (logits.shape()[1] > UINT32_MAX) {
    refuse("logits has shape {}; a row must have fewer than 2^32 tokens",
           to_string(logits.shape()));
  }
}

void require_one_for_each_row(const Tensor& tensor, const Tensor& logits) {
  require_shape(tensor, {logits.shape()[0]}, "one element for each row of logits");
}

void check_wanted(const MaybeTensor& out, const Tensor& logits, bool is_wanted, const char* flag) {
  if (out) require_same_shape(*out, logits);
  if (is_wanted && !out) refuse("{} is true, but an output that it asks for is null", flag);
}

// A range of rows, sorted from the likeliest token down. k, p and min_p are columns.
class SortedRows {
 public:
  SortedRows(PlanBuilder builder, const View& logits)
      : floats_(builder),
        integers_(builder.in(DType::kI64)),
        shape_(logits.shape()),
        order_(integers_.empty(shape_)),
        weights_(builder.empty(shape_)),
        ranks_(broadcast(builder.arange({shape_[1]}), shape_)) {
    builder.add(Sort{true}, order_, builder.cast(logits)).set(Sort::kValues, weights_);
  }

  void filter(const View& k, int64_t largest_k, const View& p, const View& min_p, bool are_logits) {
    const View one = floats_.constant(1);
    const View zero = floats_.constant(0);
    const View has_k =
        integers_.map(kEq, {k, integers_.map(kClamp, {k}, {1, static_cast<double>(largest_k)})});
    const View has_p = floats_.map(kLt, {p, one});
    const View only_best = floats_.map(kGe, {min_p, one});
    is_ranked_ = floats_.map(kLogicalOr, {floats_.map(kLogicalOr, {has_k, has_p}), only_best});

    const View in_top_k =
        integers_.map(kLt, {ranks_, integers_.map(kWhere, {has_k, k, constant(shape_[1])})});
    if (are_logits) {
      floats_.store(weights_, kWhere, {in_top_k, weights_, floats_.constant(kMinusInfinity)});
      floats_.add(Normalize{Normalize::Kind::kSoftmax}, weights_, weights_);
    }
    const View threshold = floats_.map(kMul, {sliced(weights_, 1, 0, 1), min_p});
    const View in_top_p = floats_.map(kWhere, {has_p, is_in_nucleus(p), one});
    const View in_min_p = floats_.map(
        kWhere, {floats_.map(kGt, {min_p, zero}), floats_.map(kGe, {weights_, threshold}), one});
    is_kept_ = floats_.map(kLogicalAnd, {in_top_k, floats_.map(kLogicalAnd, {in_top_p, in_min_p})});
    floats_.store(is_kept_, kMaskedFill, {is_kept_, only_best}, {0});
    floats_.store(sliced(is_kept_, 1, 0, 1), one);
    if (are_logits)
      floats_.store(weights_, kMaskedFill, {weights_, floats_.map(kLe, {p, zero})}, {1});
  }

  // For each token, in the vocabulary's order, whether it is kept.
  View kept_tokens() const { return scattered(is_kept_, order_); }

  struct Candidates {
    View tokens;
    View probabilities;
    View is_listed;
  };

  // The kept tokens come first, and zeros after them. They are in the vocabulary's order in a row
  // that no filter had to sort.
  Candidates candidates(const View& kept_tokens) const {
    const View counts = integers_.add_temporary(GatherSlices{1}, DType::kI64, shape_,
                                                integers_.cumsum(kept_tokens), order_);
    const View unranked = integers_.map(kSub, {counts, integers_.constant(1)});
    // A row that drops a token has room to spare in its last place.
    const View places = integers_.map(
        kWhere,
        {is_kept_, integers_.map(kWhere, {is_ranked_, ranks_, unranked}), constant(shape_[1] - 1)});
    return {scattered(integers_.map(kWhere, {is_kept_, order_, integers_.constant(0)}), places),
            scattered(floats_.map(kWhere, {is_kept_, weights_, floats_.constant(0)}), places),
            scattered(is_kept_, places)};
  }

 private:
  // Whether the likelier tokens add up to less than p.
  View is_in_nucleus(const View& p) const {
    const PlanBuilder wide = floats_.in(DType::kF64);
    const View sums =
        wide.add_temporary(Scan{Scan::Kind::kSum, DType::kF64}, DType::kF64, shape_, weights_);
    return wide.map(kLt, {wide.map(kSub, {sums, weights_}), p});
  }

  View scattered(const View& values, const View& places) const {
    return floats_.add_temporary(Scatter{1, math::Combine::kReplace}, values.dtype, shape_,
                                 filled(0, shape_, values.dtype), places, values);
  }

  PlanBuilder floats_;
  PlanBuilder integers_;
  Dims shape_;
  View order_;
  View weights_;  // The logits, and after filter() the probabilities.
  View ranks_;
  View is_kept_;
  View is_ranked_;
};

// With exponential draws for q, the largest probability / q is a sample of the distribution.
void add_choice(PlanBuilder builder, const View& out, const SortedRows::Candidates& candidates,
                const View& q, double epsilon) {
  const View scores = builder.empty(q.shape());
  builder.fuse([&](Fusion& fusion) {
    const auto divisor = fusion.map(
        kAdd, {fusion.map(kAbs, {fusion.load(q)}), fusion.load(builder.constant(epsilon))});
    const auto score = fusion.map(kDiv, {fusion.load(candidates.probabilities), divisor});
    fusion.store(scores, fusion.map(kWhere, {fusion.load(candidates.is_listed), score,
                                             fusion.load(builder.constant(kMinusInfinity))}));
  });
  const View best = builder.add_temporary(Reduce{Reduce::Kind::kPositionOfMax, DType::kF32, 1},
                                          DType::kI64, out.shape(), scores);
  builder.add(GatherSlices{1}, unsqueezed(out, 1), candidates.tokens, unsqueezed(best, 1));
}

}  // namespace

void plan_apply_top_k_top_p(PlanBuilder builder, const Tensor& logits, const MaybeTensor& p,
                            const MaybeTensor& k, const Tensor& out) {
  require_logits(logits);
  require_like(out, logits);
  if (p) require_same_dtype(*p, logits);
  if (p) require_one_for_each_row(*p, logits);
  if (k) require_one_for_each_row(*k, logits);
  builder.add(TopKTopP{}, out, logits).set(TopKTopP::kK, k).set(TopKTopP::kP, p);
}

void plan_top_k_top_p_sample(PlanBuilder builder, const Tensor& logits, const Tensor& k,
                             const Tensor& p, const MaybeTensor& q, const MaybeTensor& min_p,
                             double epsilon, int64_t largest_k, bool are_logits,
                             const SampleOutputs& out) {
  require_logits(logits);
  const int64_t rows = logits.shape()[0];
  const int64_t length = logits.shape()[1];
  if (length == 0) {
    refuse("logits has shape {}; a row must have a token to choose", to_string(logits.shape()));
  }
  if (!(epsilon >= 0)) refuse("eps is {}; it must be at least 0", epsilon);
  if (largest_k < 1) refuse("ksMax is {}; it must be at least 1", largest_k);
  if (q) require_same_shape(*q, logits);
  require_same_dtype(p, logits);
  if (min_p) require_same_dtype(*min_p, logits);
  const auto column = [&](const Tensor& tensor) {
    return reshaped_output(tensor, {rows, 1}, "one element for each row of logits");
  };
  check_wanted(out.kept_logits, logits, out.wants_logits, "isNeedLogits");
  check_wanted(out.tokens, logits, out.wants_candidates, "isNeedSampleResult");
  check_wanted(out.probabilities, logits, out.wants_candidates, "isNeedSampleResult");

  std::vector<View> outputs{selected(column(out.choice), 1, 0)};
  if (out.wants_candidates) outputs.insert(outputs.end(), {*out.tokens, *out.probabilities});
  if (out.wants_logits) outputs.push_back(*out.kept_logits);
  const std::vector<View> inputs{logits, column(k), column(p),
                                 min_p ? column(*min_p) : constant(0.0F, {rows, 1}),
                                 q ? View(*q) : constant(1.0F, logits.shape())};
  if (rows == 0) return;
  // An NPU holds the top k in whole blocks of 8.
  const int64_t k_limit = std::min(round_up(std::min(largest_k, kLargestTopK), int64_t{8}), length);
  for_each_row_range(builder, 1, outputs, inputs, {},
                     [k_limit, are_logits, epsilon = q ? epsilon : 0, lists = out.wants_candidates,
                      masks = out.wants_logits](PlanBuilder range, auto outs, auto in) {
                       SortedRows sorted(range, in[0]);
                       sorted.filter(in[1], k_limit, in[2], in[3], are_logits);
                       const View kept = sorted.kept_tokens();
                       const SortedRows::Candidates candidates = sorted.candidates(kept);
                       add_choice(range, outs[0], candidates, in[4], epsilon);
                       if (lists) range.store(outs[1], candidates.tokens);
                       if (lists) range.store(outs[2], candidates.probabilities);
                       const View dropped = range.constant(are_logits ? kMinusInfinity : 0);
                       if (masks) range.store(outs.back(), kWhere, {kept, in[0], dropped});
                     });
}

}  // namespace foothill::ops
