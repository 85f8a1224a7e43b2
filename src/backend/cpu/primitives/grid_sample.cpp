// The taps of some points are found once, and then serve every channel.
#include <array>
#include <cmath>

#include "backend/cpu/primitives/substitute.h"
#include "math/cubic.h"

namespace foothill::cpu {
namespace {

using Interpolation = GridSample::Interpolation;
using Padding = GridSample::Padding;

constexpr int64_t kPointsAtOnce = 64;

// The elements along one dimension that a point reads. Those outside the source are left out.
template <class T>
struct Reach {
  int count = 0;
  std::array<int64_t, 4> offsets;
  std::array<T, 4> weights;
};

template <class T>
class Ruler {
 public:
  Ruler(const GridSample& sample, const Operand& source, size_t dim)
      : sample_(sample),
        length_(source.shape()[dim]),
        size_(static_cast<T>(length_)),
        stride_(source.stride(dim)) {}

  Reach<T> reach(T coordinate) const {
    const T x = sample_.aligns_corners ? (coordinate + 1) * ((size_ - 1) / 2)
                                       : (coordinate + 1) * (size_ / 2) - T{0.5};
    Reach<T> reach;
    if (sample_.interpolation == Interpolation::kNearest) {
      add(reach, std::nearbyint(padded(x)), 1);
    } else if (sample_.interpolation == Interpolation::kBilinear) {
      const T inside = padded(x);
      const T left = std::floor(inside);
      add(reach, left, 1 - (inside - left));
      add(reach, left + 1, inside - left);
    } else {
      const T left = std::floor(x);
      for (const T step : {T{-1}, T{0}, T{1}, T{2}}) {
        add(reach, padded(left + step), math::cubic_weight(x - left - step, T{math::kSharpCubic}));
      }
    }
    return reach;
  }

 private:
  T padded(T x) const {
    if (sample_.padding == Padding::kZeros) return x;
    if (sample_.padding == Padding::kReflection) x = reflected(x);
    return x > 0 ? std::min(x, size_ - 1) : 0;
  }

  T reflected(T x) const {
    const T edge = sample_.aligns_corners ? 0 : T{-0.5};
    const T period = 2 * (sample_.aligns_corners ? size_ - 1 : size_);
    if (period == 0) return 0;
    const T phase = std::fmod(std::abs(x - edge), period);
    return std::min(phase, period - phase) + edge;
  }

  void add(Reach<T>& reach, T position, T weight) const {
    if (!(position >= 0 && position < size_)) return;
    reach.offsets[reach.count] = std::min(static_cast<int64_t>(position), length_ - 1) * stride_;
    reach.weights[reach.count++] = weight;
  }

  const GridSample& sample_;
  int64_t length_;
  T size_;
  int64_t stride_;
};

template <class T>
T weighted_sum(const T* plane, const Reach<T>& rows, const Reach<T>& columns) {
  T sum = 0;
  for (int row = 0; row < rows.count; ++row) {
    T line = 0;
    for (int column = 0; column < columns.count; ++column) {
      line += columns.weights[column] * plane[rows.offsets[row] + columns.offsets[column]];
    }
    sum += rows.weights[row] * line;
  }
  return sum;
}

// A line is one row of one image's grid.
template <class T>
void sample_line(const GridSample& sample, const Operand& out, const Operand& source,
                 const Operand& grid, int64_t line) {
  const int64_t image = line / out.shape()[2];
  const int64_t row = line % out.shape()[2];
  const Ruler<T> high(sample, source, 2);
  const Ruler<T> wide(sample, source, 3);
  const T* points =
      reinterpret_cast<const T*>(grid.at(image * grid.stride(0) + row * grid.stride(1)));
  std::array<Reach<T>, kPointsAtOnce> rows;
  std::array<Reach<T>, kPointsAtOnce> columns;
  for (int64_t first = 0; first < out.shape()[3]; first += kPointsAtOnce) {
    const int64_t count = std::min(kPointsAtOnce, out.shape()[3] - first);
    for (int64_t i = 0; i < count; ++i) {
      const T* point = points + (first + i) * grid.stride(2);
      columns[i] = wide.reach(point[0]);
      rows[i] = high.reach(point[grid.stride(3)]);
    }
    for (int64_t channel = 0; channel < out.shape()[1]; ++channel) {
      const T* plane = reinterpret_cast<const T*>(
          source.at(image * source.stride(0) + channel * source.stride(1)));
      T* results = reinterpret_cast<T*>(
          out.at(image * out.stride(0) + channel * out.stride(1) + row * out.stride(2)));
      for (int64_t i = 0; i < count; ++i)
        results[(first + i) * out.stride(3)] = weighted_sum(plane, rows[i], columns[i]);
    }
  }
}

}  // namespace

Outcome run(const Machine& machine, const GridSample& sample, Operands operands) {
  if (operands[0].count() == 0) return Outcome::kDone;
  const DType dtype = summing_dtype(operands.subspan(1));
  const Substitute out(operands[0], dtype, true);
  const Substitute source(operands[1], dtype, true);
  const Substitute grid(operands[2], dtype, true);
  source.loaded(machine);
  grid.loaded(machine);
  const auto sample_one = dtype == DType::kF32 ? sample_line<float> : sample_line<double>;
  const Dims& shape = operands[0].shape();
  machine.pool.parallel_for(
      shape[0] * shape[2], grain_for(8 * shape[1] * shape[3]), [&](int64_t begin, int64_t end) {
        for (int64_t line = begin; line < end; ++line)
          sample_one(sample, out.operand(), source.operand(), grid.operand(), line);
      });
  out.store(machine);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
