// Grid sampling and its gradients. For the source's gradient, a stable sort brings each element's
// taps together, in the order of the points.
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/pairs.h"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/temporary.h"
#include "plan/grid_taps.h"

namespace foothill::cuda {
namespace {

// The images are the source or its gradient, and the samples the output or its gradient.
template <class T>
struct Sampler {
  Sampler(const GridSampling& how, const Operand& all_images, const Operand& all_samples,
          const Operand& points, const Layout& taps_in)
      : images(all_images),
        samples(all_samples),
        grid(points),
        rulers{grid::Ruler<T>(how, taps_in, 4), grid::Ruler<T>(how, taps_in, 3),
               grid::Ruler<T>(how, taps_in, 2)} {}

  Coordinates<4> points() const {
    return {grid.shape[0], grid.shape[1], grid.shape[2], grid.shape[3]};
  }

  __device__ grid::Point<T> point_at(const Coordinates<4>& at) const {
    grid::Point<T> point;
    point[2] = {1, {0}, {1}, {0}};
    for (int d = 0; d < grid.shape[4]; ++d) {
      rulers[d].find(point[d], grid.read<T>({at[0], at[1], at[2], at[3], d}));
    }
    return point;
  }

  // Calls visit(offset, weight), or with the weight's derivative by the coordinate `derived`.
  template <class Visit>
  __device__ static void for_each_tap(const grid::Point<T>& point, int derived,
                                      const Visit& visit) {
    const auto factor = [&](int d, int i) {
      return d == derived ? point[d].slopes[i] : point[d].weights[i];
    };
    for (int k = 0; k < point[2].count; ++k) {
      for (int j = 0; j < point[1].count; ++j) {
        for (int i = 0; i < point[0].count; ++i) {
          visit(point[2].offsets[k] + point[1].offsets[j] + point[0].offsets[i],
                factor(2, k) * factor(1, j) * factor(0, i));
        }
      }
    }
  }

  __device__ T interpolate(const grid::Point<T>& point, int derived, int64_t image,
                           int64_t channel) const {
    const int64_t start = images.offset({image, channel});
    T sum = 0;
    for_each_tap(point, derived, [&](int64_t offset, T weight) {
      sum += images.elements.template read<T>(start + offset) * weight;
    });
    return sum;
  }

  Tensor<5> images;
  Tensor<5> samples;
  Tensor<5> grid;
  std::array<grid::Ruler<T>, 3> rulers;
};

template <class T>
struct Sample {
  static constexpr int kEnoughBlocks = 1;

  Sampler<T> sampler;
  Tensor<5> grad_grid;  // If it is given, the samples are a gradient.

