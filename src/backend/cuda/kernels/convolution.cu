// Convolutions as matrix products over patches, a chunk at a time. A group with too few channels to
// repay its patches is summed directly.
#include <cmath>

#include "backend/cuda/kernels/fold.cuh"
#include "backend/cuda/kernels/items.cuh"
#include "backend/cuda/kernels/primitives.h"
#include "backend/cuda/temporary.h"
#include "math/formula_list.h"

namespace foothill::cuda {
namespace {

constexpr int64_t kFewestChannels = 8;

// cuBLAS has its fastest kernels for rows that are aligned to 16 bytes.
constexpr int64_t kPitchStep = 8;

Coordinates<3> volume_of(const Operand& operand) {
  return {operand.shape()[2], operand.shape()[3], operand.shape()[4]};
}

int64_t count_of(const Coordinates<3>& volume) { return volume[0] * volume[1] * volume[2]; }

// Which element of a volume each tap of a window meets.
struct Taps {
  Window window;
  Coordinates<3> sizes{1, 1, 1};
  Coordinates<3> volume;
  bool transposed = false;

  // Negative if it meets none.
  template <size_t Dim>
  __device__ int64_t position(int64_t own, int64_t tap) const {
    const int64_t reach = tap * window.dilation[Dim] - window.padding[Dim];
    int64_t found = own * window.stride[Dim] + reach;
    if (transposed) {
      found = floor_div(own - reach, window.stride[Dim]);
      if (found * window.stride[Dim] != own - reach) return -1;
    }
    return found < volume[Dim] ? found : -1;
  }

  // Calls visit(tap, the position that it meets, whether it meets one) in row-major order, for the
  // element `at` of the other volume.
  template <class Visit>
  __device__ void for_each(const Coordinates<5>& at, const Visit& visit) const {
    for (int64_t i = 0; i < sizes[0]; ++i) {
      const int64_t d = position<0>(at[2], i);
      for (int64_t j = 0; j < sizes[1]; ++j) {
        const int64_t h = position<1>(at[3], j);
        for (int64_t k = 0; k < sizes[2]; ++k) {
          const int64_t w = position<2>(at[4], k);
          visit(Coordinates<3>{i, j, k}, Coordinates<3>{d, h, w}, (d | h | w) >= 0);
        }
      }
    }
  }
};

__device__ Coordinates<5> joined(int64_t first, int64_t second, const Coordinates<3>& rest) {
  return {first, second, rest[0], rest[1], rest[2]};
}

// A column is one position of one image. These are consecutive ones.
struct Columns {
  Columns(const Operand& operand, int64_t begin, int64_t how_many)
      : unravel({operand.shape()[0], operand.shape()[2], operand.shape()[3], operand.shape()[4]}),
        first(begin),
        count(how_many),
        pitch(round_up(how_many, kPitchStep)) {}

  __device__ Coordinates<5> at(int64_t channel, int64_t column) const {
    const auto [image, d, h, w] = unravel(first + column);
    return {image, channel, d, h, w};
  }

  Unraveller<4> unravel;
  int64_t first;
  int64_t count;
  int64_t pitch;
};

// [groups, rows, columns], in scratch memory.
class Matrices {
 public:
  Matrices(const Machine& machine, int64_t groups, int64_t rows, const Columns& columns,
           DType dtype)
      : memory_(machine, {groups * rows * columns.pitch}, dtype),
        layout_{{groups, rows, columns.count}, {rows * columns.pitch, columns.pitch, 1}},
        turned_{{groups, columns.count, rows}, {rows * columns.pitch, 1, columns.pitch}} {}

  Operand operand() const { return memory_.seen_as(layout_); }
  Operand transposed() const { return memory_.seen_as(turned_); }

 private:
  Temporary memory_;
  Layout layout_;
  Layout turned_;
};

template <class T>
struct StorePatches {
  static constexpr int kEnoughBlocks = 3;

  Tensor<5> source;
  Taps taps;
  Columns columns;
  Elements patches;

