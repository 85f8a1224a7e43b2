// A convolution, as the product of its weights and its patches.
#include "backend/cpu/primitives/convolution/patches.h"

namespace foothill::cpu {
namespace {

using namespace patches;

// out [outputs, positions] = weights [outputs, taps] @ patches [taps, positions], for each group.
// A task computes some outputs for a piece of the positions, which may span several images.
class PatchProduct {
 public:
  PatchProduct(const Machine& machine, const Sweep& sweep)
      : machine_(machine),
        sweep_(sweep),
        tiles_(machine.kernels, sweep.weights.dtype),
        patches_(machine, sweep.source, tiles_.dtype, sweep.groups, sweep.axes,
                 Patches::Adjacent::kPositions),
        taps_(patches_.taps()),
        read_(patches_.positions()),
        written_(Walk::over_positions(*sweep.out.layout)),
        depth_(
            piece_size(std::ssize(taps_), kDeepest)),  // This alone decides how sums are rounded.
        padded_outputs_(round_up(sweep.outputs, tiles_.rows)),
        weights_(bytes_for({sweep.groups, padded_outputs_, std::ssize(taps_), tiles_.size}) +
                 kPanelOverrun) {
    const int64_t threads = machine.pool.threads();
    const int64_t most = std::min(tiles_.most_columns(depth_),
                                  tiles_.most_columns(std::min(sweep.outputs, kDeepest)));
    columns_ = piece_size(read_.count(), most, tiles_.columns);
    pieces_ = ceil_div(read_.count(), columns_);
    // Each part of the outputs packs the patches again, so there are no more than the threads need.
    const int64_t wanted = ceil_div(kTasksPerThread * threads, sweep.groups * pieces_);
    rows_ = piece_size(sweep.outputs,
                       std::clamp(ceil_div(sweep.outputs, wanted), kFewestRows, kMostRows),
                       tiles_.rows);
    parts_ = ceil_div(sweep.outputs, rows_);
  }

  void run() const {
    pack_weights();
    machine_.pool.parallel_for(sweep_.groups * parts_ * pieces_,
                               grain_for_products(rows_ * columns_, std::ssize(taps_)),
                               [&](int64_t begin, int64_t end) { run_tasks(begin, end); });
  }

 private:
  static constexpr int64_t kTasksPerThread = 6;
  static constexpr int64_t kFewestRows = 64;
  static constexpr int64_t kMostRows = 264;

  // The panels of these taps, from this output on.
  std::byte* weights_at(int64_t group, Range taps, int64_t output) const {
    return weights_.data() +
           ((group * std::ssize(taps_) + taps.begin) * padded_outputs_ + output * taps.size()) *
               tiles_.size;
  }

  void pack_weights() const {
    const Operand& weights = sweep_.weights;
    const std::vector<int64_t> outputs = Walk(weights.layout->dimensions(1, 2)).all();
    const std::vector<int64_t> offsets = Walk(weights.layout->dimensions(2, weights.rank())).all();
    const int64_t blocks = ceil_div(std::ssize(taps_), depth_);
    machine_.pool.parallel_for(
        sweep_.groups * blocks, grain_for(depth_ * sweep_.outputs),
        [&](int64_t begin, int64_t end) {
          for (int64_t block = begin; block < end; ++block) {
            const int64_t group = block / blocks;
            const Range taps = piece(block % blocks, depth_, std::ssize(taps_));
            pack(tiles_.dtype, weights_at(group, taps, 0), tiles_.rows,
                 weights.at(group * weights.stride(0)), outputs, part_of(offsets, taps));
          }
        });
  }

  void run_tasks(int64_t begin, int64_t end) const {
    const PanelMultiplier multiplier(tiles_, depth_, columns_);
    const int64_t pitch = padded_pitch(columns_, tiles_.dtype);
    const Scratch memory(rows_ * pitch * tiles_.size);
    const Block sums{memory.data(), tiles_.dtype, pitch, 1};
    const Block biases{sweep_.biases, tiles_.dtype, 1, 0};
    const Operand& out = sweep_.out;
    std::vector<int64_t> offsets;
    for (int64_t task = begin; task < end; ++task) {
      const Range positions = piece(task % pieces_, columns_, read_.count());
      const Range outputs = piece(task / pieces_ % parts_, rows_, sweep_.outputs);
      const int64_t group = task / pieces_ / parts_;
      const int64_t channel = group * sweep_.outputs + outputs.begin;
      // Whole tiles are the fastest, and the sums have room for them.
      const BlockShape shape{round_up(outputs.size(), tiles_.rows),
                             round_up(positions.size(), tiles_.columns)};
      read_.list(offsets, positions);
      copy_block(machine_.kernels, sums, biases.at(channel, 0), {outputs.size(), shape.columns});
      std::memset(sums.at(outputs.size(), 0).data, 0,
                  (shape.rows - outputs.size()) * pitch * tiles_.size);
      multiplier.multiply(
          sums, shape, {0, std::ssize(taps_)}, true,
          [&](Range taps) {
            return PanelMultiplier::Left{weights_at(group, taps, outputs.begin),
                                         taps.size() * tiles_.size};
          },
          [&](std::byte* panels, Range taps, Range some) {
            pack(tiles_.dtype, panels, tiles_.columns, patches_.of_group(group),
                 part_of(offsets, {some.begin, std::min(some.end, positions.size())}),
                 part_of(taps_, taps));
          });
      written_.for_each_run(positions, [&](int64_t offset, Range run) {
        const Block target{out.at(offset + channel * out.stride(1)), out.dtype, out.stride(1),
                           written_.step()};
        copy_block(machine_.kernels, target, sums.at(0, run.begin), {outputs.size(), run.size()});
      });
    }
  }

  const Machine& machine_;
  const Sweep& sweep_;
  Tiles tiles_;
  Patches patches_;
  std::vector<int64_t> taps_;
  Walk read_;
  Walk written_;
  int64_t depth_;
  int64_t padded_outputs_;
  Scratch weights_;
  int64_t columns_;  // Of a task.
  int64_t rows_;
  int64_t pieces_;  // Of the positions.
  int64_t parts_;   // Of the outputs.
};

}  // namespace

void convolve_patches(const Machine& machine, const Sweep& sweep) {
  PatchProduct(machine, sweep).run();
}

}  // namespace foothill::cpu
