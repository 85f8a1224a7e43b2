// Softmaxes of attention's scores, and the merging of attention over parts of the keys.
#include <limits>

#include "math/formula_list.h"
#include "ops/attention/planners.h"

namespace foothill::ops {
namespace {

using Views = PlanBuilder::Views;

// What a masked score becomes. It is finite, so a row that is all masked has equal weights.
constexpr double kMaskedScore = -10000;

// All views have one shape, whose last dimension is a row.
void for_ranges_of_rows(PlanBuilder builder, const View& out, const std::vector<View>& inputs,
                        PlanBuilder::Body body) {
  const size_t dim = longest_dim(out.shape(), out.rank() - 1);
  std::vector<PlanBuilder::Items> items;
  items.reserve(inputs.size());
  for (const View& input : inputs) items.push_back({input, dim});
  builder.for_each_range({{out, dim}}, items, std::move(body));
}

void store_softmax(PlanBuilder builder, const View& out,
                   FunctionRef<Fusion::Value(Fusion&)> score) {
  const View scores = builder.empty(out.shape());
  builder.fuse([&](Fusion& fusion) { fusion.store(scores, score(fusion)); });
  builder.add(Normalize{Normalize::Kind::kSoftmax}, out, scores);
}

// [W, 1, S, T], however many of the dimensions of size 1 the caller has given it.
Tensor window_mask(const Tensor& mask) {
  require_rank(mask, 3, 5);
  return mask.rank() == 3 ? with_view(mask, unsqueezed(mask, 1)) : mask;
}

void check_parts(const Tensors& lses, const Tensors& parts, const Tensor& out) {
  if (parts.empty()) refuse("localOutputs lists no tensor; it must list at least one");
  if (lses.size() != parts.size()) {
    refuse("lse lists {} tensors; it must list as many as localOutputs, {}", lses.size(),
           parts.size());
  }
  require_rank(parts[0], 2);
  for (const Tensor& part : parts) require_like(part, parts[0]);
  for (const Tensor& lse : lses)
    require_shape(lse, {parts[0].shape()[0]}, "the rows of localOutputs");
  require_like(out, parts[0]);
}

// Each part's weight for each row, and the merged lse.
void add_part_weights(Fusion& fusion, const Tensors& lses, const std::vector<View>& weights,
                      const MaybeTensor& lse_out) {
  std::vector<Fusion::Value> terms;
  terms.reserve(lses.size());
  for (const Tensor& lse : lses) terms.push_back(fusion.load(lse));
  auto largest = fusion.map(Formula::kClampMin, {terms[0]}, {std::numeric_limits<float>::lowest()});
  for (size_t i = 1; i < terms.size(); ++i) {
    largest = fusion.map(Formula::kMaximum, {largest, terms[i]});
  }
  for (auto& term : terms) {
    term = fusion.map(Formula::kExp, {fusion.map(Formula::kSub, {term, largest})});
  }
  auto sum = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) sum = fusion.map(Formula::kAdd, {sum, terms[i]});
  // The sum is at least 1, unless no part has seen a key.
  const auto divisor = fusion.map(Formula::kClampMin, {sum}, {1});
  for (size_t i = 0; i < terms.size(); ++i) {
    fusion.store(weights[i], fusion.map(Formula::kDiv, {terms[i], divisor}));
  }
  if (!lse_out) return;
  fusion.store(*lse_out, fusion.map(Formula::kAdd, {largest, fusion.map(Formula::kLog, {sum})}));
}

}  // namespace

void plan_scaled_masked_softmax(PlanBuilder builder, const Tensor& x, const Tensor& mask,
                                double scale, const Tensor& out) {
  require_rank(x, 2, kUsualMaxRank);
  require_like(out, x);
  for_ranges_of_rows(
      builder, out, {x, broadcast_input(mask, x.shape(), "x's shape")},
      [scale](PlanBuilder range, Views to, Views in) {
        store_softmax(range, to[0], [&](Fusion& fusion) {
          const auto scaled =
              fusion.map(Formula::kMul, {fusion.load(in[0]), fusion.load(range.constant(scale))});
          return fusion.map(Formula::kMaskedFill, {scaled, fusion.load(in[1])}, {kMaskedScore});
        });
      });
}

