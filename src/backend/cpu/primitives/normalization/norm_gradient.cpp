// Two passes over each group of one sample: the first sums, and the second, which finds the group
// in cache, writes the source's gradient.
#include <algorithm>
#include <cmath>
#include <optional>

#include "backend/cpu/primitives/normalization/channels.h"
#include "backend/cpu/primitives/substitute.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

using enum NormGradient::Role;
using Statistics = NormGradient::Statistics;

// The parameters' gradients are summed in shares of the samples, which follow from the shapes
// alone.
constexpr int64_t kEnoughTasks = 16;
constexpr int64_t kFewestShareSamples = 4;

// A smaller plane does not repay its own calls of the kernels.
constexpr int64_t kSmallestLonePlane = 64;

template <class T>
class NormBackward {
 public:
  NormBackward(const Machine& machine, const NormGradient& primitive, Operands operands)
      : machine_(machine),
        primitive_(primitive),
        channels_(machine.kernels, operands[kSource], operands[kGradOutput], operands[kGradSource]),
        kernels_(channels_.kernels()),
        means_(operands[kMean], kDTypeOf<T>),
        rstds_(operands[kRstd], kDTypeOf<T>),
        weights_(operands[kWeight], kDTypeOf<T>),
        parameters_(operands[kGradParameters], DType::kF64),
        writes_(static_cast<bool>(operands[kGradSource])),
        samples_(operands[kMean].shape()[0]),
        groups_(operands[kMean].shape()[1]),
        group_channels_(channels_.count() / groups_) {}

  void run() const {
    for (const Substitute* each : {&means_, &rstds_, &weights_}) each->loaded(machine_);
    if (channels_.lie_side_by_side() && group_channels_ == 1) {
      run_across();
    } else {
      run_groups();
    }
    parameters_.store(machine_);
  }

 private:
  // What flows through a group's statistics.
  struct Flow {
    double residual = 0;  // The saved mean's rounding error, in standard deviations.
    T slope = 0;
    T offset = 0;
  };

  // The sums are of the gradient times the weight.
  Flow flow_of(const NormSums<double>& sums, double mean, double rstd) const {
    const auto size = static_cast<double>(group_channels_ * channels_.positions());
    double residual = 0;
    double mean_gradient = 0;
    double projection = sums.product / size;
    if (primitive_.statistics == Statistics::kBoth) {
      residual = sums.normalized / size;
      if (!(std::abs(residual) < std::abs(mean * rstd) * primitive_.mean_roundoff)) residual = 0;
      mean_gradient = sums.gradient / size;
      projection -= mean_gradient * residual;
      mean_gradient -= projection * residual;
    }
    return {residual, static_cast<T>(projection * rstd), static_cast<T>(mean_gradient)};
  }

  static NormSums<double> weighted(const NormSums<double>& sums, double weight) {
    return {sums.normalized, sums.gradient * weight, sums.product * weight};
  }

  // A residual of 0 must not turn an infinite sum into NaN.
  static double weight_gradient(const NormSums<double>& sums, const Flow& flow) {
    return flow.residual != 0 ? sums.product - flow.residual * sums.gradient : sums.product;
  }

  const T* slope_if_used(const T* slope) const {
    return primitive_.statistics == Statistics::kNone ? nullptr : slope;
  }

  // Batch norm with adjacent channels, which no thread can take by themselves.
  void run_across() const {
    const int64_t count = channels_.count();
    const T* means = means_.as<T>();
    const T* rstds = rstds_.as<T>();
    const T* weights = weights_.as<T>();
    const std::vector<double> wide_means(means, means + count);
    const std::vector<double> wide_rstds(rstds, rstds + count);
    const auto sums = channels_.sums(machine_, wide_means.data(), wide_rstds.data());
    std::vector<T> slopes(count);
    std::vector<T> offsets(count);
    for (int64_t c = 0; c < count; ++c) {
      const Flow flow = flow_of(weighted(sums[c], weights[c]), means[c], rstds[c]);
      slopes[c] = flow.slope;
      offsets[c] = flow.offset;
      parameters_.as<double>()[c] = weight_gradient(sums[c], flow);
      parameters_.as<double>()[count + c] = sums[c].gradient;
    }
    if (!writes_) return;
    const auto write = [&](const NormTile& tile, int64_t c) {
      kernels_.write_gradient(tile, {{weights + c, true},
                                     {means + c, true},
                                     rstds + c,
                                     slope_if_used(&slopes[c]),
                                     &offsets[c]});
    };
    machine_.pool.parallel_for(
        channels_.positions(), grain_for(count), [&](int64_t begin, int64_t end) {
          Channels::Walker(channels_).across(0, {begin, end}, {0, count}, true, write);
        });
  }

