#include "backend/cpu/primitives/normalization/channels.h"

#include <algorithm>

#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// Shorter rows share a tile.
constexpr int64_t kShortestLoneRow = 128;

// Sums across channels are taken in shares of the positions, which follow from the shapes alone.
constexpr int64_t kMostShares = 16;
constexpr int64_t kFewestShareRows = 32;

}  // namespace

Channels::Channels(const Kernels& kernels, const Operand& source, const Operand& gradient,
                   const Operand& out)
    : kernels_(kernels), operands_{source, gradient, out}, dtype_(computed(source.dtype)) {
  const auto axis = [&](size_t dim) {
    Axis along{source.shape()[dim], {}};
    for (size_t k = 0; k < kPartCount; ++k) {
      if (operands_[k]) along.strides[k] = operands_[k].stride(dim);
    }
    return along;
  };
  samples_ = axis(0);
  channels_ = axis(1);
  Axes positions;
  for (const size_t dim : {3, 2}) {
    if (source.shape()[dim] > 1) positions.push_back(axis(dim));
  }
  merge_adjacent(positions);
  inner_ = extract_axis(positions);
  outer_ = extract_axis(positions);
}

bool Channels::lie_side_by_side() const {
  return samples_.size == 1 && channels_.size > 1 && channels_.strides[kSource] == 1;
}

Offsets Channels::origin_of(int64_t sample, int64_t channel) const {
  Offsets origin{};
  for (size_t k = 0; k < kPartCount; ++k) {
    origin[k] = sample * samples_.strides[k] + channel * channels_.strides[k];
  }
  return origin;
}

Channels::Walker::Walker(const Channels& channels)
    : of_(channels), stages_(int64_t{kPartCount} * kTileElements * size_of(channels.dtype_)) {}

void Channels::Walker::along(int64_t sample, int64_t channel, bool writes, Visit visit) const {
  walk(of_.origin_of(sample, channel), of_.outer_, of_.inner_, writes,
       [&](const NormTile& tile, int64_t /*column*/) { visit(tile, channel); });
}

void Channels::Walker::across(int64_t sample, Range positions, Range channels, bool writes,
                              Visit visit) const {
  for (int64_t first = positions.begin; first < positions.end;) {
    const int64_t outer = floor_div(first, of_.inner_.size);
    const int64_t inner = first - outer * of_.inner_.size;
    const int64_t rows = std::min(of_.inner_.size - inner, positions.end - first);
    Offsets origin = of_.origin_of(sample, channels.begin);
    for (size_t k = 0; k < kPartCount; ++k) {
      origin[k] += outer * of_.outer_.strides[k] + inner * of_.inner_.strides[k];
    }
    walk(origin, {rows, of_.inner_.strides}, {channels.size(), of_.channels_.strides}, writes,
         [&](const NormTile& tile, int64_t column) { visit(tile, channels.begin + column); });
    first += rows;
  }
}

void Channels::Walker::across_samples(Range samples, Range channels, bool writes,
                                      Visit visit) const {
  walk(of_.origin_of(samples.begin, channels.begin), {samples.size(), of_.samples_.strides},
       {channels.size(), of_.channels_.strides}, writes,
       [&](const NormTile& tile, int64_t column) { visit(tile, channels.begin + column); });
}

void Channels::Walker::walk(const Offsets& origin, Axis rows, Axis columns, bool writes,
                            Visit visit) const {
  const DType dtype = of_.dtype_;
  const int64_t most_rows =
      columns.size >= kShortestLoneRow ? 1 : floor_div(kTileElements, columns.size);
  for (int64_t row = 0; row < rows.size; row += most_rows) {
    for (int64_t column = 0; column < columns.size; column += kTileElements) {
      const BlockShape shape{std::min(most_rows, rows.size - row),
                             std::min(kTileElements, columns.size - column)};
      std::array<Block, kPartCount> own{};
      std::array<Block, kPartCount> dense{};
      for (size_t k = 0; k < kPartCount; ++k) {
        const Operand& operand = of_.operands_[k];
        if (!operand) continue;
        dense[k] = own[k] =
            Block{operand.at(origin[k]), operand.dtype, rows.strides[k], columns.strides[k]}.at(
                row, column);
        if (operand.dtype == dtype && is_flat(own[k], shape)) continue;
        dense[k] = {stages_.data() + k * kTileElements * size_of(dtype), dtype, shape.columns, 1};
        if (k != kOut) copy_block(of_.kernels_, dense[k], own[k], shape);
      }
      visit({dense[kSource].data, dense[kGradient].data, dense[kOut].data, shape}, column);
      if (writes && dense[kOut].data != own[kOut].data)
        copy_block(of_.kernels_, own[kOut], dense[kOut], shape);
    }
  }
}

std::vector<NormSums<double>> Channels::sums(const Machine& machine, const double* means,
                                             const double* rstds) const {
  if (lie_side_by_side()) return sums_across(machine, means, rstds);
  std::vector<NormSums<double>> sums(count());
  machine.pool.parallel_for(count(), grain_for(positions()), [&](int64_t begin, int64_t end) {
    const Walker walker(*this);
    for (int64_t c = begin; c < end; ++c) {
      walker.along(0, c, false, [&](const NormTile& tile, int64_t /*channel*/) {
        sums[c] += kernels().sum_all(tile, nullptr, means[c], rstds[c]);
      });
    }
  });
  return sums;
}

std::vector<NormSums<double>> Channels::sums_across(const Machine& machine, const double* means,
                                                    const double* rstds) const {
  const int64_t share_rows =
      std::max(ceil_div(positions(), kMostShares), std::max(kFewestShareRows, grain_for(count())));
  const int64_t shares = ceil_div(positions(), share_rows);
  const int64_t pitch = padded_pitch(count(), DType::kF64);
  std::vector<double> memory(shares * 3 * pitch);
  const auto columns_of = [&](int64_t share, int64_t channel) {
    double* first = &memory[share * 3 * pitch + channel];
    return NormSums<double*>{first, first + pitch, first + 2 * pitch};
  };
  machine.pool.parallel_for(shares, 1, [&](int64_t begin, int64_t end) {
    const Walker walker(*this);
    for (int64_t share = begin; share < end; ++share) {
      walker.across(
          0, {share * share_rows, std::min((share + 1) * share_rows, positions())}, {0, count()},
          false, [&](const NormTile& tile, int64_t c) {
            kernels().add_to_columns(tile, columns_of(share, c), {means + c, true}, rstds + c, 0);
          });
    }
  });
  std::vector<NormSums<double>> sums(count());
  for (int64_t share = 0; share < shares; ++share) {
    for (int64_t c = 0; c < count(); ++c) {
      const auto [normalized, gradient, product] = columns_of(share, c);
      sums[c] += {*normalized, *gradient, *product};
    }
  }
  return sums;
}

}  // namespace foothill::cpu
