// Grid sampling and its gradients. The taps of some points are found once, and then serve every
// channel.
#include <array>
#include <cmath>

#include "backend/cpu/primitives/substitute.h"
#include "math/cubic.h"

namespace foothill::cpu {
namespace {

using Interpolation = GridSampling::Interpolation;
using Padding = GridSampling::Padding;

constexpr int64_t kPointsAtOnce = 64;
constexpr size_t kFirstSpatial = 2;

// The elements along one dimension that a point reads. Those outside the source are left out.
template <class T>
struct Taps {
  int count = 0;
  std::array<int64_t, 4> offsets;
  std::array<T, 4> weights;
  std::array<T, 4> slopes;  // The weights' derivatives by the point's coordinate.
};

// Finds the taps along one dimension.
template <class T>
class Ruler {
 public:
  Ruler(const GridSampling& how, const Operand& images, size_t dim)
      : how_(how),
        length_(images.shape()[dim]),
        size_(static_cast<T>(length_)),
        stride_(images.stride(dim)) {}

  void find(Taps<T>& taps, T coordinate) const {
    const T scale = (how_.aligns_corners ? size_ - 1 : size_) / 2;
    const T x = (coordinate + 1) * scale - (how_.aligns_corners ? 0 : T{0.5});
    taps.count = 0;
    if (how_.interpolation == Interpolation::kNearest) {
      add(taps, std::nearbyint(padded(x).value), 1, 0);
    } else if (how_.interpolation == Interpolation::kLinear) {
      const auto [inside, slope] = padded(x);
      const T left = std::floor(inside);
      add(taps, left, 1 - (inside - left), -slope * scale);
      add(taps, left + 1, inside - left, slope * scale);
    } else {
      const T left = std::floor(x);
      for (const T step : {T{-1}, T{0}, T{1}, T{2}}) {
        const T distance = x - left - step;
        add(taps, padded(left + step).value, math::cubic_weight(distance, T{math::kSharpCubic}),
            math::cubic_derivative(distance, T{math::kSharpCubic}) * scale);
      }
    }
  }

 private:
  struct Sloped {
    T value;
    T slope;
  };

  Sloped padded(T x) const {
    if (how_.padding == Padding::kZeros) return {x, 1};
    const Sloped y = how_.padding == Padding::kReflection ? reflected(x) : Sloped{x, 1};
    if (y.value > 0 && y.value < size_ - 1) return y;
    return {y.value > 0 ? size_ - 1 : 0, 0};
  }

  Sloped reflected(T x) const {
    const T edge = how_.aligns_corners ? 0 : T{-0.5};
    const T period = 2 * (how_.aligns_corners ? size_ - 1 : size_);
    if (period == 0) return {0, 0};
    const T phase = std::fmod(std::abs(x - edge), period);
    const bool rises = (phase < period - phase) == (x >= edge);
    return {std::min(phase, period - phase) + edge, rises ? T{1} : T{-1}};
  }

  void add(Taps<T>& taps, T position, T weight, T slope) const {
    if (!(position >= 0 && position < size_)) return;
    taps.offsets[taps.count] = std::min(static_cast<int64_t>(position), length_ - 1) * stride_;
    taps.slopes[taps.count] = slope;
    taps.weights[taps.count++] = weight;
  }