  void run_groups() const {
    const int64_t count = channels_.count();
    const int64_t group_size = group_channels_ * channels_.positions();
    const int64_t fewest = channels_.positions() > 1 ? 1 : kFewestShareSamples;
    const int64_t share_samples = std::max(
        {ceil_div(samples_, ceil_div(kEnoughTasks, groups_)), fewest, grain_for(group_size)});
    const int64_t shares = ceil_div(samples_, share_samples);
    const int64_t pitch = padded_pitch(2 * count, DType::kF64);
    const Scratch later((shares - 1) * pitch * size_of(DType::kF64));
    const auto totals_of = [&](int64_t share) {
      return share == 0 ? parameters_.as<double>() : later.as<double>() + (share - 1) * pitch;
    };
    const auto run_tasks = [&](int64_t begin, int64_t end) {
      const Channels::Walker walker(channels_);
      std::vector<NormSums<double>> sums(channels_.positions() > 1 ? group_channels_ : 0);
      for (int64_t task = begin; task < end; ++task) {
        const int64_t share = floor_div(task, groups_);
        const int64_t group = task - share * groups_;
        const Range members{group * group_channels_, (group + 1) * group_channels_};
        const NormSums<double*> totals{nullptr, totals_of(share) + count, totals_of(share)};
        std::fill_n(totals.gradient + members.begin, members.size(), 0);
        std::fill_n(totals.product + members.begin, members.size(), 0);
        const int64_t last = std::min((share + 1) * share_samples, samples_);
        run_samples(walker, {share * share_samples, last}, group, totals, sums);
      }
    };
    machine_.pool.parallel_for(
        shares * groups_, grain_for(std::min(share_samples, samples_) * group_size), run_tasks);
    for (int64_t share = 1; share < shares; ++share) {
      std::transform(totals_of(0), totals_of(0) + 2 * count, totals_of(share), totals_of(0),
                     std::plus<>());
    }
  }

  struct Group {
    int64_t sample;
    Range members;
    T mean;
    T rstd;
  };

  void write(const NormTile& tile, PerColumn weight, const Group& group, const Flow& flow) const {
    kernels_.write_gradient(
        tile,
        {weight, {&group.mean, false}, &group.rstd, slope_if_used(&flow.slope), &flow.offset});
  }

  Group group_at(int64_t sample, int64_t group) const {
    const int64_t number = sample * groups_ + group;
    return {sample,
            {group * group_channels_, (group + 1) * group_channels_},
            means_.as<T>()[number],
            rstds_.as<T>()[number]};
  }

  void run_samples(const Channels::Walker& walker, Range samples, int64_t group,
                   const NormSums<double*>& totals, std::vector<NormSums<double>>& sums) const {
    int64_t sample = samples.begin;
    if (channels_.positions() > 1) {
      for (; sample < samples.end; ++sample)
        run_planes(walker, group_at(sample, group), totals, sums);
    } else if (group_channels_ > Channels::kTileElements) {
      for (; sample < samples.end; ++sample) run_long_row(walker, group_at(sample, group), totals);
    } else {
      walker.across_samples(
          samples, group_at(sample, group).members, writes_, [&](const NormTile& tile, int64_t c) {
            for (int64_t row = 0; row < tile.shape.rows; ++row) {
              const NormTile own = row_of(tile, row);
              const Group one = group_at(sample++, group);
              finish_row(own, c, one, flow_of(sum_row(own, c, one), one.mean, one.rstd), totals);
            }
          });
    }
  }

  static NormTile row_of(const NormTile& tile, int64_t row) {
    const int64_t first = row * tile.shape.columns;
    return {static_cast<const T*>(tile.source) + first,
            static_cast<const T*>(tile.gradient) + first,
            tile.out != nullptr ? static_cast<T*>(tile.out) + first : nullptr,
            {1, tile.shape.columns}};
  }

  // In a row, each channel is one element, as in layer norm.
  NormSums<double> sum_row(const NormTile& tile, int64_t c, const Group& group) const {
    return kernels_.sum_all(tile, weights_.as<T>() + c, group.mean, group.rstd);
  }

  void finish_row(const NormTile& tile, int64_t c, const Group& group, const Flow& flow,
                  const NormSums<double*>& totals) const {
    const double mean = group.mean;
    const double rstd = group.rstd;
    kernels_.add_to_columns(tile, {nullptr, totals.gradient + c, totals.product + c},
                            {&mean, false}, &rstd, flow.residual);
    if (writes_) write(tile, {weights_.as<T>() + c, true}, group, flow);
  }

  void run_long_row(const Channels::Walker& walker, const Group& group,
                    const NormSums<double*>& totals) const {
    NormSums<double> sums;
    walker.across(group.sample, {0, 1}, group.members, false,
                  [&](const NormTile& tile, int64_t c) { sums += sum_row(tile, c, group); });
    const Flow flow = flow_of(sums, group.mean, group.rstd);
    walker.across(
        group.sample, {0, 1}, group.members, writes_,
        [&](const NormTile& tile, int64_t c) { finish_row(tile, c, group, flow, totals); });
  }

