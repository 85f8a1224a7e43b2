#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/primitives/convolution/patches.h"
#include "backend/cpu/primitives/matmul/method.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

constexpr size_t kFirstSpatial = 2;

// A transposed convolution with a stride writes a few images at a time through a copy in cache.
constexpr int64_t kMostStagedBytes = 6 * kMiB;
constexpr int64_t kFewestStagedChannels = 16;

// A depthwise one is cut into multiples of this many groups.
constexpr int64_t kGroupStep = 16;

// A smaller plane would waste too many lanes as the columns of a product of its own.
constexpr int64_t kSmallestLonePlane = 128;

// A window of one element makes a plain matrix product, for each image or for all at once. Returns
// whether the strides and sizes suit that.
bool multiply_pointwise(const Machine& machine, const Sweep& sweep, bool has_bias) {
  const Operand& out = sweep.out;
  const Operand& source = sweep.source;
  const Operand& weights = sweep.weights;
  Axes batch = axes_of(out.shape(), {out.strides(), source.strides()}, 1);
  merge_adjacent(batch);
  const Axis positions = extract_axis(batch);
  if (!batch.empty() && positions.size < kSmallestLonePlane) return false;
  for (Axis& axis : batch) axis.strides = {axis.strides[0], 0, axis.strides[1]};
  batch.push_back({sweep.groups,
                   {sweep.outputs * out.stride(1), weights.stride(0),
                    sweep.inputs * source.stride(1), has_bias ? sweep.outputs : 0}});
  // Otherwise each image's product would rearrange the weights.
  const Substitute rows(weights, weights.dtype,
                        iteration_count(batch) == 1 || weights.layout->is_row_major());
  const Operand& left = rows.loaded(machine);
  batch.back().strides[1] = left.stride(0);
  multiply_batch(machine, weights.dtype,
                 {{out.data, out.dtype, out.stride(1), positions.strides[0]},
                  {left.data, left.dtype, left.stride(1), left.stride(2)},
                  {source.data, source.dtype, source.stride(1), positions.strides[1]},
                  sweep.outputs,
                  positions.size,
                  sweep.inputs,
                  has_bias ? Block{sweep.biases, weights.dtype, 1, 0} : Block{}},
                 batch);
  return true;
}

void convolve(const Machine& machine, const Sweep& sweep, bool has_bias) {
  const Tiles tiles(machine.kernels, sweep.weights.dtype);
  if (patches::is_depthwise(tiles, sweep.groups, sweep.inputs, sweep.outputs)) {
    return convolve_patches(machine, sweep, true);
  }
  if (are_pointwise(sweep.axes) && multiply_pointwise(machine, sweep, has_bias)) return;
  if (suits_lines(sweep, tiles.kernels.lanes)) return convolve_lines(machine, sweep);
  convolve_patches(machine, sweep, false);
}

// The output positions along one dimension that share their taps.
struct Phase {
  SweptAxis axis;
  int64_t first_position = 0;
  int64_t position_step = 1;
  int64_t first_tap = 0;
  int64_t tap_step = 1;
};

// Tap t of a transposed convolution reaches the positions that are t * dilation - padding modulo
// the stride. On each such class, the taps that reach it are an ordinary convolution, backwards.
std::vector<Phase> transposed_phases(const SweptAxis& whole) {
  const int64_t stride = whole.step;
  const int64_t common = std::gcd(stride, whole.spacing);
  const int64_t period = stride / common;
  std::vector<Phase> phases;
  for (int64_t tap = 0; tap < std::min(period, whole.taps); ++tap) {
    const int64_t reached = whole.source_of(0, tap);
    const int64_t first = (reached % stride + stride) % stride;
    if (first >= whole.size) continue;
    const SweptAxis axis{whole.source_size,
                         ceil_div(whole.size - first, stride),
                         ceil_div(whole.taps - tap, period),
                         (first - reached) / stride,
                         1,
                         -whole.spacing / common};
    phases.push_back({axis, first, stride, tap, period});
  }
  return phases;
}