  const GridSampling& how_;
  int64_t length_;
  T size_;
  int64_t stride_;
};

// In the order of a point's coordinates: along W, H and D.
template <class T>
using Point = std::array<Taps<T>, 3>;

// Most points have two taps, and are much quicker without a loop.
template <class Visit>
[[gnu::always_inline]] inline void for_each_tap(int count, const Visit& visit) {
  if (count == 2) [[likely]] {
    visit(0);
    visit(1);
  } else {
    for (int i = 0; i < count; ++i) visit(i);
  }
}

// The weighted sum of a point's elements, or its derivative by the coordinate `Derived`.
template <int Derived, size_t Rank, class T>
[[gnu::always_inline]] inline T interpolate(const T* image, const Point<T>& point) {
  if constexpr (Rank == 0) {
    return *image;
  } else {
    const Taps<T>& taps = point[Rank - 1];
    const auto& factors = Derived == Rank - 1 ? taps.slopes : taps.weights;
    T sum = 0;
    for_each_tap(taps.count, [&](int i) {
      sum += factors[i] * interpolate<Derived, Rank - 1>(image + taps.offsets[i], point);
    });
    return sum;
  }
}

// The transpose of interpolate.
template <size_t Rank, class T>
[[gnu::always_inline]] inline void spread(T* image, const Point<T>& point, T value) {
  if constexpr (Rank == 0) {
    *image += value;
  } else {
    const Taps<T>& taps = point[Rank - 1];
    for_each_tap(taps.count, [&](int i) {
      spread<Rank - 1>(image + taps.offsets[i], point, value * taps.weights[i]);
    });
  }
}

// The images are the source or its gradient, and the samples the output or its gradient. A line is
// one row of one image's grid.
template <class T, size_t Rank>
class Sampler {
 public:
  Sampler(const Machine& machine, const GridSampling& how, const Operand& images,
          const Operand& samples, const Operand& grid)
      : pool_(machine.pool),
        images_(images),
        samples_(samples),
        grid_(grid),
        rulers_{Ruler<T>(how, images, kFirstSpatial + 2), Ruler<T>(how, images, kFirstSpatial + 1),
                Ruler<T>(how, images, kFirstSpatial)} {}

  void sample() const {
    for_each_line([&](const Batch& batch) {
      for_each_channel(batch, {0, channels_},
                       [](T* image, const Point<T>& point, T& sample, int64_t) {
                         sample = interpolate<-1, Rank>(image, point);
                       });
    });
  }

  // Each channel's terms are added in the order of the points, by one thread.
  void add_source_gradient() const {
    const int64_t image_count = samples_.shape()[0];
    const int64_t parts = std::min(channels_, ceil_div(pool_.threads(), image_count));
    const int64_t work = 8 * samples_.count() / (image_count * parts);
    pool_.parallel_for(image_count * parts, grain_for(work), [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t image = task / parts;
        const int64_t part = task % parts;
        const Range channels{channels_ * part / parts, channels_ * (part + 1) / parts};
        for_each_batch({image * image_lines_, (image + 1) * image_lines_}, [&](const Batch& batch) {
          for_each_channel(batch, channels,
                           [](T* sums, const Point<T>& point, T& gradient, int64_t) {
                             spread<Rank>(sums, point, gradient);
                           });
        });
      }
    });
  }

  void find_grid_gradient(const Operand& out) const {
    for_each_line([&](const Batch& batch) {
      std::array<std::array<T, Rank>, kPointsAtOnce> sums{};
      for_each_channel(batch, {0, channels_},
                       [&](T* image, const Point<T>& point, T& gradient, int64_t i) {
                         sums[i][0] += gradient * interpolate<0, Rank>(image, point);
                         sums[i][1] += gradient * interpolate<1, Rank>(image, point);
                         if constexpr (Rank == 3)
                           sums[i][2] += gradient * interpolate<2, Rank>(image, point);
                       });
      for (int64_t i = 0; i < batch.count; ++i) {
        for (size_t d = 0; d < Rank; ++d) coordinate(out, batch, i, d) = sums[i][d];
      }
    });
  }

 private:
  // Some neighbouring points of a line.
  struct Batch {
    int64_t image, plane, row, first, count;
    std::array<Point<T>, kPointsAtOnce> points;
  };

  static T& coordinate(const Operand& grid, const Batch& batch, int64_t i, size_t d) {
    return *reinterpret_cast<T*>(grid.at(
        batch.image * grid.stride(0) + batch.plane * grid.stride(1) + batch.row * grid.stride(2) +
        (batch.first + i) * grid.stride(3) + static_cast<int64_t>(d) * grid.stride(4)));
  }

  void for_each_batch(Range lines, FunctionRef<void(const Batch&)> work) const {
    Batch batch;
    for (int64_t line = lines.begin; line < lines.end; ++line) {
      batch.image = line / image_lines_;
      batch.plane = line % image_lines_ / rows_;
      batch.row = line % rows_;
      for (batch.first = 0; batch.first < columns_; batch.first += kPointsAtOnce) {
        batch.count = std::min(kPointsAtOnce, columns_ - batch.first);
        for (int64_t i = 0; i < batch.count; ++i) {
          for (size_t d = 0; d < Rank; ++d) {
            rulers_[d].find(batch.points[i][d], coordinate(grid_, batch, i, d));
          }
        }
        work(batch);
      }
    }
  }

