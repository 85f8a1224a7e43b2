// Three launches, all in f64: the sums of each sample's groups, those of each channel, and the
// source's gradient. In a batch norm the groups are the channels, so the second is not needed.
#include <cmath>

#include "backend/cuda/kernels/fold.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/kernels/rows.cuh"
#include "backend/cuda/temporary.h"

namespace foothill::cuda {
namespace {

using Statistics = NormGradient::Statistics;

// The operands of the loop nests.
enum : uint8_t { kSource, kGradient, kWeight, kGroup, kOut };

// A group's statistics, and what flows through them.
struct Flow {
  double mean;
  double rstd;
  double residual;  // The saved mean's rounding error, in standard deviations.
  double slope;
  double offset;
};

struct Sums {
  double normalized;
  double gradient;
  double product;
};

struct Backward {
  using State = Sums;

  NormGradient primitive;
  Elements source;
  Elements gradient;
  Elements weight;
  Tensor<2> parameters;
  Flow* flows;

  __device__ Sums start() const { return {}; }
  __device__ Sums join(const Sums& a, const Sums& b) const {
    return {a.normalized + b.normalized, a.gradient + b.gradient, a.product + b.product};
  }
};

struct GroupSums : Backward {
  static constexpr int kEnoughBlocks = 2;

  struct Group {
    Quads<4>::Starts starts;
    double mean;
    double rstd;
  };

  Tensor<2> means;
  Tensor<2> rstds;
  Unraveller<2> unravel;
  Rows<4> rows;
  bool groups_are_channels;

  __device__ Group row(int64_t number) const {
    const Coordinates<2> at = unravel(number);
    return {rows.starts.offsets(number), means.read<double>(at), rstds.read<double>(at)};
  }

  __device__ void add(Sums& sums, const Group& group, int64_t quad) const {
    const Place<4> place = rows.quads.at(quad, group.starts);
    const Quad<double> x = place.read<double>(source, kSource);
    const Quad<double> g = place.read<double>(gradient, kGradient);
    const Quad<double> w =
        groups_are_channels ? Quad<double>{1, 1, 1, 1} : place.read<double>(weight, kWeight);
    place.for_each([&](int i) {
      const double normalized = (x[i] - group.mean) * group.rstd;
      sums = join(sums, {normalized, g[i] * w[i], g[i] * w[i] * normalized});
    });
  }

  __device__ void finish(const Group& group, const Sums& sums) const {
    const auto size = static_cast<double>(rows.length);
    const double factor = groups_are_channels ? weight.read<double>(group.starts[kWeight]) : 1;
    double residual = 0;
    double mean_gradient = 0;
    double projection = sums.product * factor / size;
    if (primitive.statistics == Statistics::kBoth) {
      residual = sums.normalized / size;
      const double roundoff = std::fabs(group.mean * group.rstd) * primitive.mean_roundoff;
      if (!(std::fabs(residual) < roundoff)) residual = 0;
      mean_gradient = sums.gradient * factor / size;
      projection -= mean_gradient * residual;
      mean_gradient -= projection * residual;
    }
    const int64_t number = group.starts[kGroup];
    flows[number] = {group.mean, group.rstd, residual, projection, mean_gradient};
    if (!groups_are_channels) return;
    // A residual of 0 must not turn an infinite sum into NaN.
    parameters.write({0, number}, sums.product - (residual != 0 ? residual * sums.gradient : 0));
    parameters.write({1, number}, sums.gradient);
  }
};

struct ChannelSums : Backward {
  struct Channel {
    int64_t number;
    Quads<4>::Starts starts;
  };

  Rows<4> rows;

  __device__ Channel row(int64_t number) const { return {number, rows.starts.offsets(number)}; }

