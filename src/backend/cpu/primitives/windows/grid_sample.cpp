// Grid sampling and its gradients. The taps of some points are found once, and then serve every
// channel.
#include <array>
#include <concepts>
#include <cstring>

#include "backend/cpu/primitives/substitute.h"
#include "plan/grid_taps.h"

namespace foothill::cpu {
namespace {

using namespace grid;

constexpr int64_t kPointsAtOnce = 64;
constexpr size_t kFirstSpatial = 2;
// Elements of one image, which bounds the scratch.
constexpr int64_t kMostRearranged = 4 * kMiB;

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
template <int Derived, size_t Rank, class V, class T>
[[gnu::always_inline]] inline V interpolate(const V* image, const Point<T>& point) {
  if constexpr (Rank == 0) {
    return *image;
  } else {
    const Taps<T>& taps = point[Rank - 1];
    const auto& factors = Derived == Rank - 1 ? taps.slopes : taps.weights;
    V sum{};
    for_each_tap(taps.count, [&](int i) {
      sum += interpolate<Derived, Rank - 1>(image + taps.offsets[i], point) * factors[i];
    });
    return sum;
  }
}

// The transpose of interpolate.
template <size_t Rank, class V, class T>
[[gnu::always_inline]] inline void spread(V* image, const Point<T>& point, const V& value) {
  if constexpr (Rank == 0) {
    *image += value;
  } else {
    const Taps<T>& taps = point[Rank - 1];
    for_each_tap(taps.count, [&](int i) {
      spread<Rank - 1>(image + taps.offsets[i], point, value * taps.weights[i]);
    });
  }
}

// One position of several channels, which share the work on each tap.
template <class T>
struct Channels {
  static constexpr int64_t kCount = kCacheLine / sizeof(T);
  using Vector [[gnu::vector_size(16)]] = T;

  [[gnu::always_inline]] void operator+=(const Channels& other) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) vectors[i] += other.vectors[i];
  }
  [[gnu::always_inline]] Channels operator*(T factor) const {
    return {{vectors[0] * factor, vectors[1] * factor, vectors[2] * factor, vectors[3] * factor}};
  }
  [[gnu::always_inline]] friend T dot(const Channels& a, const Channels& b) {
    const Vector sums = (a.vectors[0] * b.vectors[0] + a.vectors[1] * b.vectors[1]) +
                        (a.vectors[2] * b.vectors[2] + a.vectors[3] * b.vectors[3]);
    if constexpr (kCount == 16) return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return sums[0] + sums[1];
  }

  Vector vectors[4];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute.
};

template <std::floating_point T>
T dot(T a, T b) {
  return a * b;
}

// The images are the source or its gradient, and the samples the output or its gradient. A line is
// one row of one image's grid. Their elements are V, which is T or Channels<T>, and their strides
// count those.
template <class T, class V, size_t Rank>
class Sampler {
 public:
  Sampler(const Machine& machine, const GridSampling& how, const Operand& images,
          const Operand& samples, const Operand& grid)
      : pool_(machine.pool),
        images_(images),
        samples_(samples),
        grid_(grid),
        rulers_{Ruler<T>(how, *images.layout, kFirstSpatial + 2),
                Ruler<T>(how, *images.layout, kFirstSpatial + 1),
                Ruler<T>(how, *images.layout, kFirstSpatial)} {}

