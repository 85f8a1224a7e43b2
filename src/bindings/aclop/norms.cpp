// The legacy norms come in several calls, and pass on variances where aclnn passes 1 / deviation.
#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {

using namespace ops;
using namespace ops::planned;
using enum Formula;

namespace {

// LayerNormGrad is not told the forward pass's. This is PyTorch's default.
constexpr double kLayerNormEpsilon = 1e-5;

// Images [N, C, ...], and vectors with an element for each channel.
class Channels {
 public:
  Channels(Call& call, size_t images)
      : x(call.input(images).tensor()),
        wide(call.builder().in(DType::kF64)),
        call_(call),
        epsilon_(call.attribute("epsilon").real()) {
    require_dtype(x, kFloats);
    require_rank(x, 2, kUsualMaxRank);
  }

  Tensor vector(const Value& value) const {
    Tensor tensor = shaped(value, x.shape()[1]).tensor();
    require_dtype(tensor, kFloats);
    return tensor;
  }
  Tensor input(size_t number) const { return vector(call_.input(number)); }
  Tensor output(size_t number) const { return vector(call_.output(number)); }
  Tensor images_out() const {
    Tensor out = call_.output(0).tensor();
    require_floats(out, x.shape(), "the images' shape");
    return out;
  }

  Tensor inverse_deviation(const View& variance) const {
    return with_view(x, wide.map(kRsqrt, {wide.map(kAdd, {variance, wide.constant(epsilon_)})}));
  }
  View spread(const View& vector) const { return broadcast_along(vector, x.shape(), 1); }
  double samples() const {
    return static_cast<double>(x.count()) / static_cast<double>(std::max<int64_t>(x.shape()[1], 1));
  }
  PlanBuilder narrow() const { return wide.in(computed(x.dtype)); }

  void store_normalized(const View& mean, const View& variance, const View& scale,
                        const View& offset) const {
    const View slope = wide.map(kMul, {inverse_deviation(variance), scale});
    narrow().store(images_out(), kCentredAffine,
                   {x, spread(narrow().cast(mean)), spread(narrow().cast(slope)),
                    spread(narrow().cast(offset))});
  }

  Tensor x;
  PlanBuilder wide;

 private:
  Call& call_;
  double epsilon_;
};

// For each sample of a layer norm or a group norm.
void store_variances(Call& call, const Tensor& rows, const Value& output) {
  const Tensor out = shaped(output, rows.shape()[0]).tensor();
  of_VarCorrection(call.builder(), rows, {1}, 0, false, out);
}

}  // namespace

void batch_norm_infer(Call& call) {
  const Channels norm(call, 0);
  const Tensor scale = norm.input(1);
  const Tensor offset = norm.input(2);
  const Tensor mean = norm.input(3);
  norm.store_normalized(mean, norm.input(4), scale, offset);
}

void batch_norm_infer_gradient(Call& call) {
  const Channels norm(call, 0);
  const Tensor scale = norm.input(1);
  const View slope = norm.wide.map(kMul, {norm.inverse_deviation(norm.input(2)), scale});
  norm.narrow().store(norm.images_out(), kMul, {norm.x, norm.spread(norm.narrow().cast(slope))});
}

void batch_norm_update(Call& call) {
  enum Input : uint8_t { kX, kSum, kSquareSum, kScale, kOffset, kRunningMean, kRunningVariance };
  enum Output : uint8_t { kNextMean = 1, kNextVariance, kMean, kVariance };
  const Channels norm(call, kX);
  const PlanBuilder wide = norm.wide;
  const View count = wide.constant(norm.samples());
  const View mean = wide.map(kDiv, {norm.input(kSum), count});
  const View squares = wide.map(kDiv, {norm.input(kSquareSum), count});
  const View variance =
      wide.map(kClampMin, {wide.map(kSub, {squares, wide.map(kMul, {mean, mean})})}, {0});
  const Tensor scale = norm.input(kScale);
  norm.store_normalized(mean, variance, scale, norm.input(kOffset));
  const double factor = call.attribute("factor").real();
  const double unbiasing = norm.samples() / std::max(norm.samples() - 1, 1.0);
  const Tensor running_mean = norm.input(kRunningMean);
  const Tensor running_variance = norm.input(kRunningVariance);
  wide.store(norm.output(kNextMean), kWeightedSum, {running_mean, mean}, {1 - factor, factor});
  wide.store(norm.output(kNextVariance), kWeightedSum, {running_variance, variance},
             {1 - factor, factor * unbiasing});
  wide.store(norm.output(kMean), mean);
  wide.store(norm.output(kVariance), variance);
}

void batch_norm_parameter_gradients(Call& call) {
  const Channels norm(call, 1);
  const Tensor gradient = call.input(0).tensor();
  const Tensor mean = norm.input(2);
  const Tensor inverse = norm.inverse_deviation(norm.input(3));
  const Tensor grad_scale = norm.output(0);
  of_BatchNormReduceBackward(call.builder(), gradient, norm.x, mean, inverse, {}, false, true, true,
                             {}, {}, grad_scale, norm.output(1));
}