// Keeps `count` elements along `dim`, and returns the offset of the first.
int64_t thin_out(Layout& layout, size_t dim, int64_t first, int64_t count, int64_t step) {
  const int64_t stride = layout.strides[dim];
  layout.shape[dim] = count;
  layout.strides[dim] = count > 1 ? stride * step : 0;
  return first * stride;
}

class Convolver {
 public:
  Convolver(const Machine& machine, const Convolution& convolution, Operands operands)
      : machine_(machine),
        convolution_(convolution),
        out_(operands[Convolution::kOut]),
        dtype_(summing_dtype(operands.subspan(1))),
        inputs_(operands[Convolution::kSource].shape()[1] / convolution.groups),
        outputs_(out_.shape()[1] / convolution.groups),
        has_bias_(static_cast<bool>(operands[Convolution::kBias])),
        source_(operands[Convolution::kSource]),
        weight_(operands[Convolution::kWeight], dtype_, true),
        biases_(out_.shape()[1] * size_of(dtype_)) {
    weight_.loaded(machine);
    if (has_bias_) {
      const Layout dense = Layout::row_major(operands[Convolution::kBias].shape());
      copy_operand(machine, {biases_.data(), dtype_, &dense}, operands[Convolution::kBias]);
    } else {
      std::memset(biases_.data(), 0, out_.shape()[1] * size_of(dtype_));
    }
  }

  void run() const {
    if (source_.count() == 0) return fill_with_biases(out_);
    if (!convolution_.transposed) return sweep(out_, source_, {{{axis(0)}, {axis(1)}, {axis(2)}}});
    const Dims& shape = out_.shape();
    const int64_t image_bytes = out_.count() / shape[0] * size_of(dtype_);
    if (convolution_.window.stride[2] == 1 || out_.stride(4) != 1 ||
        shape[1] < kFewestStagedChannels || image_bytes > kMostStagedBytes) {
      return run_transposed(out_, source_);
    }
    // The phases along W would each write every other element, unless the channels are adjacent.
    const int64_t images =
        piece_size(shape[0], std::max<int64_t>(kMostStagedBytes / 2 / image_bytes, 1));
    const Scratch memory(images * image_bytes);
    for (int64_t first = 0; first < shape[0]; first += images) {
      const int64_t count = std::min(images, shape[0] - first);
      Layout target = *out_.layout;
      Layout source = *source_.layout;
      target.shape[0] = source.shape[0] = count;
      const int64_t row = shape[4] * shape[1];
      const Layout channels_last{target.shape,
                                 {shape[2] * shape[3] * row, 1, shape[3] * row, row, shape[1]}};
      const Operand staged{memory.data(), dtype_, &channels_last};
      run_transposed(staged, {source_.at(first * source_.stride(0)), source_.dtype, &source});
      copy_operand(machine_, {out_.at(first * out_.stride(0)), out_.dtype, &target}, staged);
    }
  }

 private:
  void run_transposed(const Operand& out, const Operand& source) const {
    std::array<std::vector<Phase>, 3> phases;
    bool reaches_all = true;
    for (size_t d = 0; d < phases.size(); ++d) {
      const SweptAxis whole = axis(d);
      phases[d] = transposed_phases(whole);
      reaches_all &= std::ssize(phases[d]) == std::min(whole.step, whole.size);
    }
    if (!reaches_all) fill_with_biases(out);
    for (const Phase& deep : phases[0]) {
      for (const Phase& high : phases[1]) {
        for (const Phase& wide : phases[2]) sweep(out, source, {deep, high, wide});
      }
    }
  }

  SweptAxis axis(size_t d) const {
    const Window& window = convolution_.window;
    const size_t dim = kFirstSpatial + d;
    return {source_.shape()[dim],        out_.shape()[dim], weight_.operand().shape()[dim],
            -int64_t{window.padding[d]}, window.stride[d],  window.dilation[d]};
  }

  void fill_with_biases(const Operand& out) const {
    const Layout repeated{out.shape(), {0, 1, 0, 0, 0}};
    copy_operand(machine_, out, {biases_.data(), dtype_, &repeated});
  }