  __device__ void operator()(const Coordinates<4>& at) const {
    const grid::Point<T> point = sampler.point_at(at);
    const Tensor<5>& samples = sampler.samples;
    const auto sample = [&](int64_t channel) {
      return Coordinates<5>{at[0], channel, at[1], at[2], at[3]};
    };
    for (int64_t channel = 0; !grad_grid && channel < samples.shape[1]; ++channel) {
      samples.write(sample(channel), sampler.interpolate(point, -1, at[0], channel));
    }
    for (int d = 0; d < grad_grid.shape[4]; ++d) {
      T sum = 0;
      for (int64_t channel = 0; channel < samples.shape[1]; ++channel) {
        sum += samples.read<T>(sample(channel)) * sampler.interpolate(point, d, at[0], channel);
      }
      grad_grid.write({at[0], at[1], at[2], at[3], d}, sum);
    }
  }
};

// Each point has room for its taps. Those that it lacks get the key after the last element's.
template <class T>
struct TapList {
  Sampler<T> sampler;
  Unraveller<4> points;
  int64_t area;
  int taps_each;
  uint64_t* elements;
  uint64_t* taps;
  T* weights;
};

template <class T>
struct ListTaps : TapList<T> {
  __device__ void operator()(int64_t number) const {
    const Coordinates<4> at = this->points(number);
    int64_t tap = number * this->taps_each;
    const int64_t end = tap + this->taps_each;
    const auto list = [&](int64_t element, T weight) {
      this->elements[tap] = element;
      this->weights[tap] = weight;
      this->taps[tap] = tap;
      ++tap;
    };
    Sampler<T>::for_each_tap(this->sampler.point_at(at), -1, [&](int64_t offset, T weight) {
      list(at[0] * this->area + offset, weight);
    });
    for (int64_t left = end - tap; left > 0; --left)
      list(this->sampler.images.shape[0] * this->area, 0);
  }
};

template <class T>
struct CollectTaps : TapList<T> {
  __device__ void operator()(const Coordinates<5>& at) const {
    const Tensor<5>& out = this->sampler.images;
    const auto element = static_cast<uint64_t>(
        at[0] * this->area + (at[2] * out.shape[3] + at[3]) * out.shape[4] + at[4]);
    const int64_t count = this->points.count() * this->taps_each;
    T sum = 0;
    for (int64_t i =
             first_where(count, [&](int64_t each) { return this->elements[each] >= element; });
         i < count && this->elements[i] == element; ++i) {
      const auto tap = static_cast<int64_t>(this->taps[i]);
      const auto [image, z, y, x] = this->points(floor_div(tap, this->taps_each));
      sum += this->sampler.samples.template read<T>({image, at[1], z, y, x}) * this->weights[tap];
    }
    out.write(at, sum);
  }
};

template <class T>
void sample(const Machine& machine, const GridSampling& how, const Operand& source,
            const Operand& samples, const Operand& grid, const Operand& grad_grid) {
  const Sampler<T> sampler(how, source, samples, grid, *source.layout);
  for_each_in(machine, sampler.points(), Sample<T>{sampler, Tensor<5>(grad_grid)});
}

template <class T>
void spread(const Machine& machine, const GridSampling& how, const Operand& out,
            const Operand& samples, const Operand& grid) {
  const Layout dense = Layout::row_major(out.shape());
  const Sampler<T> sampler(how, out, samples, grid, dense);
  const Unraveller<4> points(sampler.points());
  const int along = how.interpolation == grid::Interpolation::kCubic    ? 4
                    : how.interpolation == grid::Interpolation::kLinear ? 2
                                                                        : 1;
  const int taps_each = along * along * (grid.shape().back() == 3 ? along : 1);
  const int64_t area = dense.dimensions(2, 5).count();
  Pairs<uint64_t> pairs(machine, points.count() * taps_each);
  const Temporary weights(machine, {points.count() * taps_each}, kDTypeOf<T>);
  const auto list = [&] {
    return TapList<T>{sampler,      points,         area,           taps_each,
                      pairs.keys(), pairs.values(), weights.as<T>()};
  };
  for_each_item(machine, points.count(), ListTaps<T>{list()});
  pairs.sort(out.shape()[0] * area);
  for_each_in(machine, sampler.images.shape, CollectTaps<T>{list()});
}

}  // namespace

void run(const Machine& machine, const GridSample& primitive, Operands operands) {
  using enum GridSample::Role;
  if (operands[kOut].count() == 0) return;
  visit_computed(summing_dtype(operands), [&]<class T>(std::type_identity<T>) {
    sample<T>(machine, primitive.sampling, operands[kSource], operands[kOut], operands[kGrid], {});
  });
}

void run(const Machine& machine, const GridSampleGradient& gradient, Operands operands) {
  using enum GridSampleGradient::Role;
  const GridSampling& how = gradient.sampling;
  const Operand& out = operands[kOut];
  const Operand& samples = operands[kGradOutput];
  if (out.count() == 0 || samples.count() == 0 ||
      (operands[kSource] && how.interpolation == grid::Interpolation::kNearest)) {
    return fill_operand(machine, out, 0);
  }
  visit_computed(summing_dtype(operands), [&]<class T>(std::type_identity<T>) {
    if (!operands[kSource]) return spread<T>(machine, how, out, samples, operands[kGrid]);
    sample<T>(machine, how, operands[kSource], samples, operands[kGrid], out);
  });
}

}  // namespace foothill::cuda