  __device__ void operator()(const Coordinates<2>& item) const {
    const Coordinates<5> at = columns.at(item[0], item[1]);
    int64_t next =
        item[0] * taps.sizes[0] * taps.sizes[1] * taps.sizes[2] * columns.pitch + item[1];
    taps.for_each(at, [&](const Coordinates<3>& /*tap*/, const Coordinates<3>& met, bool meets) {
      patches.write(next, meets ? source.read<T>(joined(at[0], at[1], met)) : 0);
      next += columns.pitch;
    });
  }
};

// A row for each channel and tap.
struct Patches : Matrices {
  Patches(const Machine& machine, const Operand& source, int64_t groups, const Taps& taps,
          const Columns& columns, DType dtype)
      : Matrices(machine, groups, source.shape()[1] / groups * count_of(taps.sizes), columns,
                 dtype) {
    visit_computed(dtype, [&]<class T>(std::type_identity<T>) {
      for_each_in<2>(machine, {source.shape()[1], columns.count},
                     StorePatches<T>{Tensor<5>(source), taps, columns, Elements(operand())});
    });
  }

  // The elements themselves.
  Patches(const Machine& machine, const Operand& source, int64_t groups, const Columns& columns,
          DType dtype)
      : Patches(machine, source, groups, {{}, {1, 1, 1}, volume_of(source)}, columns, dtype) {}
};

struct Output {
  static constexpr int kEnoughBlocks = 2;

  Tensor<5> out;
  Tensor<1> bias;

  template <class T>
  __device__ void store(const Coordinates<5>& at, T sum) const {
    out.write(at, bias ? sum + bias.read<T>({at[1]}) : sum);
  }
};

template <class T>
struct StoreColumns : Output {
  Columns columns;
  const T* sums;

  __device__ void operator()(const Coordinates<2>& item) const {
    store(columns.at(item[0], item[1]), sums[item[0] * columns.pitch + item[1]]);
  }
};

// Adds up the terms [groups, some channels and their taps, columns] of a transposed convolution.
template <class T>
struct CollectTerms : Output {
  Taps taps;
  Tensor<3> terms;
  Coordinates<3> firsts;  // Image, and channel of a group; and then the channels that a group has.

  __device__ void operator()(const Coordinates<6>& item) const {
    const auto [image, group, channel, d, h, w] = item;
    const Coordinates<5> at{firsts[0] + image, group * firsts[2] + firsts[1] + channel, d, h, w};
    const Coordinates<3>& volume = taps.volume;
    int64_t row = channel * taps.sizes[0] * taps.sizes[1] * taps.sizes[2];
    T sum = 0;
    taps.for_each(at, [&](const Coordinates<3>& /*tap*/, const Coordinates<3>& met, bool meets) {
      const int64_t column =
          ((item[0] * volume[0] + met[0]) * volume[1] + met[1]) * volume[2] + met[2];
      if (meets) sum += terms.read<T>({item[1], row, column});
      ++row;
    });
    store(at, sum);
  }
};

template <class T>
struct SumDirectly : Output {
  Taps taps;
  Tensor<5> source;
  Tensor<5> weight;
  int64_t inputs;  // These two are a group's channels.
  int64_t outputs;

  __device__ void operator()(const Coordinates<5>& at) const {
    const int64_t group = floor_div(at[1], outputs);
    T sum = 0;
    for (int64_t member = 0; member < inputs; ++member) {
      const int64_t channel = group * inputs + member;
      taps.for_each(at, [&](const Coordinates<3>& tap, const Coordinates<3>& met, bool meets) {
        if (!meets && taps.transposed) return;
        const T factor =
            weight.read<T>(taps.transposed ? joined(channel, at[1] - group * outputs, tap)
                                           : joined(at[1], member, tap));
        sum = std::fma(factor, meets ? source.read<T>(joined(at[0], channel, met)) : 0, sum);
      });
    }
    store(at, sum);
  }
};

// Each weight's gradient is a row, with a turn for each column.
struct SumWeightGradients {
  static constexpr int kEnoughBlocks = 2;

  using State = double;
  struct Weight {
    Coordinates<5> at;
    int64_t channel;  // Of the source.
  };

  Tensor<5> out;
  Tensor<5> source;
  Tensor<5> gradient;
  Taps taps;
  Columns columns;
  Unraveller<5> weights;
  int64_t outputs;