  void sample() const {
    for_each_line([&](const Batch& batch) {
      for_each_channel(batch, {0, channels_},
                       [](V* image, const Point<T>& point, V& sample, int64_t) {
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
                           [](V* sums, const Point<T>& point, V& gradient, int64_t) {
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
                       [&](V* image, const Point<T>& point, V& gradient, int64_t i) {
                         sums[i][0] += dot(gradient, interpolate<0, Rank>(image, point));
                         sums[i][1] += dot(gradient, interpolate<1, Rank>(image, point));
                         if constexpr (Rank == 3)
                           sums[i][2] += dot(gradient, interpolate<2, Rank>(image, point));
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
      V* image = reinterpret_cast<V*>(images_.data) + batch.image * images_.stride(0) +
                 channel * images_.stride(1);
      V* samples = reinterpret_cast<V*>(samples_.data) + batch.image * samples_.stride(0) +
                   channel * samples_.stride(1) + batch.plane * samples_.stride(2) +
                   batch.row * samples_.stride(3) + batch.first * step;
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

// What is computed: the samples, the images' gradient, or the grid's.
enum class Goal : uint8_t { kSamples, kImages, kGrid };

struct Job {
  const GridSampling& how;
  Goal goal;
  Operand images;
  Operand samples;
  Operand grid;
  Operand grad_grid;
};

template <class T, class V>
void run_sampler(const Machine& machine, const Job& job) {
  const auto run_with = [&](const auto& sampler) {
    switch (job.goal) {
      case Goal::kSamples: return sampler.sample();
      case Goal::kImages: return sampler.add_source_gradient();
      case Goal::kGrid: return sampler.find_grid_gradient(job.grad_grid);
    }
  };
  if (job.grid.shape().back() == 2) {
    return run_with(Sampler<T, V, 2>(machine, job.how, job.images, job.samples, job.grid));
  }
  run_with(Sampler<T, V, 3>(machine, job.how, job.images, job.samples, job.grid));
}

// One image of an operand [N, C, D, H, W] as Channels, with zeros in the last ones' spare lanes.
template <class T>
class ChannelsLast {
 public:
  explicit ChannelsLast(const Operand& whole)
      : whole_(whole),
        layout_(Layout::row_major({1, ceil_div(whole.shape()[1], kCount), whole.shape()[2],
                                   whole.shape()[3], whole.shape()[4]})),
        memory_(layout_.count() * kCacheLine) {}

  Operand operand() const { return {memory_.data(), kDTypeOf<T>, &layout_}; }
  void clear() const { std::memset(memory_.data(), 0, layout_.count() * kCacheLine); }

  void move(const Machine& machine, int64_t image, bool loads) const {
    if (loads && whole_.shape()[1] % kCount != 0) clear();
    for (int64_t first = 0; first < whole_.shape()[1]; first += kCount) {
      Layout own = *whole_.layout;
      own.shape[0] = 1;
      own.shape[1] = std::min(kCount, own.shape[1] - first);
      const Dims& strides = layout_.strides;
      const Layout dense{own.shape, {0, 1, strides[2] * kCount, strides[3] * kCount, kCount}};
      const Operand there{whole_.at(image * own.strides[0] + first * own.strides[1]), whole_.dtype,
                          &own};
      const Operand here{operand().at(first * strides[1]), kDTypeOf<T>, &dense};
      copy_operand(machine, loads ? here : there, loads ? there : here);
    }
  }

 private:
  static constexpr int64_t kCount = Channels<T>::kCount;

  const Operand& whole_;
  Layout layout_;
  Scratch memory_;
};

template <class T>
void run_images(const Machine& machine, const Job& job, Range some) {
  const ChannelsLast<T> images(job.images);
  const ChannelsLast<T> samples(job.samples);
  const auto of_image = [](Operand grid, int64_t image) {
    if (grid) grid.data = grid.at(image * grid.stride(0));
    return grid;
  };
  for (int64_t image = some.begin; image < some.end; ++image) {
    job.goal == Goal::kImages ? images.clear() : images.move(machine, image, true);
    if (job.goal != Goal::kSamples) samples.move(machine, image, true);
    run_sampler<T, Channels<T>>(
        machine, {job.how, job.goal, images.operand(), samples.operand(), of_image(job.grid, image),
                  of_image(job.grad_grid, image)});
    if (job.goal == Goal::kSamples) samples.move(machine, image, false);
    if (job.goal == Goal::kImages) images.move(machine, image, false);
  }
}

template <class T>
void run_by_channels(const Machine& machine, const Job& job) {
  const int64_t batch = job.images.shape()[0];
  // Threads can share one image's gradient only by its Channels, which may be fewer.
  if (job.goal != Goal::kImages || batch < ceil_div(job.images.shape()[1], Channels<T>::kCount)) {
    return run_images<T>(machine, job, {0, batch});
  }
  machine.pool.parallel_for(batch, 1, [&](int64_t begin, int64_t end) {
    run_images<T>(machine.alone(), job, {begin, end});
  });
}

template <class T>
void run_by_planes(const Machine& machine, const Job& job) {
  const Substitute images(job.images, kDTypeOf<T>, true);
  const Substitute samples(job.samples, kDTypeOf<T>, true);
  if (job.goal == Goal::kImages) fill_operand(machine, images.operand(), 0);
  run_sampler<T, T>(
      machine,
      {job.how, job.goal, job.goal == Goal::kImages ? images.operand() : images.loaded(machine),
       job.goal == Goal::kSamples ? samples.operand() : samples.loaded(machine), job.grid,
       job.grad_grid});
  if (job.goal == Goal::kSamples) samples.store(machine);
  if (job.goal == Goal::kImages) images.store(machine);
}

template <class T>
void run_as(const Machine& machine, Job job) {
  const Substitute grid(job.grid, kDTypeOf<T>, true);
  job.grid = grid.loaded(machine);
  // Rearranging an image pays if its channels fill the lanes, and enough of its elements are read.
  const int64_t batch = job.images.shape()[0];
  const bool by_channels =
      2 * job.images.shape()[1] >= Channels<T>::kCount && job.images.count() > 0 &&
      job.images.count() <= 4 * job.samples.count() &&
      job.samples.count() / batch >= kParallelGrain / 8 &&
      std::max(job.images.count(), job.samples.count()) / batch <= kMostRearranged;
  by_channels ? run_by_channels<T>(machine, job) : run_by_planes<T>(machine, job);
}

void run_job(const Machine& machine, DType dtype, const Job& job) {
  dtype == DType::kF64 ? run_as<double>(machine, job) : run_as<float>(machine, job);
}

}  // namespace

Outcome run(const Machine& machine, const GridSample& sample, Operands operands) {
  using enum GridSample::Role;
  if (operands[kOut].count() == 0) return Outcome::kDone;
  run_job(
      machine, summing_dtype(operands),
      {sample.sampling, Goal::kSamples, operands[kSource], operands[kOut], operands[kGrid], {}});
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
  const Operand& samples = operands[kGradOutput];
  if (operands[kSource]) {
    const Substitute out(operands[kOut], dtype, true);
    run_job(machine, dtype,
            {how, Goal::kGrid, operands[kSource], samples, operands[kGrid], out.operand()});
    out.store(machine);
  } else {
    run_job(machine, dtype, {how, Goal::kImages, operands[kOut], samples, operands[kGrid], {}});
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
