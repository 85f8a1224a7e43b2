// A convolution, as the product of its patches and its weights.
#include "backend/cpu/primitives/convolution/patches.h"

namespace foothill::cpu {
namespace {

using namespace patches;

constexpr int64_t kTasksPerThread = 8;
// The weights are packed this much at a time.
constexpr int64_t kSlabBytes = 4 * kMiB;
// Of a box's copy of the source, and of its sums. A depthwise one reads its copy with little reuse.
constexpr int64_t kBoxBytes = 160 * kKiB;
constexpr int64_t kDepthwiseBoxBytes = 64 * kKiB;
// Fewer would not repay fetching the weights.
constexpr int64_t kFewestPositions = 200;

// sums [positions, outputs] = patches [positions, taps] @ weights [taps, outputs]. A task is a box
// and a part of one group's outputs. How they are cut does not change any sum.
class PatchProduct {
 public:
  PatchProduct(const Machine& machine, const Sweep& sweep, bool is_depthwise)
      : machine_(machine), sweep_(sweep), is_depthwise_(is_depthwise) {}

  void run() const {
    const int64_t parts = groups_ * group_parts_;
    const int64_t slab = piece_size(parts, std::max<int64_t>(kSlabBytes / part_bytes_, 1));
    const Scratch weights(slab * part_bytes_);
    for (int64_t first = 0; first < parts; first += slab) {
      const Range packed{first, std::min(first + slab, parts)};
      pack_weights(weights.data(), packed);
      machine_.pool.parallel_for(packed.size() * boxes_.count(),
                                 grain_for_products(box_size_ * part_size_, tap_count_ + 16),
                                 [&](int64_t begin, int64_t end) {
                                   run_tasks(weights.data(), packed, {begin, end});
                                 });
    }
  }

 private:
  int64_t most_positions() const {
    const int64_t threads = machine_.pool.threads();
    if (is_depthwise_) {
      return std::max(kTileRows,
                      positions_within(kDepthwiseBoxBytes, channels_ * tiles_.size, sweep_.axes));
    }
    const int64_t fitting =
        std::min(positions_within(kBoxBytes, channels_ * tiles_.size, sweep_.axes),
                 kBoxBytes / (block_columns_ * tiles_.size));
    const int64_t positions = sweep_.out.count() / sweep_.out.shape()[1];
    return std::max(kFewestPositions,
                    std::min(fitting, positions / ceil_div(kTasksPerThread * threads, groups_)));
  }

  // Each part copies the source again, so there are no more than the threads and the slab need.
  int64_t part_size() const {
    if (is_depthwise_) return channels_;
    const int64_t parts =
        ceil_div(kTasksPerThread * machine_.pool.threads(), groups_ * boxes_.count());
    const int64_t most =
        std::min(ceil_div(outputs_, parts), kSlabBytes / 2 / bytes_for({tap_count_, tiles_.size}));
    return std::min(outputs_,
                    piece_size(outputs_, std::max(most, 2 * tiles_.columns), tiles_.columns));
  }

  Range outputs_of(int64_t part) const { return piece(part % group_parts_, part_size_, outputs_); }

  Panels panels_at(std::byte* weights, int64_t number) const {
    Panels panels = panels_;
    panels.data = weights + number * part_bytes_;
    return panels;
  }

  void pack_weights(std::byte* memory, Range parts) const {
    const Operand& weights = sweep_.weights;
    const Walk taps(weights.layout->dimensions(2, weights.rank()));
    const int64_t stride = weights.stride(is_depthwise_ ? 0 : 1);
    const int64_t pieces = ceil_div(tap_count_, depth_);
    machine_.pool.parallel_for(
        parts.size() * pieces, grain_for(depth_ * part_size_), [&](int64_t begin, int64_t end) {
          for (int64_t task = begin; task < end; ++task) {
            const int64_t part = parts.begin + task / pieces;
            const Range outputs = outputs_of(part);
            const int64_t first = part / group_parts_ * weights.stride(0) + outputs.begin * stride;
            taps.for_each_run(
                piece(task % pieces, depth_, tap_count_), [&](int64_t offset, Range run) {
                  tiles_.pack(tiles_.from_row(panels_at(memory, task / pieces), run.begin),
                              {weights.at(first + offset), weights.dtype, taps.step(), stride},
                              {run.size(), outputs.size()});
                });
          }
        });
  }

