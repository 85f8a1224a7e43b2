// The maps from the streams into a layer and back, and the projection that balances their mixing.
#include "math/formula_list.h"
#include "ops/common/row_ranges.h"
#include "ops/hyper_connections/planners.h"

namespace foothill::ops {
namespace {

using enum Formula;

// The sizes of an x that is [T, n, D] or [B, S, n, D].
struct Streams {
  explicit Streams(const View& x)
      : tokens(x.layout.dimensions(0, x.rank() - 2).shape),
        count(x.shape()[x.rank() - 2]),
        width(x.shape().back()) {}

  Dims per_token(const Dims& sizes) const {
    Dims shape = tokens;
    shape.append(sizes);
    return shape;
  }

  Dims tokens;
  int64_t count;
  int64_t width;
};

Streams checked_streams(const Tensor& x) {
  require_rank(x, 3, 4);
  return Streams(x);
}

void require_epsilon(double epsilon, const char* argument) {
  if (!(epsilon >= 0)) refuse("{} is {}; it must be at least 0", argument, epsilon);
}

// The steps of MhcPre for a range of tokens.
struct PreMapping {
  enum Input : uint8_t { kX, kPhi, kAlpha, kBias, kGamma };
  enum Output : uint8_t { kLayerInput, kPost, kRstd, kMix, kPre, kResidual };

  double norm_epsilon;
  double gate_epsilon;