void batch_norm_input_gradient(Call& call) {
  enum Input : uint8_t { kGradient, kX, kGradScale, kGradOffset, kScale, kMean, kVariance };
  const Channels norm(call, kX);
  const Tensor gradient = call.input(kGradient).tensor();
  require_floats(gradient, norm.x.shape(), "the images' shape");
  const PlanBuilder wide = norm.wide;
  const View inverse = norm.inverse_deviation(norm.input(kVariance));
  const View slope = wide.map(kMulScaled, {norm.input(kGradScale), inverse}, {1 / norm.samples()});
  const View offset = wide.map(kDiv, {norm.input(kGradOffset), wide.constant(norm.samples())});
  const View factor = wide.map(kMul, {norm.input(kScale), inverse});
  const Tensor mean = norm.input(kMean);
  const Tensor out = norm.images_out();
  const PlanBuilder narrow = norm.narrow();
  narrow.fuse([&](Fusion& fusion) {
    const auto load = [&](const View& vector) {
      return fusion.load(norm.spread(narrow.cast(vector)));
    };
    const auto through =
        fusion.map(kCentredAffine, {fusion.load(norm.x), load(mean), load(slope), load(offset)});
    fusion.store(
        out, fusion.map(kMul, {fusion.map(kSub, {fusion.load(gradient), through}), load(factor)}));
  });
}

void layer_norm(Call& call, bool gives_variance) {
  const Tensor x = call.input(0).tensor();
  const Value axis = call.attribute("begin_norm_axis", 0);
  expect(call, call.attribute("begin_params_axis"), axis);
  const size_t first = wrap_dim(axis.integer(), x);
  const Dims sample = x.layout.dimensions(first, x.rank()).shape;
  const Dims rows{x.layout.dimensions(0, first).count(), element_count(sample)};
  Dims statistics = x.shape();
  std::fill(statistics.begin() + first, statistics.end(), 1);
  const Tensor weight = shaped(call.input(1), sample).tensor();
  const Tensor bias = shaped(call.input(2), sample).tensor();
  const Tensor out = call.output(0).tensor();
  const Tensor mean = shaped(call.output(1), statistics).tensor();
  of_LayerNorm(call.builder(), x, sample, weight, bias, call.attribute("epsilon", 1e-7).real(), out,
               mean,
               gives_variance ? std::nullopt : shaped(call.output(2), statistics).maybe_tensor());
  if (gives_variance) store_variances(call, shaped(call.input(0), rows).tensor(), call.output(2));
}

void layer_norm_gradient(Call& call) {
  const Tensor gradient = call.input(0).tensor();
  const Tensor x = call.input(1).tensor();
  const Tensor variance = call.input(2).tensor();
  const Tensor mean = call.input(3).tensor();
  const Tensor weight = call.input(4).tensor();
  require_dtype(variance, kFloats);
  const PlanBuilder builder = call.builder().in(computed(variance.dtype));
  const View inverse =
      builder.map(kRsqrt, {builder.map(kAdd, {variance, builder.constant(kLayerNormEpsilon)})});
  const Tensor grad_x = call.output(0).tensor();
  const Tensor grad_weight = shaped(call.output(1), weight.shape()).tensor();
  of_LayerNormBackward(builder, gradient, x, weight.shape(), mean, with_view(variance, inverse),
                       weight, weight, {1, 1, 1}, grad_x, grad_weight,
                       shaped(call.output(2), weight.shape()).tensor());
}

void group_norm(Call& call, bool gives_variance) {
  const Tensor x = call.input(0).tensor();
  require_rank(x, 2, kUsualMaxRank);
  const int64_t groups = call.attribute("num_groups").integer();
  const Dims statistics{x.shape()[0], groups};
  const Tensor weight = flat(call.input(1)).tensor();
  const Tensor bias = flat(call.input(2)).tensor();
  const Tensor out = shaped(call.output(0), x.shape()).tensor();
  const Tensor mean = shaped(call.output(1), statistics).tensor();
  const Tensor inverse = gives_variance
                             ? with_view(mean, call.builder().empty(mean.dtype, statistics))
                             : shaped(call.output(2), statistics).tensor();
  of_GroupNorm(call.builder(), x, weight, bias, x.shape()[0], x.shape()[1],
               x.layout.dimensions(2, x.rank()).count(), groups, call.attribute("eps", 1e-4).real(),
               out, mean, inverse);
  if (!gives_variance || mean.count() == 0) return;
  store_variances(call,
                  shaped(call.input(0), Dims{mean.count(), x.count() / mean.count()}).tensor(),
                  call.output(2));
}

}  // namespace foothill::aclop
