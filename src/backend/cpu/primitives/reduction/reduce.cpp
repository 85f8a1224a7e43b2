// Outputs are taken in groups, and a group's elements in tiles, whose totals are merged in pairs.
// Where groups are few, each is also cut into parts for the threads. None of these borders depends
// on the number of threads.
#include "backend/cpu/tables/reduce.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "backend/cpu/primitives/primitives.h"
#include "backend/cpu/primitives/reduction/source.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

// The operands of the axes: the source, and the output or, in a reduced axis, the position.
constexpr size_t kSource = 0;
constexpr size_t kOutput = 1;
constexpr size_t kPosition = 1;

constexpr int64_t kShortestRun = 32;  // For a total of its own in each lane.
constexpr int64_t kNarrowestGroup = 8;
constexpr int64_t kEnoughPieces = 64;
constexpr int64_t kSmallestPart = 32 * kKiB;

// What is folded, and what happens to elements before that and to totals after it.
class Recipe {
 public:
  Recipe(const Reduce& reduce, DType source) : kind_(reduce.kind), order_(reduce.order) {
    dtype_ = maps_elements() ? DType::kF64 : kernel_dtype(reduce.dtype);
    // The totals are as wide either way, so these need no staging.
    if (kind_ == Reduce::Kind::kSum && dtype_ == DType::kI64 &&
        kernel_dtype(source) == DType::kI32) {
      dtype_ = DType::kI32;
    }
  }

  DType dtype() const { return dtype_; }
  bool maps_elements() const { return kind_ == Reduce::Kind::kNorm && order_ != 1 && order_ != 2; }
  bool gives_positions() const {
    return kind_ == Reduce::Kind::kPositionOfMax || kind_ == Reduce::Kind::kPositionOfMin;
  }

  Fold fold() const {
    switch (kind_) {
      case Reduce::Kind::kSum:
      case Reduce::Kind::kMean: return Fold::kSum;
      case Reduce::Kind::kMax: return Fold::kMax;
      case Reduce::Kind::kMin: return Fold::kMin;
      case Reduce::Kind::kPositionOfMax: return Fold::kPositionOfMax;
      case Reduce::Kind::kPositionOfMin: return Fold::kPositionOfMin;
      case Reduce::Kind::kProduct: return Fold::kProduct;
      case Reduce::Kind::kNorm: break;
    }
    if (std::isinf(order_)) return order_ > 0 ? Fold::kMax : Fold::kMin;
    if (order_ == 1) return Fold::kMagnitudes;
    return order_ == 2 ? Fold::kSquares : Fold::kSum;
  }

  void map_elements(double* elements, int64_t count) const {
    if (std::isinf(order_)) {
      replace(elements, count, [](double x) { return std::abs(x); });
    } else if (order_ == 0) {
      replace(elements, count, [](double x) { return x != 0 ? 1.0 : 0.0; });
    } else {
      replace(elements, count, [this](double x) { return std::pow(std::abs(x), order_); });
    }
  }

  void finish(Totals totals, int64_t count, int64_t reduced) const {
    auto* values = reinterpret_cast<double*>(totals.values);
    if (kind_ == Reduce::Kind::kMean) {
      replace(values, count, [=](double x) { return x / static_cast<double>(reduced); });
    } else if (kind_ == Reduce::Kind::kNorm && order_ == 2) {
      replace(values, count, [](double x) { return std::sqrt(x); });
    } else if (maps_elements() && order_ != 0 && !std::isinf(order_)) {
      replace(values, count, [this](double x) { return std::pow(x, 1 / order_); });
    }
  }

 private:
  template <class Function>
  static void replace(double* values, int64_t count, Function function) {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) values[i] = function(values[i]);
  }

  Reduce::Kind kind_;
  double order_;
  DType dtype_;
};

class Reduction {
 public:
  Reduction(const Kernels& kernels, const Recipe& recipe, const Operand& out, const Operand& source)
      : kernels_(kernels),
        recipe_(recipe),
        fold_(kernels.reduce->folds[static_cast<size_t>(recipe.fold())][ordinal(recipe.dtype())]),
        out_(out),
        source_(source) {
    choose_axes();
    choose_tiles();
  }

