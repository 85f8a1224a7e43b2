#include "backend/cpu/primitives/convolution/sweep.h"

#include <cstring>

#include "backend/cpu/memory.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/staging.h"

namespace foothill::cpu {
namespace {

// A matrix of patches has about this many rows, and at most this many elements if it can.
constexpr int64_t kPatchRows = 288;
constexpr int64_t kPatchElements = 56 * kKiB;
constexpr int64_t kMostPatchColumns = 1536;
constexpr int64_t kMostTaskOutputs = 512;

// Whole tiles of the matrix product, on any instruction set.
constexpr int64_t kColumnStep = 96;

// Neighbouring output positions in one row.
struct Stretch {
  int64_t depth;
  int64_t row;
  Range columns;
  int64_t number;  // Of the first, within its piece.
};

// A task computes some output channels of one group, for a piece of one image's positions.
class PatchProduct {
 public:
  PatchProduct(const Machine& machine, const Sweep& sweep)
      : kernels_(machine.kernels),
        sweep_(sweep),
        taps_(sweep.taps()),
        size_(size_of(sweep.dtype)),
        // This alone decides how sums are rounded.
        inputs_(std::clamp<int64_t>(floor_div(kPatchRows, taps_), 1, sweep.inputs)) {
    int64_t most =
        std::clamp<int64_t>(floor_div(kPatchElements, inputs_ * taps_), 1, kMostPatchColumns);
    most = std::min(most, std::max(floor_div(kPatchElements, sweep.outputs), 2 * kColumnStep));
    if (most > kColumnStep) most -= most % kColumnStep;
    columns_ = std::min(most, sweep.positions());
    pieces_ = ceil_div(sweep.positions(), columns_);
    const int64_t tasks = sweep.out.shape()[0] * sweep.groups * pieces_;
    const int64_t threads = machine.pool.threads();
    outputs_ =
        std::min(ceil_div(sweep.outputs, tasks < 2 * threads ? threads : 1), kMostTaskOutputs);
    output_parts_ = ceil_div(sweep.outputs, outputs_);
    task_count_ = tasks * output_parts_;
    pitch_ = columns_ > 1 ? padded_pitch(columns_, sweep.dtype) : 1;
  }

  int64_t task_count() const { return task_count_; }
  int64_t grain() const { return grain_for_products(outputs_ * columns_, sweep_.inputs * taps_); }

  void operator()(int64_t begin, int64_t end) const {
    const Scratch patches(inputs_ * taps_ * pitch_ * size_);
    const Scratch sums(outputs_ * pitch_ * size_);
    for (int64_t task = begin; task < end; ++task) {
      run_task(task, {patches.data(), sweep_.dtype, pitch_, 1},
               {sums.data(), sweep_.dtype, pitch_, 1});
    }
  }

 private:
  void run_task(int64_t task, const Block& patches, const Block& sums) const {
    const int64_t first_position = task % pieces_ * columns_;
    const Range piece{first_position, std::min(first_position + columns_, sweep_.positions())};
    const int64_t first_output = task / pieces_ % output_parts_ * outputs_;
    const int64_t outputs = std::min(outputs_, sweep_.outputs - first_output);
    const int64_t group = task / pieces_ / output_parts_ % sweep_.groups;
    const int64_t image = task / pieces_ / output_parts_ / sweep_.groups;
    const int64_t channel = group * sweep_.outputs + first_output;

    const Block biases{sweep_.biases, sweep_.dtype, 1, 0};
    copy_block(kernels_, sums, biases.at(channel, 0), {outputs, piece.size()});
    const Block weights{sweep_.weights, sweep_.dtype, sweep_.inputs * taps_, 1};
    for (int64_t input = 0; input < sweep_.inputs; input += inputs_) {
      const int64_t inputs = std::min(inputs_, sweep_.inputs - input);
      gather(patches, image, group * sweep_.inputs + input, inputs, piece);
      multiply_serially(kernels_, sweep_.dtype, sums, weights.at(channel, input * taps_), patches,
                        outputs, piece.size(), inputs * taps_, true);
    }
    for_each_stretch(piece, [&](const Stretch& stretch) {
      copy_block(
          kernels_,
          channels_of(sweep_.out,
                      {image, channel, stretch.depth, stretch.row, stretch.columns.begin}, 1),
          sums.at(0, stretch.number), {outputs, stretch.columns.size()});
    });
  }

  // A row for each channel from these coordinates on, whose columns are `step` apart.
  static Block channels_of(const Operand& operand, const std::array<int64_t, 5>& coordinates,
                           int64_t step) {
    int64_t offset = 0;
    for (size_t d = 0; d < coordinates.size(); ++d) offset += coordinates[d] * operand.stride(d);
    return {operand.at(offset), operand.dtype, operand.stride(1), step * operand.stride(4)};
  }

