// Sums the differences from a shift near the mean, and their squares, in f64. For narrower sources,
// the channel's first element is near enough; f64 takes a second pass, from the first one's mean.
#include <cmath>

#include "backend/cuda/kernels/fold.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/temporary.h"
#include "math/lanes.h"

namespace foothill::cuda {
namespace {

struct ChannelMoments {
  struct State {
    double differences;
    double squares;
  };
  struct Channel {
    int64_t number;
    Quads<1>::Starts starts;
    double shift;
  };

  Elements source;
  Rows<1> rows;
  Tensor<1> means;
  Tensor<1> residuals;
  Tensor<1> variances;
  bool is_wide;
  bool has_means;

  __device__ State start() const { return {}; }
  __device__ State join(const State& a, const State& b) const {
    return {a.differences + b.differences, a.squares + b.squares};
  }

  __device__ Channel row(int64_t number) const {
    const auto starts = rows.starts.offsets(number);
    const double shift = has_means ? means.read<double>({number}) : source.read<double>(starts[0]);
    return {number, starts, std::isfinite(shift) ? shift : 0};
  }

  __device__ void add(State& sums, const Channel& channel, int64_t quad) const {
    const Place<1> place = rows.quads.at(quad, channel.starts);
    const Quad<double> x = place.read<double>(source, 0);
    place.for_each([&](int i) {
      const double difference = x[i] - channel.shift;
      sums = join(sums, {difference, difference * difference});
    });
  }

  __device__ void finish(const Channel& channel, const State& sums) const {
    const auto count = static_cast<double>(rows.length);
    const double difference = sums.differences / count;
    const double exact = channel.shift + difference;
    const double mean = is_wide ? exact : static_cast<float>(exact);
    const double variance = sums.squares / count - difference * difference;
    means.write({channel.number}, mean);
    residuals.write({channel.number}, channel.shift - mean + difference);
    variances.write({channel.number}, variance < 0 ? 0 : variance);
  }
};

}  // namespace

void run(const Machine& machine, const Moments& /*moments*/, Operands operands) {
  using enum Moments::Role;
  const Operand& source = operands[kSource];
  if (source.count() == 0) {
    for (const size_t role : {kMean, kResidual, kVariance}) {
      fill_operand(machine, operands[role], math::kNaN<double>);
    }
    return;
  }
  const Rows<1> rows(nest_over(source.shape(), 1, 2, Order::kRowMajor, {*source.strides()}),
                     nest_over(source.shape(), 2, 4, Order::kOfMemory, {*source.strides()}));
  const bool is_wide = source.dtype == DType::kF64;
  for (const bool has_means : {false, true}) {
    if (has_means && !is_wide) return;
    fold(machine,
         ChannelMoments{Elements(source), rows, Tensor<1>(operands[kMean]),
                        Tensor<1>(operands[kResidual]), Tensor<1>(operands[kVariance]), is_wide,
                        has_means},
         {rows.count, rows.quads.count(), rows.lie_side_by_side});
  }
}

}  // namespace foothill::cuda
