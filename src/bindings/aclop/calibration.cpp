// IFMR, which searches for the int8 scale and offset that suit a tensor best.
#include <cmath>

#include "bindings/aclop/tape.h"
#include "bindings/aclop/types.h"

namespace foothill::aclop {

using namespace ops;

namespace {

constexpr double kLowest = -128;
constexpr double kHighest = 127;
constexpr int64_t kMostCandidates = 1 << 16;

// The squared error of the data under each pair of a scale and an offset.
View quantization_errors(PlanBuilder builder, const View& data, const View& scales,
                         const View& offsets) {
  View errors = builder.empty(scales.shape());
  builder.for_each_range({{errors, 0}}, {{scales, 0}, {offsets, 0}, {data, std::nullopt}},
                         [](PlanBuilder range, auto outs, auto in) {
                           const View squares = range.empty({in[0].count(), in[2].count()});
                           range.fuse([&](Fusion& fusion) {
                             Tape tape(range, fusion);
                             const Term scale = tape.load(unsqueezed(in[0], 1));
                             const Term offset = tape.load(unsqueezed(in[1], 1));
                             const Term x = tape.load(in[2]);
                             const Term level = tape.map(Formula::kRound, x / scale) + offset;
                             const Term clamped = smaller(larger(level, tape.number(kLowest)),
                                                          tape.number(kHighest));
                             const Term error = (clamped - offset) * scale - x;
                             tape.store(squares, error * error);
                           });
                           range.add(Reduce{Reduce::Kind::kSum, DType::kF32, 1}, outs[0], squares);
                         });
  return errors;
}

}  // namespace

// The inputs are the data, its extremes, and the running totals of its histogram. Percentiles of
// that give a range. Multiples of its upper end are tried, and the one of least error wins.
void search_quantization(Call& call) {
  using enum Formula;
  const PlanBuilder builder = call.builder();
  const Tensor data = flat(call.input(0)).tensor();
  const auto single = [](const Value& value) {
    Tensor tensor = shaped(value, 1).tensor();
    require_dtype(tensor, kFloats);
    return tensor;
  };
  const Tensor least = single(call.input(1));
  const Tensor greatest = single(call.input(2));
  const Tensor totals = flat(call.input(3)).tensor();
  require_dtype(data, kFloats);
  require_dtype(totals, kIndexTypes);
  const std::vector<float> search = call.attribute("search_range").floats();
  const double step = call.attribute("search_step").real();
  const double count = search.size() == 2 ? std::ceil((search[1] - search[0]) / step - 1e-4) : 0;
  if (!(count >= 1 && count <= kMostCandidates)) {
    refuse("search_range must be two numbers, with 1 to {} of search_step between them",
           kMostCandidates);
  }
  const View shares =
      builder.map(kDiv, {totals, builder.constant(static_cast<double>(data.count()))});
  const auto bins_below = [&](double share) {
    return builder.sum(builder.map(kLt, {shares, builder.constant(share)}));
  };
  const View low_bins = bins_below(1 - call.attribute("min_percentile").real());
  const View high_bins = bins_below(call.attribute("max_percentile").real());
  const View candidates = builder.arange({static_cast<int64_t>(count)});
  const View scales = builder.empty(candidates.shape());
  const View offsets = builder.empty(candidates.shape());
  builder.fuse([&](Fusion& fusion) {
    Tape tape(builder, fusion);
    const Term zero = tape.number(0);
    const auto percentile = [&](const View& bins) {
      const Term share = tape.load(bins) / tape.number(static_cast<double>(totals.count()));
      return share * (tape.load(greatest) - tape.load(least)) + tape.load(least);
    };
    const Term low = smaller(percentile(low_bins), zero);
    const Term high = larger(percentile(high_bins), zero);
    const Term multiple = tape.load(candidates) * step + search[0];
    const bool has_offset = call.attribute("with_offset").flag();
    const Term width = has_offset ? (high * multiple - low) / tape.number(kHighest - kLowest)
                                  : larger(high, zero - low) * multiple / tape.number(kHighest);
    const Term scale =
        tape.select(tape.map(kLt, width, tape.number(0x1p-23)), tape.number(1), width);
    tape.store(scales, scale);
    tape.store(offsets,
               has_offset ? tape.number(kLowest) - tape.map(kRound, low / scale) : zero + 0);
  });
  const View best =
      builder.add_temporary(Reduce{Reduce::Kind::kPositionOfMin, DType::kF32, 1}, DType::kI64, {},
                            quantization_errors(builder, data, scales, offsets));
  for (const auto& [number, found] : {std::pair(0, scales), {1, offsets}}) {
    builder.store(single(call.output(number)),
                  builder.add_temporary(Gather{}, DType::kF32, {}, found, best));
  }
}

}  // namespace foothill::aclop