  // [groups, outputs, inputs, D, H, W]
  Layout weights_by_group() const {
    const Dims& shape = weight_.operand().shape();
    const Dims& strides = *weight_.operand().strides();
    const int64_t groups = convolution_.groups;
    const size_t output_dim = convolution_.transposed ? 1 : 0;
    return {{groups, outputs_, inputs_, shape[2], shape[3], shape[4]},
            {shape[0] / groups * strides[0], strides[output_dim], strides[1 - output_dim],
             strides[2], strides[3], strides[4]}};
  }

  void sweep(const Operand& out, const Operand& source, const std::array<Phase, 3>& phases) const {
    Layout positions = *out.layout;
    Layout taps = weights_by_group();
    int64_t first_position = 0;
    int64_t first_tap = 0;
    for (size_t d = 0; d < phases.size(); ++d) {
      const Phase& phase = phases[d];
      first_position += thin_out(positions, kFirstSpatial + d, phase.first_position,
                                 phase.axis.size, phase.position_step);
      first_tap +=
          thin_out(taps, kFirstSpatial + 1 + d, phase.first_tap, phase.axis.taps, phase.tap_step);
    }
    convolve(machine_,
             {{out.at(first_position), out.dtype, &positions},
              source,
              {weight_.operand().at(first_tap), dtype_, &taps},
              biases_.data(),
              convolution_.groups,
              inputs_,
              outputs_,
              {phases[0].axis, phases[1].axis, phases[2].axis}},
             has_bias_);
  }

  const Machine& machine_;
  const Convolution& convolution_;
  const Operand& out_;
  DType dtype_;
  int64_t inputs_;  // Channels in each group.
  int64_t outputs_;
  bool has_bias_;
  const Operand& source_;
  Substitute weight_;
  Scratch biases_;
};

// Each phase of a depthwise convolution is too little work to repay a pass through memory. So a
// thread does all phases for a few channels of a few images, while those are in its cache.
void run_phases_together(const Machine& machine, const Convolution& convolution,
                         Operands operands) {
  using enum Convolution::Role;
  constexpr int64_t kEnoughElements = 64 * kKiB;
  const Dims& shape = operands[kOut].shape();
  const int64_t plane = operands[kOut].count() / shape[0] / shape[1];
  const int64_t channels =
      piece_size(shape[1], ceil_div(kEnoughElements / shape[0] + 1, plane), kGroupStep);
  const int64_t images = piece_size(shape[0], ceil_div(kEnoughElements / channels + 1, plane));
  const int64_t parts = ceil_div(shape[1], channels);
  machine.pool.parallel_for(ceil_div(shape[0], images) * parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const Range groups = piece(task % parts, channels, shape[1]);
      std::array<Operand, kBias + 1> own{};
      std::array<Layout, kBias + 1> layouts;
      for (size_t role = 0; role < own.size(); ++role) {
        if (!operands[role]) continue;
        layouts[role] = *operands[role].layout;
        const auto keep = [&](size_t dim, Range range) {
          return thin_out(layouts[role], dim, range.begin, range.size(), 1);
        };
        const int64_t offset =
            role == kWeight || role == kBias
                ? keep(0, groups)
                : keep(0, piece(task / parts, images, shape[0])) + keep(1, groups);
        own[role] = {operands[role].at(offset), operands[role].dtype, &layouts[role]};
      }
      Convolver(machine.alone(), {convolution.window, groups.size(), true}, own).run();
    }
  });
}

}  // namespace

Outcome run(const Machine& machine, const Convolution& convolution, Operands operands) {
  const Operand& out = operands[Convolution::kOut];
  if (out.count() == 0) return Outcome::kDone;
  const int64_t groups = convolution.groups;
  const bool is_depthwise =
      out.shape()[1] == groups && operands[Convolution::kSource].shape()[1] == groups;
  if (is_depthwise && groups > kGroupStep && convolution.transposed &&
      convolution.window.stride != Window().stride) {
    run_phases_together(machine, convolution, operands);
  } else {
    Convolver(machine, convolution, operands).run();
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