  __device__ void add(Sums& sums, const Channel& channel, int64_t quad) const {
    const Place<4> place = rows.quads.at(quad, channel.starts);
    const Quad<double> x = place.read<double>(source, kSource);
    const Quad<double> g = place.read<double>(gradient, kGradient);
    place.for_each([&](int i) {
      const Flow& flow = flows[place.offset(kGroup, i)];
      sums.gradient += g[i];
      sums.product += g[i] * ((x[i] - flow.mean) * flow.rstd - flow.residual);
    });
  }

  __device__ void finish(const Channel& channel, const Sums& sums) const {
    parameters.write({0, channel.number}, sums.product);
    parameters.write({1, channel.number}, sums.gradient);
  }
};

struct SourceGradient : Backward {
  Elements out;

  __device__ void operator()(const Place<5>& place) const {
    const Quad<double> x = place.read<double>(source, kSource);
    const Quad<double> w = place.read<double>(weight, kWeight);
    Quad<double> g = place.read<double>(gradient, kGradient);
    place.for_each([&](int i) {
      const Flow& flow = flows[place.offset(kGroup, i)];
      g[i] *= w[i];
      if (primitive.statistics != Statistics::kNone) {
        g[i] -= flow.offset + (x[i] - flow.mean) * flow.rstd * flow.slope;
      }
      g[i] *= flow.rstd;
    });
    place.write(out, kOut, g);
  }
};

}  // namespace

void run(const Machine& machine, const NormGradient& gradient, Operands operands) {
  const Operand& source = operands[NormGradient::kSource];
  const Operand& weight = operands[NormGradient::kWeight];
  const Operand& out = operands[NormGradient::kGradSource];
  const Operand& parameters = operands[NormGradient::kGradParameters];
  if (source.count() == 0) return fill_operand(machine, parameters, 0);
  const Tensor<2> means(operands[NormGradient::kMean]);
  const auto [samples, groups] = means.shape;
  const int64_t members = source.shape()[1] / groups;

  // Some of the dimensions [N, G, channels of a group, A, B].
  const auto nest = [&, samples = samples, groups = groups](std::initializer_list<size_t> dims,
                                                            Order order) {
    const Dims whole{samples, groups, members, source.shape()[2], source.shape()[3]};
    Dims shape(whole.size(), 1);
    for (const size_t d : dims) shape[d] = whole[d];
    const auto grouped = [&](const Operand& each) {
      if (!each) return Dims();
      return Dims{each.stride(0), members * each.stride(1), each.stride(1), each.stride(2),
                  each.stride(3)};
    };
    return nest_over(
        shape, order,
        {grouped(source), grouped(operands[NormGradient::kGradOutput]),
         Dims{0, members * weight.stride(0), weight.stride(0)}, Dims{groups, 1}, grouped(out)});
  };
  const auto shape_of = [](const Rows<4>& rows) {
    return FoldShape{rows.count, rows.quads.count(), rows.lie_side_by_side};
  };
  const Scratch flows(machine, samples * groups * int64_t{sizeof(Flow)});
  const Backward given{
      gradient,         Elements(source),      Elements(operands[NormGradient::kGradOutput]),
      Elements(weight), Tensor<2>(parameters), flows.as<Flow>()};

  const bool groups_are_channels = samples == 1 && members == 1;
  const Rows<4> by_group(nest({0, 1}, Order::kRowMajor), nest({2, 3, 4}, Order::kOfMemory));
  fold(machine,
       GroupSums{given, means, Tensor<2>(operands[NormGradient::kRstd]), Unraveller<2>(means.shape),
                 by_group, groups_are_channels},
       shape_of(by_group));
  if (!groups_are_channels) {
    const Rows<4> by_channel(nest({1, 2}, Order::kRowMajor), nest({0, 3, 4}, Order::kOfMemory));
    fold(machine, ChannelSums{given, by_channel}, shape_of(by_channel));
  }
  if (!out) return;
  for_each_quad<5>(machine, nest({0, 1, 2, 3, 4}, Order::kOfMemory),
                   SourceGradient{given, Elements(out)});
}

}  // namespace foothill::cuda