  void run(ThreadPool& pool) const {
    const int64_t groups = iteration_count(groups_);
    const int64_t tiles = iteration_count(tiles_);
    // A part is worth a thread, and much larger than the totals that it leaves to be merged.
    const int64_t parts = std::min(
        {ceil_div(kEnoughPieces, groups), tiles, reduced_ / 64, reduced_ * width_ / kSmallestPart});
    if (parts <= 1) {
      return pool.parallel_for(groups, grain_for(reduced_ * width_),
                               [&](int64_t begin, int64_t end) { run_groups(begin, end); });
    }
    const Scratch partial(groups * parts * totals_bytes());
    pool.parallel_for(groups * parts, 1, [&](int64_t begin, int64_t end) {
      const Scratch scratch(scratch_bytes());
      for (int64_t piece = begin; piece < end; ++piece) {
        const int64_t part = piece % parts;
        const int64_t first = tiles * part / parts;
        const Odometer group(groups_, piece / parts);
        Odometer tile(tiles_, first);
        fold_tiles(totals_at(partial.data(), piece), {group, tile, scratch.data()},
                   tiles * (part + 1) / parts - first);
      }
    });
    Odometer group(groups_);
    for (int64_t piece = 0; piece < groups * parts; piece += parts, group.advance()) {
      const Totals totals = totals_at(partial.data(), piece);
      for (int64_t part = 1; part < parts; ++part) {
        fold_.merge(totals, totals_at(partial.data(), piece + part), width_of(group));
      }
      store(totals, group);
    }
  }

 private:
  struct Walk {
    const Odometer& group;
    Odometer& tile;
    std::byte* scratch;  // A staged tile, and then totals for each level of pairs.
  };

  void choose_axes() {
    groups_ = axes_of(out_.shape(), {source_.strides(), out_.strides()});
    sort_by_stride(groups_, kSource);
    merge_adjacent(groups_);
    for (size_t d = source_.rank(); d-- > out_.rank(); reduced_ *= source_.shape()[d]) {
      if (source_.shape()[d] == 1) continue;
      tiles_.push_back(
          {source_.shape()[d], {source_.stride(d), recipe_.gives_positions() ? reduced_ : 0}});
    }
    if (!recipe_.gives_positions()) sort_by_stride(tiles_, kSource);
    merge_adjacent(tiles_);
    if (groups_.empty()) groups_.push_back(kUnitAxis);
    if (tiles_.empty()) tiles_.push_back(kUnitAxis);
    // Strided tiles are better than tiny ones.
    const auto is_tiny = [&] { return groups_[0].size * tiles_[0].size < 64; };
    if (is_tiny()) std::swap(groups_[0], groups_[longest_axis(groups_)]);
    if (is_tiny() && !recipe_.gives_positions()) {
      std::swap(tiles_[0], tiles_[longest_axis(tiles_)]);
    }
    kept_ = groups_[0];
    run_ = tiles_[0];
  }

  void choose_tiles() {
    const int64_t kept_stride = std::abs(kept_.strides[kSource]);
    const bool crosses = kept_stride != 0 && kept_stride < std::abs(run_.strides[kSource]);
    is_across_ = kept_.size >= kNarrowestGroup && (crosses || run_.size < kShortestRun);
    is_staged_ = source_.dtype != recipe_.dtype() || recipe_.maps_elements() ||
                 (is_across_ ? kept_ : run_).strides[kSource] != 1;
    const int64_t run = std::max<int64_t>(run_.size, 1);
    if (is_across_) {
      const int64_t widest = crosses ? 2 * kKiB : 256;
      width_ =
          std::min(kept_.size, round_up(ceil_div(kept_.size, ceil_div(kept_.size, widest)), 16));
      length_ = std::min(run, std::min<int64_t>(round_up(8 * kKiB / width_, 8), 256));
      tiles_in_sequence_ = kKiB / round_up(length_, 4);
    } else {
      width_ = crosses ? kept_.size : std::min(kept_.size, ceil_div(4 * kKiB, run));
      length_ = std::min(run, crosses ? kKiB : 4 * kKiB);
      tiles_in_sequence_ = 16;
    }
    groups_[0] = kept_.in_blocks(width_);
    tiles_[0] = run_.in_blocks(length_);
  }

  int64_t width_of(const Odometer& group) const {
    return std::min(width_, kept_.size - group.counter(0) * width_);
  }

  // Values and positions take at most eight bytes each.
  int64_t values_bytes() const { return round_up(8 * width_, kCacheLine); }
  int64_t totals_bytes() const { return (recipe_.gives_positions() ? 2 : 1) * values_bytes(); }
  int64_t stage_bytes() const {
    return is_staged_ ? round_up(width_ * length_ * size_of(recipe_.dtype()), kCacheLine) : 0;
  }
  int64_t scratch_bytes() const {
    const auto sequences = static_cast<uint64_t>(iteration_count(tiles_) / tiles_in_sequence_);
    return stage_bytes() + (1 + static_cast<int64_t>(std::bit_width(sequences))) * totals_bytes();
  }

  Totals totals_at(std::byte* first, int64_t index) const {
    std::byte* values = first + index * totals_bytes();
    return {values, reinterpret_cast<int64_t*>(values + values_bytes())};
  }