  void for_each_stretch(Range piece, FunctionRef<void(const Stretch&)> visit) const {
    const int64_t height = sweep_.courses[1].size;
    const int64_t width = sweep_.courses[2].size;
    for (int64_t position = piece.begin; position < piece.end;) {
      const int64_t line = position / width;
      const int64_t column = position % width;
      const int64_t count = std::min(width - column, piece.end - position);
      visit({line / height, line % height, {column, column + count}, position - piece.begin});
      position += count;
    }
  }

  // A row for each channel and tap, and a column for each position.
  void gather(const Block& patches, int64_t image, int64_t channel, int64_t channels,
              Range piece) const {
    std::memset(patches.data, 0, channels * taps_ * pitch_ * size_);
    const Course& deep = sweep_.courses[0];
    const Course& high = sweep_.courses[1];
    const Course& wide = sweep_.courses[2];
    const auto gather_line = [&](const Stretch& stretch, int64_t d, int64_t h) {
      for (int64_t w = 0; w < wide.taps; ++w) {
        const Range inside = wide.positions_of(w);
        const int64_t begin = std::max(inside.begin, stretch.columns.begin);
        const int64_t count = std::min(inside.end, stretch.columns.end) - begin;
        if (count <= 0) continue;
        Block target = patches.at((d * high.taps + h) * wide.taps + w,
                                  stretch.number + begin - stretch.columns.begin);
        target.row_stride *= taps_;
        // A step that is never taken may be large enough to overflow.
        const Block source = channels_of(sweep_.source,
                                         {image, channel, deep.source_of(stretch.depth, d),
                                          high.source_of(stretch.row, h), wide.source_of(begin, w)},
                                         count > 1 ? wide.step : 1);
        copy_block(kernels_, target, source, {channels, count});
      }
    };
    for_each_stretch(piece, [&](const Stretch& stretch) {
      const Range depths = deep.taps_at(stretch.depth);
      const Range rows = high.taps_at(stretch.row);
      for (int64_t d = depths.begin; d < depths.end; ++d) {
        for (int64_t h = rows.begin; h < rows.end; ++h) gather_line(stretch, d, h);
      }
    });
  }

  const Kernels& kernels_;
  const Sweep& sweep_;
  int64_t taps_;
  int64_t size_;
  int64_t inputs_;  // Channels in one matrix of patches.
  int64_t columns_;
  int64_t pieces_;
  int64_t outputs_;
  int64_t output_parts_;
  int64_t task_count_;
  int64_t pitch_;
};

// One row of one output channel. Each sum starts from the bias, and takes its taps in order.
template <class T>
class DepthwiseRow {
 public:
  DepthwiseRow(const Sweep& sweep, const std::array<int64_t, 4>& coordinates)
      : sweep_(sweep), wide_(sweep.courses[2]) {
    const auto [image, channel, depth, row] = coordinates;
    const Operand& out = sweep.out;
    out_ = reinterpret_cast<T*>(out.at(image * out.stride(0) + channel * out.stride(1) +
                                       depth * out.stride(2) + row * out.stride(3)));
    bias_ = reinterpret_cast<const T*>(sweep.biases)[channel];

    const Operand& source = sweep.source;
    const Course& deep = sweep.courses[0];
    const Course& high = sweep.courses[1];
    const int64_t plane =
        image * source.stride(0) + floor_div(channel, sweep.outputs) * source.stride(1);
    const T* weights = reinterpret_cast<const T*>(sweep.weights) + channel * sweep.taps();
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
  Course wide_;
  T* out_;
  T bias_;
  SmallVector<Line, 16> lines_;
};

template <class T>
void convolve_rows(const Sweep& sweep, int64_t begin, int64_t end) {
  const Dims& shape = sweep.out.shape();
  const Dims first = coordinates_of(begin, {shape[0], shape[1], shape[2], shape[3]});
  std::array<int64_t, 4> coordinates{first[0], first[1], first[2], first[3]};
  const Range interior = sweep.courses[2].interior();
  for (; begin < end; ++begin) {
    DepthwiseRow<T>(sweep, coordinates).compute(interior);
    for (size_t d = coordinates.size(); d-- > 0 && ++coordinates[d] == shape[d];)
      coordinates[d] = 0;
  }
}

}  // namespace

void convolve_patches(const Machine& machine, const Sweep& sweep) {
  const PatchProduct product(machine, sweep);
  machine.pool.parallel_for(product.task_count(), product.grain(), product);
}

void convolve_depthwise(const Machine& machine, const Sweep& sweep) {
  const int64_t width = sweep.courses[2].size;
  const auto convolve = sweep.dtype == DType::kF32 ? convolve_rows<float> : convolve_rows<double>;
  machine.pool.parallel_for(sweep.out.count() / width, grain_for_products(8 * width, sweep.taps()),
                            [&](int64_t begin, int64_t end) { convolve(sweep, begin, end); });
}

}  // namespace foothill::cpu