  void run_tasks(std::byte* weights, Range parts, Range tasks) const {
    Patches patches(machine_.kernels, layout_);
    const int64_t columns = piece_size(part_size_, block_columns_, tiles_.columns);
    const int64_t pitch = padded_pitch(columns, tiles_.dtype);
    const Scratch memory(box_size_ * pitch * tiles_.size);
    const Block sums{memory.data(), tiles_.dtype, pitch, 1};
    // Neighbouring tasks share their copy of the source if they can, and else their padding.
    const bool shares_copies = !is_depthwise_ && groups_ == 1;
    for (int64_t task = tasks.begin; task < tasks.end; ++task) {
      const int64_t number = shares_copies ? task % parts.size() : task / boxes_.count();
      const Box box = boxes_[shares_copies ? task / parts.size() : task % boxes_.count()];
      const int64_t group = (parts.begin + number) / group_parts_;
      const Range outputs = outputs_of(parts.begin + number);
      patches.load(box, is_depthwise_ ? outputs : piece(group, channels_, groups_ * channels_));
      for (int64_t done = 0; done < outputs.size(); done += columns) {
        const int64_t first = group * outputs_ + outputs.begin + done;
        const Range channels{first, first + std::min(columns, outputs.size() - done)};
        multiply(sums, patches, panels_at(weights, number), done, channels);
        const Region target(sweep_.out, box, channels);
        const Dims& shape = target.layout.shape;
        const Layout dense{shape,
                           {shape[2] * shape[3] * shape[4] * pitch, 1, shape[3] * shape[4] * pitch,
                            shape[4] * pitch, pitch}};
        copy_serially(machine_.kernels, target.operand(), {sums.data, sums.dtype, &dense});
      }
    }
  }

  // For some of out's channels, whose weights begin at this column of the panels.
  void multiply(const Block& sums, Patches& patches, const Panels& weights, int64_t column,
                Range channels) const {
    const std::vector<int64_t>& positions = patches.positions();
    const Block biases = Block{sweep_.biases, tiles_.dtype, 0, 1}.at(0, channels.begin);
    const std::byte* source = patches.data() + (is_depthwise_ ? column * tiles_.size : 0);
    for (int64_t tap = 0; tap < tap_count_; tap += depth_) {
      (is_depthwise_ ? tiles_.kernels.columnwise : tiles_.kernels.indirect)(
          {sums,
           tap == 0 ? biases : sums,
           {.data = source, .rows = positions.data(), .depths = &layout_.taps()[tap]},
           tiles_.factor(weights, tap, column),
           std::ssize(positions),
           channels.size(),
           std::min(depth_, tap_count_ - tap)});
    }
  }

  const Machine& machine_;
  const Sweep& sweep_;
  bool is_depthwise_;
  Tiles tiles_{machine_.kernels, sweep_.weights.dtype};
  // A depthwise convolution counts as one group, whose outputs each read a channel of their own.
  int64_t groups_ = is_depthwise_ ? 1 : sweep_.groups;
  int64_t outputs_ = is_depthwise_ ? sweep_.groups : sweep_.outputs;
  int64_t channels_ =  // Of a copy of the source.
      is_depthwise_ ? depthwise_channels(tiles_, outputs_, sweep_.out.shape()) : sweep_.inputs;
  int64_t tap_count_ = sweep_.weights.layout->dimensions(2, sweep_.weights.rank()).count();
  int64_t depth_ = tiles_.depth_for(tap_count_);
  int64_t block_columns_ = std::min(outputs_, tiles_.most_columns(std::max<int64_t>(depth_, 256)));
  Boxes boxes_ =
      boxes_for(sweep_.out.shape(), most_positions(), channels_* tiles_.size, sweep_.axes);
  int64_t box_size_ = count_of(boxes_[0]);
  PatchLayout layout_{is_depthwise_ ? PatchLayout::Kind::kDepthwise : PatchLayout::Kind::kPatches,
                      sweep_.source,
                      tiles_,
                      sweep_.axes,
                      boxes_[0],
                      channels_};
  int64_t part_size_ = part_size();
  int64_t group_parts_ = ceil_div(outputs_, part_size_);
  Panels panels_ = tiles_.panels_for({tap_count_, part_size_});
  int64_t part_bytes_ = tiles_.bytes_of(panels_, part_size_);
};

}  // namespace

void convolve_patches(const Machine& machine, const Sweep& sweep, bool is_depthwise) {
  PatchProduct(machine, sweep, is_depthwise).run();
}

}  // namespace foothill::cpu