  __device__ double start() const { return 0; }
  __device__ double join(double a, double b) const { return a + b; }

  __device__ Weight row(int64_t number) const {
    const Coordinates<5> at = weights(number);
    return {at, floor_div(at[0], outputs) * out.shape[1] + at[1]};
  }

  __device__ void add(double& sum, const Weight& weight, int64_t column) const {
    const Coordinates<5> at = columns.at(weight.at[0], column);
    const Coordinates<3> met{taps.position<0>(at[2], weight.at[2]),
                             taps.position<1>(at[3], weight.at[3]),
                             taps.position<2>(at[4], weight.at[4])};
    const bool meets = (met[0] | met[1] | met[2]) >= 0;
    sum += gradient.read<double>(at) *
           (meets ? source.read<double>(joined(at[0], weight.channel, met)) : 0);
  }

  __device__ void finish(const Weight& weight, double sum) const { out.write(weight.at, sum); }
};

// Products of two 16-bit operands are exact in f32, so those can stay as they are.
DType product_dtype(const Operand& a, const Operand& b) {
  return a.dtype == b.dtype ? a.dtype : summing_dtype(std::array{a, b});
}

// How many of `count` things fit a chunk, if each has this many elements.
int64_t chunk_of(const Machine& machine, int64_t count, int64_t elements, DType dtype) {
  const int64_t bytes = elements * size_of(computed(dtype));
  return std::clamp<int64_t>(machine.gpu.chunk_bytes() / bytes, 1, count);
}

void multiply(const Machine& machine, DType dtype, const Operand& out, const Operand& a,
              const Operand& b) {
  run(machine, Matmul{dtype}, std::array{out, a, b, Operand()});
}

class Convolver {
 public:
  Convolver(const Machine& machine, const Convolution& convolution, Operands operands)
      : machine_(machine),
        out_(operands[Convolution::kOut]),
        source_(operands[Convolution::kSource]),
        weight_(operands[Convolution::kWeight]),
        output_{Tensor<5>(out_), Tensor<1>(operands[Convolution::kBias])},
        taps_{convolution.window, volume_of(weight_), volume_of(source_), convolution.transposed},
        groups_(convolution.groups),
        dtype_(operands[Convolution::kBias].dtype == DType::kF64
                   ? DType::kF64
                   : product_dtype(source_, weight_)) {}

  void run() const {
    visit_computed(dtype_, [&]<class T>(std::type_identity<T>) {
      if (source_.count() > 0 && !taps_.transposed && outputs_ >= kFewestChannels) {
        return multiply_patches<T>();
      }
      const int64_t least_terms = groups_ * tap_count_ * count_of(taps_.volume);
      if (source_.count() > 0 && taps_.transposed && inputs_ >= kFewestChannels &&
          least_terms <= machine_.gpu.chunk_bytes()) {
        return collect_terms<T>();
      }
      for_each_in(machine_, output_.out.shape,
                  SumDirectly<T>{output_, taps_, Tensor<5>(source_), Tensor<5>(weight_), inputs_,
                                 outputs_});
    });
  }

 private:
  template <class T>
  void multiply_patches() const {
    const Temporary weights(machine_, weight_, dtype_);
    const Layout by_group = Layout::row_major({groups_, outputs_, inputs_ * tap_count_});
    const int64_t count = out_.count() / out_.shape()[1];
    const int64_t most =
        chunk_of(machine_, count, groups_ * (inputs_ * tap_count_ + outputs_), dtype_);
    for (int64_t first = 0; first < count; first += most) {
      const Columns columns(out_, first, std::min(most, count - first));
      const Patches patches(machine_, source_, groups_, taps_, columns, dtype_);
      const Matrices sums(machine_, groups_, outputs_, columns, kDTypeOf<T>);
      multiply(machine_, dtype_, sums.operand(), weights.seen_as(by_group), patches.operand());
      for_each_in<2>(machine_, {out_.shape()[1], columns.count},
                     StoreColumns<T>{output_, columns, reinterpret_cast<T*>(sums.operand().data)});
    }
  }

