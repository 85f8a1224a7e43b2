// Sums the differences from a shift near the mean, and their squares, in f64. For narrower sources,
// any of the channel's elements is near enough; f64 takes a second pass, from the first one's mean.
#include <cmath>

#include "backend/cpu/primitives/normalization/channels.h"
#include "backend/cpu/staging.h"
#include "math/lanes.h"

namespace foothill::cpu {

Outcome run(const Machine& machine, const Moments& /*moments*/, Operands operands) {
  using enum Moments::Role;
  const Operand& source = operands[kSource];
  if (source.count() == 0) {
    for (const size_t role : {kMean, kResidual, kVariance}) {
      fill_operand(machine, operands[role], math::kNaN<double>);
    }
    return Outcome::kDone;
  }
  const Channels channels(machine.kernels, source, {}, {});
  const int64_t count = channels.count();
  const auto positions = static_cast<double>(channels.positions());
  const std::vector<double> ones(count, 1);
  std::vector<double> shifts(count);
  copy_block(machine.kernels, dense_block(shifts.data()),
             {source.data, source.dtype, 0, source.stride(1)}, {1, count});
  const auto sum_differences = [&] {
    std::ranges::replace_if(
        shifts, [](double shift) { return !std::isfinite(shift); }, 0);
    return channels.sums(machine, shifts.data(), ones.data());
  };
  std::vector<NormSums<double>> sums = sum_differences();
  if (channels.dtype() == DType::kF64) {
    for (int64_t c = 0; c < count; ++c) shifts[c] += sums[c].normalized / positions;
    sums = sum_differences();
  }

  for (int64_t c = 0; c < count; ++c) {
    const auto result = [&](size_t role) -> double& {
      return *reinterpret_cast<double*>(operands[role].at(c * operands[role].stride(0)));
    };
    const double difference = sums[c].normalized / positions;
    const double mean = shifts[c] + difference;
    result(kMean) = channels.dtype() == DType::kF32 ? static_cast<float>(mean) : mean;
    result(kResidual) = shifts[c] - result(kMean) + difference;
    result(kVariance) = std::max(sums[c].product / positions - difference * difference, 0.0);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
