// The gradient of a convolution's weights.
#include "backend/cpu/primitives/convolution/patches.h"
#include "backend/cpu/primitives/substitute.h"

namespace foothill::cpu {
namespace {

using namespace patches;

// out [outputs, taps] = gradient [outputs, positions] @ patches [positions, taps], for each group.
// A small out is summed in several shares of the positions, whose borders depend on shapes alone.
class GradientProduct {
 public:
  GradientProduct(const Machine& machine, const WeightGradient& primitive, Operands operands)
      : machine_(machine),
        out_(operands[WeightGradient::kOut]),
        groups_(primitive.groups),
        outputs_(out_.shape()[0] / groups_),
        tiles_(machine.kernels, summing_dtype(operands.subspan(1))),
        patches_(machine, operands[WeightGradient::kSource], tiles_.dtype, groups_,
                 axes(primitive.window, operands), Patches::Adjacent::kChannels),
        gradient_(operands[WeightGradient::kGradOutput], tiles_.dtype, true),
        taps_(patches_.taps()),
        channels_(Walk({{outputs_}, {gradient_.operand().stride(1)}}).all()),
        in_patches_(patches_.positions()),
        in_gradient_(Walk::over_positions(*gradient_.loaded(machine).layout)),
        rows_(piece_size(outputs_, kMostRows, tiles_.rows)),
        columns_(piece_size(std::ssize(taps_), kMostColumns, tiles_.columns)),
        parts_(ceil_div(outputs_, rows_)),
        pieces_(ceil_div(std::ssize(taps_), columns_)),
        share_(piece_size(in_patches_.count(),
                          std::max(ceil_div(in_patches_.count(),
                                            ceil_div(kEnoughTasks, groups_ * parts_ * pieces_)),
                                   kDeepest))),
        shares_(ceil_div(in_patches_.count(), share_)),
        pitch_(padded_pitch(std::ssize(taps_), tiles_.dtype)),
        sums_(bytes_for({shares_, out_.shape()[0], pitch_, tiles_.size})) {}

  void run() const {
    machine_.pool.parallel_for(shares_ * groups_ * parts_ * pieces_,
                               grain_for_products(rows_ * columns_, share_),
                               [&](int64_t begin, int64_t end) { run_tasks(begin, end); });
    if (shares_ > 1) tiles_.dtype == DType::kF32 ? add_shares<float>() : add_shares<double>();
    const Dims& shape = out_.shape();
    const Layout channels_last{
        shape, {pitch_, 1, shape[3] * shape[4] * shape[1], shape[4] * shape[1], shape[1]}};
    copy_operand(machine_, out_, {sums_.data(), tiles_.dtype, &channels_last});
  }

 private:
  static constexpr int64_t kEnoughTasks = 24;
  static constexpr int64_t kMostRows = 132;
  static constexpr int64_t kMostColumns = 1152;

  static std::array<SweptAxis, 3> axes(const Window& window, Operands operands) {
    std::array<SweptAxis, 3> all{};
    for (size_t d = 0; d < all.size(); ++d) {
      all[d] = {operands[WeightGradient::kSource].shape()[2 + d],
                operands[WeightGradient::kGradOutput].shape()[2 + d],
                operands[WeightGradient::kOut].shape()[2 + d],
                -int64_t{window.padding[d]},
                window.stride[d],
                window.dilation[d]};
    }
    return all;
  }

  void run_tasks(int64_t begin, int64_t end) const {
    const int64_t depth = piece_size(share_, kDeepest);
    const PanelMultiplier multiplier(tiles_, depth, columns_);
    const Scratch left(rows_ * depth * tiles_.size + kPanelOverrun);
    const Block all_sums{sums_.data(), tiles_.dtype, pitch_, 1};
    const Operand& gradient = gradient_.operand();
    std::vector<int64_t> offsets;
    for (int64_t task = begin; task < end; ++task) {
      const Range taps = piece(task % pieces_, columns_, std::ssize(taps_));
      const Range outputs = piece(task / pieces_ % parts_, rows_, outputs_);
      const int64_t matrix = task / pieces_ / parts_;
      const int64_t group = matrix % groups_;
      const Range share = piece(matrix / groups_, share_, in_patches_.count());
      multiplier.multiply(
          all_sums.at(matrix * outputs_ + outputs.begin, taps.begin), {outputs.size(), taps.size()},
          share, false,
          [&](Range positions) {
            in_gradient_.list(offsets, positions);
            pack(tiles_.dtype, left.data(), tiles_.rows,
                 gradient.at(group * outputs_ * gradient.stride(1)), part_of(channels_, outputs),
                 offsets);
            in_patches_.list(offsets, positions);
            return PanelMultiplier::Left{left.data(), positions.size() * tiles_.size};
          },
          [&](std::byte* panels, Range /*positions*/, Range some) {
            pack(tiles_.dtype, panels, tiles_.columns, patches_.of_group(group),
                 part_of(part_of(taps_, taps), some), offsets);
          });
    }
  }

  // To the first, in order.
  template <class T>
  void add_shares() const {
    const int64_t rows = out_.shape()[0];
    const int64_t count = std::ssize(taps_);
    machine_.pool.parallel_for(rows, grain_for(shares_ * count), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        T* total = sums_.as<T>() + row * pitch_;
        for (int64_t share = 1; share < shares_; ++share) {
          const T* terms = total + share * rows * pitch_;
#pragma omp simd
          for (int64_t i = 0; i < count; ++i) total[i] += terms[i];
        }
      }
    });
  }

  const Machine& machine_;
  const Operand& out_;
  int64_t groups_;
  int64_t outputs_;  // Of a group.
  Tiles tiles_;
  Patches patches_;
  Substitute gradient_;
  std::vector<int64_t> taps_;
  std::vector<int64_t> channels_;  // Of a group, in the gradient.
  Walk in_patches_;
  Walk in_gradient_;
  int64_t rows_;  // Of a task.
  int64_t columns_;
  int64_t parts_;   // Of the outputs.
  int64_t pieces_;  // Of the taps.
  int64_t share_;
  int64_t shares_;
  int64_t pitch_;
  Scratch sums_;  // [shares, groups, outputs, taps]
};

}  // namespace

Outcome run(const Machine& machine, const WeightGradient& gradient, Operands operands) {
  const Operand& out = operands[WeightGradient::kOut];
  if (out.count() == 0) return Outcome::kDone;
  if (operands[WeightGradient::kSource].count() == 0 ||
      operands[WeightGradient::kGradOutput].count() == 0) {
    fill_operand(machine, out, 0);
  } else {
    GradientProduct(machine, gradient, operands).run();
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