void plan_scaled_masked_softmax_backward(PlanBuilder builder, const Tensor& gradient,
                                         const Tensor& y, const Tensor& mask, double scale,
                                         const Tensor& out) {
  require_rank(gradient, 2, kUsualMaxRank);
  require_like(y, gradient);
  require_like(out, gradient);
  const auto body = [scale](PlanBuilder range, Views to, Views in) {
    const View mean = range.sum(range.map(Formula::kMul, {in[0], in[1]}));
    range.fuse([&](Fusion& fusion) {
      const auto unmasked =
          fusion.map(Formula::kScaledDeviation,
                     {fusion.load(in[0]), fusion.load(mean), fusion.load(in[1])}, {scale});
      fusion.store(to[0], fusion.map(Formula::kMaskedFill, {unmasked, fusion.load(in[2])}, {0}));
    });
  };
  for_ranges_of_rows(builder, out, {gradient, y, broadcast_input(mask, y.shape(), "y's shape")},
                     body);
}

void plan_softmax_with_position_bias(PlanBuilder builder, const Tensor& x, const MaybeTensor& mask,
                                     const Tensor& bias, double scale, const Tensor& out) {
  require_rank(x, 4, 5);
  require_like(out, x);
  require_same_dtype(bias, x);
  int64_t windows = 1;
  if (mask) {
    require_same_dtype(*mask, x);
    windows = window_mask(*mask).shape()[mask->rank() == 5 ? 1 : 0];
  }
  if (x.rank() == 4 && (windows == 0 ? x.shape()[0] != 0 : x.shape()[0] % windows != 0)) {
    refuse("{} has {} windows; that must divide x's first size, {}", mask->name, windows,
           x.shape()[0]);
  }
  const auto by_window = [&](const View& view) {
    if (view.rank() == 5) return view;
    return split(view, 0, windows == 0 ? 1 : view.shape()[0] / windows, windows);
  };
  const Dims shape = by_window(x).shape();
  std::vector<View> inputs{by_window(x), broadcast_input(bias, shape, "[B, W, N, S, T]")};
  if (mask) inputs.push_back(broadcast_input(window_mask(*mask), shape, "[B, W, N, S, T]"));
  for_ranges_of_rows(
      builder, by_window(out), inputs, [scale](PlanBuilder range, Views to, Views in) {
        store_softmax(range, to[0], [&](Fusion& fusion) {
          const auto score =
              fusion.map(Formula::kAddScaled, {fusion.load(in[1]), fusion.load(in[0])}, {scale});
          return in.size() > 2 ? fusion.map(Formula::kAdd, {score, fusion.load(in[2])}) : score;
        });
      });
}

void plan_attention_update(PlanBuilder builder, const Tensors& lses, const Tensors& parts,
                           int64_t update_type, const Tensor& out, const MaybeTensor& lse_out) {
  check_parts(lses, parts, out);
  if (update_type != 0 && update_type != 1) {
    refuse("updateType is {}; it must be 0, or 1 to write lseOutOptional", update_type);
  }
  if (update_type == 1) {
    if (!lse_out) refuse("lseOutOptional is null; updateType 1 needs it");
    require_same_shape(*lse_out, lses[0]);
  }
  std::vector<View> weights;
  weights.reserve(lses.size());
  for (const Tensor& lse : lses) weights.push_back(builder.empty(lse.shape()));
  builder.fuse([&](Fusion& fusion) {
    add_part_weights(fusion, lses, weights, update_type == 1 ? lse_out : std::nullopt);
  });
  builder.fuse([&](Fusion& fusion) {
    auto sum = fusion.load(builder.constant(0));
    for (size_t i = 0; i < parts.size(); ++i) {
      sum = fusion.map(Formula::kAffine,
                       {fusion.load(parts[i]), fusion.load(unsqueezed(weights[i], 1)), sum});
    }
    fusion.store(out, sum);
  });
}

}  // namespace foothill::ops
