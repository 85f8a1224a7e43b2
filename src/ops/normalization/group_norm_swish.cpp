// Group norm followed by swish: y * sigmoid(scale * y).
#include <algorithm>

#include "math/formula_list.h"
#include "ops/common/modes.h"
#include "ops/common/row_ranges.h"
#include "ops/normalization/norms.h"
#include "ops/normalization/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

// Arranges what goes with a source [N, C, ...] as [N, G, C / G, ...].
class Groups {
 public:
  Groups(const Tensor& x, int64_t count, const char* argument) : x_(x), count_(count) {
    require_rank(x, 2, kUsualMaxRank);
    if (count < 1 || count > std::max<int64_t>(channels(), 1) || channels() % count != 0) {
      refuse("{} is {}; it must be a positive divisor of the {} channels, and no larger", argument,
             count, channels());
    }
  }

  View whole(const Tensor& tensor) const {
    require_like(tensor, x_);
    return grouped(tensor);
  }

  View grouped(const View& view) const { return split(view, 1, count_, channels() / count_); }

  View of_channels(const Tensor& tensor) const {
    require_companion_dtype(tensor, x_);
    require_shape(tensor, {channels()}, "one element for each channel");
    return grouped(broadcast_along(tensor, x_.shape(), 1));
  }

  View of_channels(const MaybeTensor& tensor, float otherwise) const {
    return tensor ? of_channels(*tensor) : grouped(constant(otherwise, x_.shape()));
  }

  // [N, G]
  View statistic(const Tensor& tensor) const {
    require_companion_dtype(tensor, x_);
    return reshaped_output(tensor, {x_.shape()[0], count_}, "one element for each group");
  }

  View repeated_statistic(const Tensor& tensor) const {
    View view = statistic(tensor);
    while (view.rank() <= x_.rank()) view = unsqueezed(view, view.rank());
    return view;
  }

  void add_norm(PlanBuilder builder, const MaybeTensor& gamma, const MaybeTensor& beta,
                double epsilon, std::optional<double> swish_scale, const Tensor& out,
                const Tensor& mean, const Tensor& rstd) const {
    require_epsilon(epsilon, "eps");
    const Normalize norm{Normalize::Kind::kStandard, x_.rank() - 1, epsilon};
    for_each_row_range(builder, 2, {whole(out), statistic(mean), statistic(rstd)},
                       {whole(x_), of_channels(gamma, 1), of_channels(beta, 0)}, {},
                       [norm, swish_scale](PlanBuilder range, auto outs, auto in) {
                         const View y = swish_scale ? range.empty(in[0].shape()) : outs[0];
                         range.add(norm, y, in[0], in[1], in[2])
                             .set(Normalize::kMean, outs[1])
                             .set(Normalize::kRstd, outs[2]);
                         if (!swish_scale) return;
                         const View gate = *swish_scale == 1
                                               ? y
                                               : range.map(kMul, {y, range.constant(*swish_scale)});
                         range.store(outs[0], kGlu, {y, gate});
                       });
  }

 private:
  int64_t channels() const { return x_.shape()[1]; }

  const Tensor& x_;
  int64_t count_;
};

void require_channels_first(std::string_view format) { require_mode("dataFormat", format, "NCHW"); }

}  // namespace

void plan_group_norm_silu(PlanBuilder builder, const Tensor& x, const MaybeTensor& gamma,
                          const MaybeTensor& beta, int64_t groups, double epsilon,
                          const Tensor& out, const Tensor& mean, const Tensor& rstd) {
  Groups(x, groups, "group").add_norm(builder, gamma, beta, epsilon, 1, out, mean, rstd);
}

void plan_group_norm_swish(PlanBuilder builder, const Tensor& x, const Tensor& gamma,
                           const Tensor& beta, int64_t groups, std::string_view format,
                           double epsilon, bool activates, double scale, const Tensor& out,
                           const Tensor& mean, const Tensor& rstd) {
  require_channels_first(format);
  Groups(x, groups, "numGroups")
      .add_norm(builder, gamma, beta, epsilon, activates ? std::optional(scale) : std::nullopt, out,
                mean, rstd);
}

void plan_group_norm_swish_backward(PlanBuilder builder, const Tensor& gradient, const Tensor& mean,
                                    const Tensor& rstd, const Tensor& x, const Tensor& gamma,
                                    const Tensor& beta, int64_t groups, std::string_view format,
                                    double scale, bool for_gamma, bool for_beta,
                                    const Tensor& grad_x, const Tensor& grad_gamma,
                                    const Tensor& grad_beta) {
  require_channels_first(format);
  const Groups arranged(x, groups, "numGroups");
  const View weights = arranged.of_channels(gamma);
  const View biases = arranged.of_channels(beta);
  require_like(grad_x, x);
  require_like(grad_gamma, gamma);
  require_like(grad_beta, beta);
  const View grad_norm = builder.empty(x.shape());
  builder.fuse([&](Fusion& fusion) {
    const auto standard =
        fusion.map(kScaledDeviation,
                   {fusion.load(arranged.whole(x)), fusion.load(arranged.repeated_statistic(mean)),
                    fusion.load(arranged.repeated_statistic(rstd))},
                   {1});
    const auto y = fusion.map(kAffine, {standard, fusion.load(weights), fusion.load(biases)});
    const auto gate = fusion.map(kMul, {y, fusion.load(builder.constant(scale))});
    fusion.store(arranged.grouped(grad_norm),
                 fusion.map(kSiluBackward, {fusion.load(arranged.whole(gradient)), gate}));
  });
  plan_group_norm_backward(builder, with_view(gradient, grad_norm), x, mean, rstd, gamma,
                           x.shape()[0], x.shape()[1], x.layout.dimensions(2, x.rank()).count(),
                           groups, {1, for_gamma, for_beta}, grad_x, grad_gamma, grad_beta);
}

}  // namespace foothill::ops
