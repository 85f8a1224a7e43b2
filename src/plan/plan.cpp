#include "plan/plan.h"

#include <algorithm>
#include <cmath>

namespace foothill {
namespace {

// What takes about as long as one element of an elementwise step.
constexpr double kProductsPerElement = 32;
constexpr double kStreamedBytesPerElement = 16;
constexpr double kElementsPerSortedOne = 8;
constexpr double kElementsPerSampledOne = 8;

double count_of(const View& view) { return static_cast<double>(view.count()); }

double extent(const View& view, size_t dim) { return static_cast<double>(view.shape()[dim]); }

double last_extent(const View& view) { return extent(view, view.rank() - 1); }

struct StepCost {
  const Step& step;

  double operator()(const auto& /*primitive*/) const { return one_pass(); }
  double operator()(const Sort& /*sort*/) const { return one_pass() * kElementsPerSortedOne; }

  double operator()(const Matmul& /*matmul*/) const { return with_products(last_extent(first())); }
  double operator()(const QuantizedMatmul& /*matmul*/) const {
    return with_products(last_extent(first()));
  }
  double operator()(const SolveTriangular& /*solve*/) const {
    return with_products(last_extent(step.inputs[1]));
  }
  double operator()(const Convolution& convolution) const {
    const View& weight = step.inputs[1];
    const double taps = count_of(weight) / std::max(extent(weight, 0), 1.0);
    return one_pass() +
           count_of(convolution.transposed ? first() : step.output) * taps / kProductsPerElement;
  }
  double operator()(const WeightGradient& /*gradient*/) const {
    const double taps = count_of(step.output) / std::max(extent(step.output, 0), 1.0);
    return one_pass() + count_of(step.inputs[1]) * taps / kProductsPerElement;
  }
  double operator()(const Resample& resample) const {
    const double lines = count_of(step.output) / std::max(extent(step.output, resample.dim), 1.0);
    return one_pass() + lines * static_cast<double>(resample.taps->taps.size());
  }
  double operator()(const GridSample& /*sample*/) const {
    return one_pass() * kElementsPerSampledOne;
  }
  double operator()(const Pool& pool) const {
    double window = 1;
    for (const int32_t size : pool.size) window *= size;
    return std::max(one_pass(), count_of(step.output) * window);
  }
  double operator()(const Attention& /*attention*/) const {
    const double keys = extent(step.inputs[1], 2);
    const double products = (count_of(first()) + count_of(step.output)) * keys;
    return with_products(0) + products / kProductsPerElement;
  }

  const View& first() const { return step.inputs[0]; }

  // In place, a scatter touches only what its indices name.
  bool scatters_in_place() const {
    return step.scatters() && first().storage == step.output.storage &&
           first().slot == step.output.slot && first().offset == step.output.offset;
  }

  double one_pass() const {
    const bool skips_base = scatters_in_place();
    int64_t largest = skips_base ? 0 : step.output.count();
    for (size_t i = skips_base ? 1 : 0; i < step.inputs.size(); ++i) {
      if (step.access(i) != Access::kIndexed) largest = std::max(largest, step.inputs[i].count());
    }
    return static_cast<double>(largest);
  }

  // The inputs are streamed, and each output element sums this many products.
  double with_products(double depth) const {
    double bytes = 0;
    for (const View& input : step.inputs) {
      bytes += count_of(input) * static_cast<double>(size_of(input.dtype));
    }
    return bytes / kStreamedBytesPerElement +
           count_of(step.output) * (1 + depth / kProductsPerElement);
  }
};

}  // namespace

const char* name(const Primitive& primitive) {
  return std::visit([](const auto& kind) { return kind.kName; }, primitive);
}

Access Step::access(size_t input) const {
  return std::visit(
      [input]<class Kind>(const Kind&) {
        if constexpr (requires { Kind::access; }) return Kind::access(input);
        return Access::kWhole;
      },
      primitive);
}

bool Step::keeps_part_of_output() const {
  return std::visit(
      []<class Kind>(const Kind&) {
        return requires { Kind::kKeepsPartOfOutput; };
      },
      primitive);
}

View Plan::temporary(DType dtype, const Dims& shape) {
  const auto slot = static_cast<uint32_t>(temporary_bytes.size());
  temporary_bytes.push_back(element_count(shape) * size_of(dtype));
  return {View::Storage::kTemporary, dtype, slot, 0, Layout::row_major(shape), {}};
}

int64_t Plan::cost() const {
  constexpr double kEnough = 0x1p40;
  double total = 0;
  for (const Step& step : steps) total += std::visit(StepCost{step}, step.primitive);
  return static_cast<int64_t>(std::ceil(std::min(total, kEnough)));
}

}  // namespace foothill