  // A chunk has whole images, and some of each group's channels.
  template <class T>
  void collect_terms() const {
    const Temporary weights(machine_, weight_, dtype_);
    const int64_t images = out_.shape()[0];
    const int64_t area = count_of(taps_.volume);
    const int64_t most_channels = chunk_of(machine_, outputs_, groups_ * tap_count_ * area, dtype_);
    const int64_t most_images =
        chunk_of(machine_, images, groups_ * (most_channels * tap_count_ + inputs_) * area, dtype_);
    const int64_t pitch = outputs_ * tap_count_;
    for (int64_t image = 0; image < images; image += most_images) {
      const int64_t some_images = std::min(most_images, images - image);
      const Columns columns(source_, image * area, some_images * area);
      const Patches elements(machine_, source_, groups_, columns, dtype_);
      for (int64_t channel = 0; channel < outputs_; channel += most_channels) {
        const int64_t some = std::min(most_channels, outputs_ - channel);
        const Layout turned{{groups_, some * tap_count_, inputs_}, {inputs_ * pitch, 1, pitch}};
        const Matrices terms(machine_, groups_, some * tap_count_, columns, kDTypeOf<T>);
        multiply(machine_, dtype_, terms.operand(),
                 {weights.operand().at(channel * tap_count_), dtype_, &turned}, elements.operand());
        const auto [d, h, w] = volume_of(out_);
        for_each_in<6>(machine_, {some_images, groups_, some, d, h, w},
                       CollectTerms<T>{
                           output_, taps_, Tensor<3>(terms.operand()), {image, channel, outputs_}});
      }
    }
  }

  const Machine& machine_;
  const Operand& out_;
  const Operand& source_;
  const Operand& weight_;
  Output output_;
  Taps taps_;
  int64_t groups_;
  DType dtype_;
  int64_t inputs_ = source_.shape()[1] / groups_;
  int64_t outputs_ = out_.shape()[1] / groups_;
  int64_t tap_count_ = count_of(taps_.sizes);
};

}  // namespace

void run(const Machine& machine, const Convolution& convolution, Operands operands) {
  if (operands[Convolution::kOut].count() > 0) Convolver(machine, convolution, operands).run();
}

void run(const Machine& machine, const WeightGradient& primitive, Operands operands) {
  const Operand& out = operands[WeightGradient::kOut];
  const Operand& source = operands[WeightGradient::kSource];
  const Operand& gradient = operands[WeightGradient::kGradOutput];
  if (out.count() == 0 || gradient.count() == 0) return fill_operand(machine, out, 0);
  const Taps taps{primitive.window, volume_of(out), volume_of(source)};
  const int64_t groups = primitive.groups;
  const int64_t outputs = out.shape()[0] / groups;
  const int64_t count = gradient.count() / gradient.shape()[1];
  if (outputs < kFewestChannels) {
    const Tensor<5> weights(out);
    return fold(
        machine,
        SumWeightGradients{weights, Tensor<5>(source), Tensor<5>(gradient), taps,
                           Columns(gradient, 0, count), Unraveller<5>(weights.shape), outputs},
        {out.count(), count});
  }

  const DType dtype = product_dtype(source, gradient);
  const Dims shape{groups, outputs, out.count() / out.shape()[0]};
  const int64_t most = chunk_of(machine, count, groups * (shape[2] + outputs), dtype);
  const Temporary sums(machine, shape, computed(dtype));
  for (int64_t first = 0; first < count; first += most) {
    const Columns columns(gradient, first, std::min(most, count - first));
    const Patches patches(machine, source, groups, taps, columns, dtype);
    const Patches slopes(machine, gradient, groups, columns, dtype);
    std::optional<Temporary> more;
    if (first > 0) more.emplace(machine, shape, computed(dtype));
    multiply(machine, dtype, (more ? *more : sums).operand(), slopes.operand(),
             patches.transposed());
    if (!more) continue;
    run(machine, Map{Formula::kAdd, computed(dtype)},
        std::array{sums.operand(), sums.operand(), more->operand()});
  }
  const Layout dense = Layout::row_major(out.shape());
  copy_operand(machine, out, sums.seen_as(dense));
}

}  // namespace foothill::cuda
