// The gradient of a convolution's weights.
#include "backend/cpu/primitives/convolution/patches.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

using namespace patches;

constexpr int64_t kEnoughTasks = 16;
constexpr int64_t kSharedBytes = 8 * kMiB;  // Of all shares' sums.
// Of a task's sums. With its copy of the source and its panels, they stay in the second-level
// cache.
constexpr int64_t kMostOutputs = 128;
constexpr int64_t kSumBytes = 192 * kKiB;
constexpr int64_t kBoxBytes = 160 * kKiB;
constexpr int64_t kDepthwiseBoxBytes = 48 * kKiB;
constexpr int64_t kFewestPositions = 128;
constexpr int64_t kMostPositions = 576;

// sums [taps, outputs] = patches [taps, positions] @ gradient [positions, outputs], for each part
// of a group's inputs and outputs. If parts are few, each is summed in several shares of the boxes.
// The boxes and shares decide how sums are rounded, and follow from the shapes alone.
class GradientProduct {
 public:
  GradientProduct(const Machine& machine, const Operand& out, const Operand& source,
                  const Operand& gradient, int64_t groups, const std::array<SweptAxis, 3>& axes)
      : machine_(machine),
        out_(out),
        source_(source),
        gradient_(gradient),
        axes_(axes),
        tiles_(machine.kernels, summing_dtype(std::array{source, gradient})),
        is_depthwise_(is_depthwise(tiles_, groups, out.shape()[1], out.shape()[0] / groups)),
        groups_(is_depthwise_ ? 1 : groups) {}

  void run() const {
    const Scratch shared(shares_ > 1 ? bytes_for({parts_, shares_, sum_bytes_}) : 0);
    machine_.pool.parallel_for(
        parts_ * shares_,
        grain_for_products(share_size_ * box_size_ * part_outputs_, window_ * part_inputs_ + 16),
        [&](int64_t begin, int64_t end) {
          run_tasks({begin, end}, shared.data());
        });
    if (shares_ == 1) return;
    machine_.pool.parallel_for(
        parts_, grain_for(shares_ * sum_bytes_ / 8), [&](int64_t begin, int64_t end) {
          for (int64_t number = begin; number < end; ++number) {
            std::byte* sums = shared.data() + number * shares_ * sum_bytes_;
            tiles_.dtype == DType::kF32 ? add_shares<float>(sums) : add_shares<double>(sums);
            store(part(number), sums);
          }
        });
  }

 private:
  struct Part {
    Range outputs;   // Of all groups.
    Range inputs;    // Of its own.
    Range channels;  // Of the source.
  };

  Part part(int64_t number) const {
    const int64_t group = number / output_pieces_ / input_pieces_;
    const Range outputs = piece(number % output_pieces_, part_outputs_, outputs_);
    const Range inputs = piece(number / output_pieces_ % input_pieces_, part_inputs_, inputs_);
    const auto moved = [](Range range, int64_t by) {
      return Range{range.begin + by, range.end + by};
    };
    return {moved(outputs, group * outputs_), inputs,
            is_depthwise_ ? outputs : moved(inputs, group * inputs_)};
  }

  int64_t most_positions() const {
    const int64_t bytes = is_depthwise_ ? kDepthwiseBoxBytes : kBoxBytes;
    return std::clamp(std::min(positions_within(bytes, channels_ * tiles_.size, axes_),
                               bytes / (part_outputs_ * tiles_.size)),
                      kFewestPositions, kMostPositions);
  }

  void run_tasks(Range tasks, std::byte* shared) const {
    Patches patches(machine_.kernels, layout_);
    Panels panels = tiles_.panels_for({box_size_, part_outputs_});
    const int64_t panel_bytes = tiles_.bytes_of(panels, part_outputs_);
    const Scratch memory(panel_bytes + (shares_ > 1 ? 0 : sum_bytes_));
    panels.data = memory.data();
    for (int64_t task = tasks.begin; task < tasks.end; ++task) {
      const Part own = part(task / shares_);
      const Block sums{shares_ > 1 ? shared + task * sum_bytes_ : memory.data() + panel_bytes,
                       tiles_.dtype, pitch_, 1};
      const Range share = piece(task % shares_, share_size_, boxes_.count());
      for (int64_t number = share.begin; number < share.end; ++number) {
        const Box box = boxes_[number];
        pack_gradient(panels, Region(gradient_, box, own.outputs));
        patches.load(box, own.channels);
        std::array<Upcoming, 2> next{};
        if (number + 1 < share.end) {
          const Box after = boxes_[number + 1];
          next = {Region(gradient_, after, own.outputs).upcoming(),
                  layout_.upcoming(after, own.channels)};
        }
        // Whole vectors are the quickest, and the sums have room for them.
        (is_depthwise_ ? tiles_.kernels.columnwise : tiles_.kernels.indirect)(
            {sums,
             number > share.begin ? sums : Block{},
             {.data = patches.data(),
              .rows = layout_.taps().data(),
              .depths = patches.positions().data()},
             tiles_.factor(panels),
             own.inputs.size() * window_,
             round_up(own.outputs.size(), tiles_.kernels.lanes),
             count_of(box),
             next});
      }
      if (shares_ == 1) store(own, sums.data);
    }
  }