  void operator()(PlanBuilder builder, PlanBuilder::Views out, PlanBuilder::Views in) const {
    const Streams streams(in[kX]);
    const int64_t n = streams.count;
    const size_t last = streams.tokens.size();
    const Dims rows{element_count(streams.tokens), n * streams.width};
    const View x = builder.clone(in[kX]);
    const View rstd = builder.empty(streams.per_token({1}));
    builder
        .add(Normalize{Normalize::Kind::kRootMeanSquare, 2, norm_epsilon}, builder.empty(x.shape()),
             x)
        .set(Normalize::kRstd, rstd);
    const View weighted = builder.reshape(builder.map(kMul, {x, in[kGamma]}), rows);
    const View mix =
        builder.reshape(builder.matmul(weighted, matrices_transposed(in[kPhi])), out[kMix].shape());
    const View normalised = builder.map(kMul, {mix, rstd});
    const auto logits = [&](int64_t part, int64_t count) {
      return builder.map(kAffine,
                         {sliced(normalised, last, part * n, count), selected(in[kAlpha], 0, part),
                          sliced(in[kBias], 0, part * n, count)});
    };
    const View pre =
        builder.map(kAdd, {builder.map(kSigmoid, {logits(0, n)}), builder.constant(gate_epsilon)});
    builder.store(unsqueezed(out[kLayerInput], last), builder.matmul(unsqueezed(pre, last), x));
    builder.store(out[kPost], kGlu, {builder.constant(2), logits(1, n)});
    builder.store(unsqueezed(out[kRstd], last), rstd);
    builder.store(out[kMix], mix);
    builder.store(out[kPre], pre);
    if (out.size() > kResidual) builder.store(out[kResidual], split(logits(2, n * n), last, n, n));
  }
};

}  // namespace

void plan_mhc_pre(PlanBuilder builder, int64_t precision, const Tensor& x, const Tensor& phi,
                  const Tensor& alpha, const Tensor& bias, const MaybeTensor& gamma,
                  double norm_epsilon, double gate_epsilon, const Tensor& layer_input,
                  const Tensor& post, const Tensor& residual, const MaybeTensor& rstd,
                  const MaybeTensor& mix, const MaybeTensor& pre) {
  const Streams streams = checked_streams(x);
  const int64_t n = streams.count;
  if (n == 0 || streams.width == 0) {
    refuse("x has shape {}; its last two sizes must be at least 1", to_string(x.shape()));
  }
  if (precision != 0 && precision != 1) refuse("innerPrecise is {}; it must be 0 or 1", precision);
  require_epsilon(norm_epsilon, "normEps");
  require_epsilon(gate_epsilon, "hcEps");
  const bool mixes_streams = alpha.shape() != Dims{2};
  if (mixes_streams) require_shape(alpha, {3}, "2 elements, or one for each of the three maps");
  const int64_t outputs = size_product(n, mixes_streams ? n + 2 : 2, "x");
  require_shape(phi, {outputs, size_product(n, streams.width, "x")}, "a row for each coefficient");
  require_shape(bias, {outputs}, "one element for each row of phi");
  if (gamma) require_shape(*gamma, {n, streams.width}, "x's last two sizes");
  require_same_dtype(layer_input, x);

  const auto output = [&](const MaybeTensor& tensor, const Dims& sizes) {
    if (!tensor) return builder.empty(streams.per_token(sizes));
    require_shape(*tensor, streams.per_token(sizes), "the shape that x implies");
    return View(*tensor);
  };
  std::vector<View> results{output(layer_input, {streams.width}), output(post, {n}),
                            output(rstd, {}), output(mix, {outputs}), output(pre, {n})};
  if (mixes_streams) {
    results.push_back(output(residual, {n, n}));
  } else {
    require_shape(residual, {1}, "one element when alpha has two");
    builder.store(residual, builder.constant(0));
  }
  if (x.count() == 0) return;
  for_each_row_range(builder, streams.tokens.size(), results, {x},
                     {phi, alpha, bias, gamma ? View(*gamma) : builder.constant(1)},
                     PreMapping{norm_epsilon, gate_epsilon});
}

void plan_mhc_post(PlanBuilder builder, const Tensor& x, const MaybeTensor& residual,
                   const Tensor& layer_output, const Tensor& post, const Tensor& out) {
  const Streams streams = checked_streams(x);
  const int64_t n = streams.count;
  require_like(out, x);
  require_same_dtype(layer_output, x);
  require_shape(layer_output, streams.per_token({streams.width}), "one stream for each token");
  require_shape(post, streams.per_token({n}), "one element for each stream");
  if (residual) require_shape(*residual, streams.per_token({n, n}), "a square for each token");
  if (out.count() == 0) return;
  const size_t last = streams.tokens.size();
  std::vector<View> inputs{x, unsqueezed(layer_output, last), unsqueezed(post, last + 1)};
  if (residual) inputs.push_back(matrices_transposed(*residual));
  for_each_row_range(builder, last, {out}, inputs, {}, [](PlanBuilder range, auto outs, auto in) {
    range.store(outs[0], kAffine,
                {in[1], in[2], in.size() > 3 ? range.matmul(in[3], in[0]) : in[0]});
  });
}

void plan_mhc_sinkhorn(PlanBuilder builder, const Tensor& x, double epsilon, int64_t iterations,
                       const Tensor& out) {
  constexpr int64_t kMostIterations = 100;
  const Streams streams = checked_streams(x);
  require_shape(x, streams.per_token({streams.count, streams.count}), "a square for each token");
  require_same_shape(out, x);
  require_epsilon(epsilon, "eps");
  if (iterations < 1 || iterations > kMostIterations) {
    refuse("numIters is {}; it must be in [1, {}]", iterations, kMostIterations);
  }
  if (out.count() == 0) return;
  for_each_row_range(
      builder, streams.tokens.size(), {out}, {x}, {},
      [epsilon, iterations](PlanBuilder range, auto outs, auto in) {
        const View margin = range.constant(epsilon);
        View matrices = range.add_temporary(Normalize{Normalize::Kind::kSoftmax}, DType::kF32,
                                            in[0].shape(), in[0]);
        range.store(matrices, kAdd, {matrices, margin});
        // Columns and rows take turns, and the columns come first and last.
        for (int64_t turn = 0; turn < 2 * iterations - 1; ++turn) {
          const View lines = turn % 2 == 0 ? matrices_transposed(matrices) : matrices;
          range.store(lines, kDiv, {lines, range.map(kAdd, {range.sum(lines), margin})});
        }
        range.store(outs[0], matrices);
      });
}

}  // namespace foothill::ops
