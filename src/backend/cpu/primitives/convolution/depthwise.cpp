#include <cstring>

#include "backend/cpu/primitives/convolution/sweep.h"
#include "backend/cpu/primitives/matmul/gemm.h"

namespace foothill::cpu {
namespace {

// One row of one output channel. Each sum starts from the bias, and takes its taps in order.
template <class T>
class DepthwiseRow {
 public:
  DepthwiseRow(const Sweep& sweep, const std::array<int64_t, 4>& coordinates)
      : sweep_(sweep), wide_(sweep.axes[2]) {
    const auto [image, channel, depth, row] = coordinates;
    const Operand& out = sweep.out;
    out_ = reinterpret_cast<T*>(out.at(image * out.stride(0) + channel * out.stride(1) +
                                       depth * out.stride(2) + row * out.stride(3)));
    bias_ = reinterpret_cast<const T*>(sweep.biases)[channel];

    const Operand& source = sweep.source;
    const SweptAxis& deep = sweep.axes[0];
    const SweptAxis& high = sweep.axes[1];
    const int64_t plane =
        image * source.stride(0) + floor_div(channel, sweep.outputs) * source.stride(1);
    const T* weights = reinterpret_cast<const T*>(sweep.weights.data) + channel * sweep.taps();
    const Range depths = deep.taps_at(depth);
    const Range rows = high.taps_at(row);
    for (int64_t d = depths.begin; d < depths.end; ++d) {
      for (int64_t h = rows.begin; h < rows.end; ++h) {
        const int64_t offset = plane + deep.source_of(depth, d) * source.stride(2) +
                               high.source_of(row, h) * source.stride(3);
        lines_.emplace_back(reinterpret_cast<const T*>(source.at(offset)),
                            weights + (d * high.taps + h) * wide_.taps);
      }
    }
  }

  void compute(Range interior) const {
    if (interior.size() < kRun) interior = {};
    for (int64_t column = 0; column < interior.begin; ++column) compute_one(column);
    const int64_t step = interior.empty() ? 0 : wide_.step * sweep_.source.stride(4);
    for (int64_t next = interior.begin; next < interior.end; next += kRun) {
      const int64_t column = std::min(next, interior.end - kRun);
      if (step == 1) {
        compute_run(column, std::integral_constant<int64_t, 1>{});
      } else {
        compute_run(column, step);
      }
    }
    for (int64_t column = interior.end; column < wide_.size; ++column) compute_one(column);
  }

 private:
  static constexpr int64_t kRun = 12;

  struct Line {
    const T* source;
    const T* weights;
  };

  void compute_one(int64_t column) const {
    const Range taps = wide_.taps_at(column);
    const int64_t stride = sweep_.source.stride(4);
    T sum = bias_;
    for (const Line& line : lines_) {
      for (int64_t w = taps.begin; w < taps.end; ++w) {
        sum += line.weights[w] * line.source[wide_.source_of(column, w) * stride];
      }
    }
    out_[column] = sum;
  }

  // With a constant step, the compiler keeps the sums in vectors.
  template <class Step>
  void compute_run(int64_t column, Step step) const {
    const int64_t stride = sweep_.source.stride(4);
    std::array<T, kRun> sums;
    sums.fill(bias_);
    for (const Line& line : lines_) {
      for (int64_t w = 0; w < wide_.taps; ++w) {
        const T* source = line.source + wide_.source_of(column, w) * stride;
        const T weight = line.weights[w];
#pragma GCC unroll 12
        for (int64_t i = 0; i < kRun; ++i) sums[i] += weight * source[i * step];
      }
    }
    std::memcpy(out_ + column, sums.data(), sizeof sums);
  }

  const Sweep& sweep_;
  SweptAxis wide_;
  T* out_;
  T bias_;
  SmallVector<Line, 16> lines_;
};

template <class T>
void convolve_rows(const Sweep& sweep, int64_t begin, int64_t end) {
  const Dims& shape = sweep.out.shape();
  const Dims first = coordinates_of(begin, {shape[0], shape[1], shape[2], shape[3]});
  std::array<int64_t, 4> coordinates{first[0], first[1], first[2], first[3]};
  const Range interior = sweep.axes[2].interior();
  for (; begin < end; ++begin) {
    DepthwiseRow<T>(sweep, coordinates).compute(interior);
    for (size_t d = coordinates.size(); d-- > 0 && ++coordinates[d] == shape[d];)
      coordinates[d] = 0;
  }
}

}  // namespace

void convolve_depthwise(const Machine& machine, const Sweep& sweep) {
  const int64_t width = sweep.axes[2].size;
  const auto convolve =
      sweep.weights.dtype == DType::kF32 ? convolve_rows<float> : convolve_rows<double>;
  machine.pool.parallel_for(sweep.out.count() / width, grain_for_products(8 * width, sweep.taps()),
                            [&](int64_t begin, int64_t end) { convolve(sweep, begin, end); });
}

}  // namespace foothill::cpu