  void pack_gradient(const Panels& panels, Region region) const {
    const int64_t outputs = std::exchange(region.layout.shape[1], 1);
    const Walk walk(region.layout);
    walk.for_each_run({0, walk.count()}, [&](int64_t offset, Range run) {
      tiles_.pack(tiles_.from_row(panels, run.begin),
                  {region.operand().at(offset), region.dtype, walk.step(), gradient_.stride(1)},
                  {run.size(), outputs});
    });
  }

  // To the first, in order.
  template <class T>
  void add_shares(std::byte* sums) const {
    const int64_t count = sum_bytes_ / tiles_.size;
    T* total = reinterpret_cast<T*>(sums);
    for (int64_t share = 1; share < shares_; ++share) {
      const T* terms = total + share * count;
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) total[i] += terms[i];
    }
  }

  void store(const Part& own, std::byte* sums) const {
    const Dims& shape = out_.shape();
    const Region target(out_, {own.outputs, {0, shape[2]}, {0, shape[3]}, {0, shape[4]}},
                        own.inputs);
    const Layout turned{
        target.layout.shape,
        {1, window_ * pitch_, shape[3] * shape[4] * pitch_, shape[4] * pitch_, pitch_}};
    copy_serially(machine_.kernels, target.operand(), {sums, tiles_.dtype, &turned});
  }

  const Machine& machine_;
  const Operand& out_;
  const Operand& source_;
  const Operand& gradient_;
  std::array<SweptAxis, 3> axes_;
  Tiles tiles_;
  bool is_depthwise_;
  int64_t groups_;  // A depthwise convolution counts as one.
  int64_t outputs_ = out_.shape()[0] / groups_;
  int64_t inputs_ = out_.shape()[1];
  int64_t window_ = axes_[0].taps * axes_[1].taps * axes_[2].taps;

  int64_t part_outputs_ =
      is_depthwise_ ? depthwise_channels(tiles_, outputs_, gradient_.shape())
                    : std::min(outputs_, piece_size(outputs_, kMostOutputs, tiles_.columns));
  int64_t pitch_ = padded_pitch(part_outputs_, tiles_.dtype);
  int64_t part_inputs_ = std::min(
      inputs_,
      piece_size(inputs_,
                 std::max<int64_t>(kSumBytes / bytes_for({window_, part_outputs_, tiles_.size}), 1),
                 window_ < 64 ? 2 : 1));
  int64_t sum_bytes_ = bytes_for({part_inputs_, window_, pitch_, tiles_.size});
  int64_t output_pieces_ = ceil_div(outputs_, part_outputs_);
  int64_t input_pieces_ = ceil_div(inputs_, part_inputs_);
  int64_t parts_ = groups_ * output_pieces_ * input_pieces_;

  int64_t channels_ = is_depthwise_ ? part_outputs_ : part_inputs_;  // Of a copy of the source.
  Boxes boxes_ = boxes_for(gradient_.shape(), most_positions(), channels_* tiles_.size, axes_);
  int64_t box_size_ = count_of(boxes_[0]);
  int64_t share_size_ = ceil_div(
      boxes_.count(),
      std::clamp<int64_t>(kSharedBytes / sum_bytes_ / parts_, 1, ceil_div(kEnoughTasks, parts_)));
  int64_t shares_ = ceil_div(boxes_.count(), share_size_);
  PatchLayout layout_{is_depthwise_ ? PatchLayout::Kind::kDepthwise : PatchLayout::Kind::kPatches,
                      source_,
                      tiles_,
                      axes_,
                      boxes_[0],
                      channels_};
};

void find_gradient(const Machine& machine, const WeightGradient& primitive, Operands operands) {
  const Operand& out = operands[WeightGradient::kOut];
  const Operand& source = operands[WeightGradient::kSource];
  const Operand& gradient = operands[WeightGradient::kGradOutput];
  const Window& window = primitive.window;
  std::array<SweptAxis, 3> axes{};
  for (size_t d = 0; d < axes.size(); ++d) {
    axes[d] = {source.shape()[2 + d],       gradient.shape()[2 + d], out.shape()[2 + d],
               -int64_t{window.padding[d]}, window.stride[d],        window.dilation[d]};
  }
  // With a window of one element the factors can swap, so that the smaller one is transposed.
  const int64_t inputs = out.shape()[1];
  if (primitive.groups == 1 && are_pointwise(axes) && inputs < out.shape()[0] && inputs >= 16) {
    Layout turned = *out.layout;
    std::swap(turned.shape[0], turned.shape[1]);
    std::swap(turned.strides[0], turned.strides[1]);
    return GradientProduct(machine, {out.data, out.dtype, &turned}, gradient, source, 1, axes)
        .run();
  }
  GradientProduct(machine, out, source, gradient, primitive.groups, axes).run();
}

}  // namespace

Outcome run(const Machine& machine, const WeightGradient& gradient, Operands operands) {
  const Operand& out = operands[WeightGradient::kOut];
  if (out.count() == 0) return Outcome::kDone;
  if (operands[WeightGradient::kSource].count() == 0 ||
      operands[WeightGradient::kGradOutput].count() == 0) {
    fill_operand(machine, out, 0);
  } else {
    find_gradient(machine, gradient, operands);
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