  void run_planes(const Channels::Walker& walker, const Group& group,
                  const NormSums<double*>& totals, std::vector<NormSums<double>>& sums) const {
    const T* weights = weights_.as<T>();
    const auto [first, end] = group.members;
    NormSums<double> all;
    for (int64_t c = first; c < end; ++c) {
      NormSums<double>& own = sums[c - first] = {};
      walker.along(group.sample, c, false, [&](const NormTile& tile, int64_t /*channel*/) {
        own += kernels_.sum_all(tile, nullptr, group.mean, group.rstd);
      });
      all += weighted(own, weights[c]);
    }
    const Flow flow = flow_of(all, group.mean, group.rstd);
    for (int64_t c = first; c < end; ++c) {
      totals.product[c] += weight_gradient(sums[c - first], flow);
      totals.gradient[c] += sums[c - first].gradient;
      if (!writes_) continue;
      walker.along(group.sample, c, true, [&](const NormTile& tile, int64_t /*channel*/) {
        write(tile, {weights + c, false}, group, flow);
      });
    }
  }

  const Machine& machine_;
  const NormGradient& primitive_;
  Channels channels_;
  const NormSumKernels& kernels_;
  Substitute means_;
  Substitute rstds_;
  Substitute weights_;
  Substitute parameters_;  // The weight's gradient, and then the bias's.
  bool writes_;
  int64_t samples_;
  int64_t groups_;
  int64_t group_channels_;
};

void run_as_given(const Machine& machine, const NormGradient& gradient, Operands operands) {
  if (operands[kSource].dtype == DType::kF64)
    return NormBackward<double>(machine, gradient, operands).run();
  NormBackward<float>(machine, gradient, operands).run();
}

// For row-major operands. Each element of a sample becomes a channel, so that a group is one row.
void run_as_rows(const Machine& machine, const NormGradient& gradient, Operands operands) {
  const Dims& shape = operands[kSource].shape();
  const Operand& weight = operands[kWeight];
  const int64_t area = shape[2] * shape[3];
  const int64_t count = shape[1] * area;
  const Scratch memory(3 * count * size_of(DType::kF64));
  std::byte* weights = memory.data() + 2 * count * size_of(DType::kF64);
  copy_block(machine.kernels, {weights, weight.dtype, area, 1},
             {weight.data, weight.dtype, weight.stride(0), 0}, {shape[1], area});

  SmallVector<Operand, 8> own(operands);
  const Layout rows = Layout::row_major({shape[0], count, 1, 1});
  for (const size_t role : {kSource, kGradOutput, kGradSource}) {
    if (own[role]) own[role].layout = &rows;
  }
  const Layout one_row = Layout::row_major({count});
  const Layout two_rows = Layout::row_major({2, count});
  own[kWeight] = {weights, weight.dtype, &one_row};
  own[kGradParameters] = {memory.data(), DType::kF64, &two_rows};
  run_as_given(machine, gradient, {own.data(), own.size()});
  const Layout planes = Layout::row_major({2, shape[1], area});
  run(machine, Reduce{Reduce::Kind::kSum, DType::kF64, 1},
      std::array{operands[kGradParameters], Operand{memory.data(), DType::kF64, &planes}});
}

bool has_adjacent_runs(const Operand& operand) {
  size_t dim = operand.rank() - 1;
  while (dim > 1 && operand.shape()[dim] == 1) --dim;
  return operand.shape()[dim] == 1 || operand.stride(dim) == 0 || operand.stride(dim) == 1;
}

// Several samples go through a row-major copy if their own order would make the tiles slow.
void run_rearranged(const Machine& machine, const NormGradient& gradient, Operands operands) {
  const Dims& shape = operands[kSource].shape();
  const int64_t area = shape[2] * shape[3];
  const bool has_small_planes = area > 1 && area < kSmallestLonePlane;
  SmallVector<Operand, 8> own(operands);
  std::array<std::optional<Substitute>, kGradSource + 1> copies;
  for (const size_t role : {kSource, kGradOutput, kGradSource}) {
    const Operand& operand = operands[role];
    if (!operand || (!has_small_planes && has_adjacent_runs(operand))) continue;
    const Substitute& copy = copies[role].emplace(operand, operand.dtype);
    own[role] = role == kGradSource ? copy.operand() : copy.loaded(machine);
  }
  (has_small_planes ? run_as_rows : run_as_given)(machine, gradient, {own.data(), own.size()});
  if (copies[kGradSource]) copies[kGradSource]->store(machine);
}

}  // namespace

Outcome run(const Machine& machine, const NormGradient& gradient, Operands operands) {
  const Operand& source = operands[kSource];
  if (source.count() == 0) {
    fill_operand(machine, operands[kGradParameters], 0);
  } else {
    (source.shape()[0] > 1 ? run_rearranged : run_as_given)(machine, gradient, operands);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