  void run_groups(int64_t begin, int64_t end) const {
    const Scratch scratch(scratch_bytes());
    const Totals totals = totals_at(scratch.data() + stage_bytes(), 0);
    const int64_t tiles = iteration_count(tiles_);
    Odometer group(groups_, begin);
    Odometer tile(tiles_);
    for (int64_t number = begin; number < end; ++number, group.advance()) {
      fold_tiles(totals, {group, tile, scratch.data()}, tiles);
      store(totals, group);
    }
  }

  // Sets the totals to those of the next `count` tiles.
  void fold_tiles(Totals totals, const Walk& walk, int64_t count, int64_t level = 1) const {
    const int64_t width = width_of(walk.group);
    if (count > tiles_in_sequence_) {
      const Totals later = totals_at(walk.scratch + stage_bytes(), level);
      fold_tiles(totals, walk, count - count / 2, level);
      fold_tiles(later, walk, count / 2, level + 1);
      return fold_.merge(totals, later, width);
    }
    fold_.start(totals, width);
    for (; count > 0; --count, walk.tile.advance()) fold_tile(totals, walk, width);
  }

  void fold_tile(Totals totals, const Walk& walk, int64_t width) const {
    Block block{source_.at(walk.group.offset(kSource) + walk.tile.offset(kSource)), source_.dtype,
                kept_.strides[kSource], run_.strides[kSource]};
    BlockShape shape{width, std::min(length_, run_.size - walk.tile.counter(0) * length_)};
    if (is_across_) {
      block = block.transposed();
      shape = shape.transposed();
    }
    if (is_staged_) {
      const Block staged{walk.scratch, recipe_.dtype(), shape.columns, 1};
      copy_block(kernels_, staged, block, shape);
      if (recipe_.maps_elements()) {
        recipe_.map_elements(reinterpret_cast<double*>(staged.data), shape.count());
      }
      block = staged;
    }
    (is_across_ ? fold_.across : fold_.along)(totals, block, shape, walk.tile.offset(kPosition));
  }

  void store(Totals totals, const Odometer& group) const {
    const int64_t width = width_of(group);
    recipe_.finish(totals, width, reduced_);
    const Block results =
        recipe_.gives_positions()
            ? Block{reinterpret_cast<std::byte*>(totals.positions), DType::kI64, 0, 1}
            : Block{totals.values, fold_.total, 0, 1};
    const int64_t stride = width == 1 ? 1 : kept_.strides[kOutput];
    copy_block(kernels_, {out_.at(group.offset(kOutput)), out_.dtype, 0, stride}, results,
               {1, width});
  }

  const Kernels& kernels_;
  const Recipe& recipe_;
  const FoldKernels& fold_;
  const Operand& out_;
  const Operand& source_;
  int64_t reduced_ = 1;  // Elements for each output.
  Axis kept_;            // A tile spans `width_` steps of this axis,
  Axis run_;             // and `length_` of this one.
  int64_t width_ = 0;
  int64_t length_ = 0;
  int64_t tiles_in_sequence_ = 0;
  bool is_across_ = false;  // Whether each lane has an output of its own.
  bool is_staged_ = false;
  Axes groups_;
  Axes tiles_;
};

// A complex layout as one of real numbers, with a first dimension for the two parts.
Layout layout_of_parts(const Layout& layout) {
  Layout parts{{2}, {1}};
  for (size_t d = 0; d < layout.rank(); ++d) {
    parts.shape.push_back(layout.shape[d]);
    parts.strides.push_back(layout.shape[d] > 1 ? 2 * layout.strides[d] : 0);
  }
  return parts;
}

DType dtype_of_parts(DType dtype) { return dtype == DType::kC64 ? DType::kF32 : DType::kF64; }

}  // namespace

// A mean or a norm has a float or complex dtype. Complex numbers have only sums and means, into a
// complex output.
Outcome run(const Machine& machine, const Reduce& reduce, Operands operands) {
  const Operand& out = operands[Reduce::kOut];
  if (out.count() == 0) return Outcome::kDone;
  const CastSource cast_source(machine, operands[Reduce::kSource], reduce.dtype);
  const Operand& source = cast_source.operand();
  if (kComplexTypes.contains(reduce.dtype)) {
    const Layout out_parts = layout_of_parts(*out.layout);
    const Layout source_parts = layout_of_parts(*source.layout);
    const std::array<Operand, 2> parts{
        {{out.data, dtype_of_parts(out.dtype), &out_parts},
         {source.data, dtype_of_parts(source.dtype), &source_parts}}};
    return run(machine, Reduce{reduce.kind, parts[1].dtype, reduce.rank}, parts);
  }
  const Recipe recipe(reduce, source.dtype);
  Reduction(machine.kernels, recipe, out, source).run(machine.pool);
  return Outcome::kDone;
}

}  // namespace foothill::cpu