  void for_each_line(FunctionRef<void(const Batch&)> work) const {
    pool_.parallel_for(samples_.shape()[0] * image_lines_, grain_for(8 * channels_ * columns_),
                       [&](int64_t begin, int64_t end) {
                         for_each_batch({begin, end}, work);
                       });
  }

  // Calls visit(the channel's image, a point, its sample, its number in the batch).
  template <class Visit>
  [[gnu::flatten]] void for_each_channel(const Batch& batch, Range channels,
                                         const Visit& visit) const {
    const int64_t step = samples_.stride(4);
    for (int64_t channel = channels.begin; channel < channels.end; ++channel) {
      T* image = reinterpret_cast<T*>(
          images_.at(batch.image * images_.stride(0) + channel * images_.stride(1)));
      T* samples = reinterpret_cast<T*>(samples_.at(
          batch.image * samples_.stride(0) + channel * samples_.stride(1) +
          batch.plane * samples_.stride(2) + batch.row * samples_.stride(3) + batch.first * step));
      for (int64_t i = 0; i < batch.count; ++i) visit(image, batch.points[i], samples[i * step], i);
    }
  }

  ThreadPool& pool_;
  const Operand& images_;
  const Operand& samples_;
  const Operand& grid_;
  std::array<Ruler<T>, 3> rulers_;
  int64_t channels_ = samples_.shape()[1];
  int64_t rows_ = samples_.shape()[3];
  int64_t columns_ = samples_.shape()[4];
  int64_t image_lines_ = samples_.shape()[2] * rows_;
};

// Calls work(a Sampler). The operands have one dtype.
template <class Work>
void with_sampler(const Machine& machine, const GridSampling& how, const Operand& images,
                  const Operand& samples, const Operand& grid, const Work& work) {
  const auto in = [&]<class T>(T /*dtype*/) {
    if (grid.shape().back() == 2) return work(Sampler<T, 2>(machine, how, images, samples, grid));
    work(Sampler<T, 3>(machine, how, images, samples, grid));
  };
  grid.dtype == DType::kF64 ? in(0.0) : in(0.0F);
}

}  // namespace

Outcome run(const Machine& machine, const GridSample& sample, Operands operands) {
  using enum GridSample::Role;
  if (operands[kOut].count() == 0) return Outcome::kDone;
  const DType dtype = summing_dtype(operands);
  const Substitute out(operands[kOut], dtype, true);
  const Substitute source(operands[kSource], dtype, true);
  const Substitute grid(operands[kGrid], dtype, true);
  with_sampler(machine, sample.sampling, source.loaded(machine), out.operand(),
               grid.loaded(machine), [](const auto& sampler) { sampler.sample(); });
  out.store(machine);
  return Outcome::kDone;
}

Outcome run(const Machine& machine, const GridSampleGradient& gradient, Operands operands) {
  using enum GridSampleGradient::Role;
  const GridSampling& how = gradient.sampling;
  if (operands[kGradOutput].count() == 0 ||
      (operands[kSource] && how.interpolation == Interpolation::kNearest)) {
    fill_operand(machine, operands[kOut], 0);
    return Outcome::kDone;
  }
  const DType dtype = summing_dtype(operands);
  const Substitute out(operands[kOut], dtype, true);
  const Substitute samples(operands[kGradOutput], dtype, true);
  const Substitute grid(operands[kGrid], dtype, true);
  if (operands[kSource]) {
    const Substitute source(operands[kSource], dtype, true);
    with_sampler(machine, how, source.loaded(machine), samples.loaded(machine),
                 grid.loaded(machine),
                 [&](const auto& sampler) { sampler.find_grid_gradient(out.operand()); });
  } else {
    fill_operand(machine, out.operand(), 0);
    with_sampler(machine, how, out.operand(), samples.loaded(machine), grid.loaded(machine),
                 [](const auto& sampler) { sampler.add_source_gradient(); });
  }
  out.store(machine);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
