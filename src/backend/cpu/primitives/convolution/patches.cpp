// Convolutions and their weights' gradients as matrix products. The matrix of patches is never
// made: in a padded copy of the source, its elements lie at the sum of two offsets, one for the tap
// and one for the position. The panels of the tile kernels are packed straight from there.
#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/primitives/convolution/sweep.h"
#include "backend/cpu/primitives/matmul/gemm.h"
#include "backend/cpu/primitives/substitute.h"
#include "backend/cpu/staging.h"
#include "base/axes.h"

namespace foothill::cpu {
namespace {

using OffsetSpan = std::span<const int64_t>;

// A block of panels is at most this deep, and stays in the second-level cache.
constexpr int64_t kDeepest = 320;
constexpr int64_t kBlockBytes = 144 * kKiB;

// The size of the fewest equal pieces of at most about `most`, as a multiple of `step`.
int64_t piece_size(int64_t whole, int64_t most, int64_t step = 1) {
  return round_up(ceil_div(whole, ceil_div(whole, most)), step);
}

Range piece(int64_t number, int64_t size, int64_t whole) {
  return {number * size, std::min((number + 1) * size, whole)};
}

OffsetSpan part_of(OffsetSpan offsets, Range range) {
  return offsets.subspan(range.begin, range.size());
}

// Repeated elements can ask for more than any memory, and then the allocation fails.
int64_t bytes_for(std::initializer_list<int64_t> factors) {
  int64_t bytes = 1;
  for (const int64_t factor : factors) {
    if (__builtin_mul_overflow(bytes, factor, &bytes) || bytes > kMaxSpanBytes)
      return kMaxSpanBytes;
  }
  return bytes;
}

// The elements of some dimensions, in row-major order.
class Walk {
 public:
  explicit Walk(const Layout& layout)
      : count_(layout.count()), outer_(axes_of(layout.shape, {&layout.strides})) {
    merge_adjacent(outer_);
    run_ = extract_axis(outer_);
  }

  // Of [N, C, D, H, W], without the channels.
  static Walk over_positions(Layout layout) {
    layout.shape[1] = 1;
    return Walk(layout);
  }

  int64_t count() const { return count_; }
  int64_t step() const { return run_.strides[0]; }

  // Calls visit(the first offset, which of the range's elements) for those that are step() apart.
  void for_each_run(Range range, FunctionRef<void(int64_t, Range)> visit) const {
    Odometer line(outer_, range.begin / run_.size);
    int64_t skipped = range.begin % run_.size;
    for (int64_t done = 0; done < range.size(); line.advance(), skipped = 0) {
      const int64_t count = std::min(run_.size - skipped, range.size() - done);
      visit(line.offset(0) + skipped * step(), {done, done + count});
      done += count;
    }
  }

  void list(std::vector<int64_t>& offsets, Range range) const {
    offsets.resize(range.size());
    for_each_run(range, [&, gap = step()](int64_t offset, Range run) {
      for (int64_t i = run.begin; i < run.end; ++i, offset += gap) offsets[i] = offset;
    });
  }

  std::vector<int64_t> all() const {
    std::vector<int64_t> offsets;
    list(offsets, {0, count_});
    return offsets;
  }

 private:
  int64_t count_;
  Axes outer_;
  Axis run_{};
};

// How the copy holds one dimension. It is cut into strands of elements that are a step apart in the
// source, so that neighbouring positions are neighbours. Taps share a strand if they overlap on it.
struct Strands {
  explicit Strands(const Course& given) : course(given), gap(std::abs(given.spacing)) {
    const int64_t common = std::gcd(course.step, gap);
    shift = gap / common;
    count = shift <= course.size ? std::min(course.step / common, course.taps) : course.taps;
    length = course.size + (course.taps - 1) / count * shift;
  }

  int64_t extent() const { return count * length; }

  int64_t place_of(int64_t tap) const {
    const int64_t rank = course.spacing > 0 ? tap : course.taps - 1 - tap;
    return rank % count * length + rank / count * shift;
  }

  // Where in the source a strand begins, which may be outside.
  int64_t origin_of(int64_t strand) const {
    return course.source_of(0, course.spacing > 0 ? 0 : course.taps - 1) + strand * gap;
  }

  Range inside(int64_t strand) const {
    const int64_t origin = origin_of(strand);
    return {ceil_div(-origin, course.step),
            std::min(length, ceil_div(course.source_size - origin, course.step))};
  }

  Course course;
  int64_t gap;
  int64_t shift;  // From one tap of a strand to its next.
  int64_t count;
  int64_t length;
};

// The padded copy of a source, in the sums' type.
class Patches {
 public:
  // Whichever goes across the panels should be adjacent in memory.
  enum class Adjacent : uint8_t { kPositions, kChannels };

  Patches(const Machine& machine, const Operand& source, DType dtype, int64_t groups,
          const std::array<Course, 3>& courses, Adjacent adjacent)
      : strands_{Strands(courses[0]), Strands(courses[1]), Strands(courses[2])},
        dtype_(dtype),
        adjacent_(adjacent),
        memory_(bytes_for({size_of(dtype), source.shape()[0], source.shape()[1],
                           strands_[0].extent(), strands_[1].extent(), strands_[2].extent()})),
        layout_(dense_layout(source.shape()[0], groups, source.shape()[1] / groups)) {
    if (is_padded()) {
      machine.pool.parallel_for(
          layout_.count() * size_of(dtype), 8 * kParallelGrain,
          [&](int64_t begin, int64_t end) { std::memset(memory_.data() + begin, 0, end - begin); });
    }
    for (int64_t d = 0; d < strands_[0].count; ++d) {
      for (int64_t h = 0; h < strands_[1].count; ++h) {
        for (int64_t w = 0; w < strands_[2].count; ++w) load(machine, source, {d, h, w});
      }
    }
  }

  const std::byte* of_group(int64_t group) const { return at(group * layout_.strides[1]); }

  // Of all images.
  Walk positions() const {
    const Dims& strides = layout_.strides;
    return Walk({{layout_.shape[0], strands_[0].course.size, strands_[1].course.size,
                  strands_[2].course.size},
                 {strides[0], strides[3], strides[4], strides[5]}});
  }

  // Of a group: [channels, D, H, W], or [D, H, W, channels] if those are adjacent.
  std::vector<int64_t> taps() const {
    std::vector<int64_t> offsets{0};
    const auto add_dimension = [&](int64_t count, FunctionRef<int64_t(int64_t)> offset_of) {
      std::vector<int64_t> inner(count);
      for (int64_t i = 0; i < count; ++i) inner[i] = offset_of(i);
      std::vector<int64_t> sums;
      sums.reserve(offsets.size() * count);
      for (const int64_t outer : offsets) {
        for (const int64_t offset : inner) sums.push_back(outer + offset);
      }
      offsets = std::move(sums);
    };
    const auto channel = [&](int64_t i) { return i * layout_.strides[2]; };
    if (adjacent_ == Adjacent::kPositions) add_dimension(layout_.shape[2], channel);
    for (size_t d = 0; d < strands_.size(); ++d) {
      add_dimension(strands_[d].course.taps, [&](int64_t tap) {
        return strands_[d].place_of(tap) * layout_.strides[3 + d];
      });
    }
    if (adjacent_ == Adjacent::kChannels) add_dimension(layout_.shape[2], channel);
    return offsets;
  }

 private:
  std::byte* at(int64_t offset) const { return memory_.data() + offset * size_of(dtype_); }

  Layout dense_layout(int64_t images, int64_t groups, int64_t channels) const {
    Layout layout = Layout::row_major({images, groups, channels, strands_[0].extent(),
                                       strands_[1].extent(), strands_[2].extent()});
    if (adjacent_ == Adjacent::kChannels) {
      layout.strides[2] = 1;
      for (size_t d = 3; d < layout.rank(); ++d) layout.strides[d] *= channels;
    }
    return layout;
  }

  bool is_padded() const {
    return std::any_of(strands_.begin(), strands_.end(), [](const Strands& each) {
      return each.inside(0).begin > 0 || each.inside(each.count - 1).end < each.length;
    });
  }

  void load(const Machine& machine, const Operand& source,
            const std::array<int64_t, 3>& strand) const {
    Layout to = layout_;
    Layout from{{}, {source.stride(0), source.stride(1) * layout_.shape[2], source.stride(1)}};
    int64_t first_to = 0;
    int64_t first_from = 0;
    for (size_t d = 0; d < strand.size(); ++d) {
      const Strands& along = strands_[d];
      const Range inside = along.inside(strand[d]);
      if (inside.empty()) return;
      to.shape[3 + d] = inside.size();
      first_to += (strand[d] * along.length + inside.begin) * to.strides[3 + d];
      first_from +=
          (along.origin_of(strand[d]) + inside.begin * along.course.step) * source.stride(2 + d);
      // A step that is never taken may be large enough to overflow.
      from.strides.push_back(inside.size() > 1 ? along.course.step * source.stride(2 + d) : 0);
    }
    from.shape = to.shape;
    copy_operand(machine, {at(first_to), dtype_, &to},
                 {source.at(first_from), source.dtype, &from});
  }

  std::array<Strands, 3> strands_;
  DType dtype_;
  Adjacent adjacent_;
  Scratch memory_;
  Layout layout_;  // [N, groups, channels, D, H, W]
};

// Fills some lanes of a panel. Runs of `Run` lanes are neighbours in the source.
template <class T, int64_t Lanes, int64_t Run>
void pack_lanes(T* panel, int64_t width, const T* data, const int64_t* lanes, OffsetSpan depths) {
  std::array<int64_t, Lanes / Run> starts;
  for (int64_t i = 0; i < Lanes / Run; ++i) starts[i] = lanes[i * Run];
  for (const int64_t depth : depths) {
    const T* source = data + depth;
#pragma GCC unroll 16
    for (int64_t i = 0; i < Lanes / Run; ++i)
      std::memcpy(panel + i * Run, source + starts[i], Run * sizeof(T));
    panel += width;
  }
}

template <class T, int64_t Lanes>
void pack_quads(T* panel, int64_t width, const T* data, const int64_t* lanes, OffsetSpan depths) {
  bool are_neighbours = true;
  for (int64_t i = 0; i < Lanes; ++i) are_neighbours &= lanes[i] == lanes[i - i % 4] + i % 4;
  (are_neighbours ? pack_lanes<T, Lanes, 4> : pack_lanes<T, Lanes, 1>)(panel, width, data, lanes,
                                                                       depths);
}

// Element (lane, depth) is at the sum of their offsets. The last lane fills the last panel.
template <class T>
void pack_panels(std::byte* panels, int64_t width, const std::byte* source, OffsetSpan lanes,
                 OffsetSpan depths) {
  const T* data = reinterpret_cast<const T*>(source);
  T* panel = reinterpret_cast<T*>(panels);
  SmallVector<int64_t, 32> own(width, 0);
  for (int64_t first = 0; first < std::ssize(lanes);
       first += width, panel += width * std::ssize(depths)) {
    for (int64_t i = 0; i < width; ++i) own[i] = lanes[std::min(first + i, std::ssize(lanes) - 1)];
    int64_t i = 0;
    for (; i + 16 <= width; i += 16) pack_quads<T, 16>(panel + i, width, data, &own[i], depths);
    for (; i + 8 <= width; i += 8) pack_quads<T, 8>(panel + i, width, data, &own[i], depths);
    for (; i + 6 <= width; i += 6) pack_lanes<T, 6, 1>(panel + i, width, data, &own[i], depths);
    for (; i < width; ++i) pack_lanes<T, 1, 1>(panel + i, width, data, &own[i], depths);
  }
}

// The tile kernel of one dtype, for blocks of panels.
struct Tiles : TileKernel {
  Tiles(const Kernels& kernels, DType type)
      : TileKernel(kernels.matmul->tile[ordinal(type)]),
        dtype(type),
        size(size_of(type)),
        pack(type == DType::kF32 ? pack_panels<float> : pack_panels<double>) {}

  // Of a block of this depth.
  int64_t most_columns(int64_t depth) const {
    return std::clamp<int64_t>(kBlockBytes / (depth * size * columns), 1, 32) * columns;
  }

  void multiply_block(const Block& sums, BlockShape shape, const std::byte* a, const std::byte* b,
                      int64_t depth, bool accumulate) const {
    for (int64_t row = 0; row < shape.rows; row += rows) {
      for (int64_t column = 0; column < shape.columns; column += columns) {
        multiply(sums.at(row, column),
                 {std::min(rows, shape.rows - row), std::min(columns, shape.columns - column)},
                 a + row * depth * size, b + column * depth * size, depth, accumulate);
      }
    }
  }

  DType dtype;
  int64_t size;
  decltype(&pack_panels<float>) pack;
};

// out [outputs, positions] = weights [outputs, taps] @ patches [taps, positions], for each group.
// A task computes some outputs for a piece of the positions, which may span several images.
class PatchProduct {
 public:
  PatchProduct(const Machine& machine, const Sweep& sweep)
      : machine_(machine),
        sweep_(sweep),
        tiles_(machine.kernels, sweep.weights.dtype),
        patches_(machine, sweep.source, tiles_.dtype, sweep.groups, sweep.courses,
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
            tiles_.pack(weights_at(group, taps, 0), tiles_.rows,
                        weights.at(group * weights.stride(0)), outputs, part_of(offsets, taps));
          }
        });
  }

  void run_tasks(int64_t begin, int64_t end) const {
    const Scratch panels(columns_ * depth_ * tiles_.size + kPanelOverrun);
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
      for (int64_t block = 0; block * depth_ < std::ssize(taps_); ++block) {
        const Range taps = piece(block, depth_, std::ssize(taps_));
        tiles_.pack(panels.data(), tiles_.columns, patches_.of_group(group), offsets,
                    part_of(taps_, taps));
        tiles_.multiply_block(sums, shape, weights_at(group, taps, outputs.begin), panels.data(),
                              taps.size(), true);
      }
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

// out [outputs, taps] = gradient [outputs, positions] @ patches [positions, taps], for each group.
// A small out is summed in several shares of the positions, whose borders depend on shapes alone.
class GradientProduct {
 public:
  GradientProduct(const Machine& machine, const WeightGradient& primitive, Operands operands)
      : machine_(machine),
        out_(operands[0]),
        groups_(primitive.groups),
        outputs_(out_.shape()[0] / groups_),
        tiles_(machine.kernels, summing_dtype(operands.subspan(1))),
        patches_(machine, operands[1], tiles_.dtype, groups_, courses(primitive.window, operands),
                 Patches::Adjacent::kChannels),
        gradient_(operands[2], tiles_.dtype, true),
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

  static std::array<Course, 3> courses(const Window& window, Operands operands) {
    std::array<Course, 3> all{};
    for (size_t d = 0; d < all.size(); ++d) {
      all[d] = {operands[1].shape()[2 + d],  operands[2].shape()[2 + d], operands[0].shape()[2 + d],
                -int64_t{window.padding[d]}, window.stride[d],           window.dilation[d]};
    }
    return all;
  }

  void run_tasks(int64_t begin, int64_t end) const {
    const int64_t depth = piece_size(share_, kDeepest);
    const int64_t block_columns = piece_size(columns_, tiles_.most_columns(depth), tiles_.columns);
    const Scratch left(rows_ * depth * tiles_.size + kPanelOverrun);
    const Scratch right(block_columns * depth * tiles_.size + kPanelOverrun);
    const Block all_sums{sums_.data(), tiles_.dtype, pitch_, 1};
    const Operand& gradient = gradient_.operand();
    std::vector<int64_t> offsets;
    for (int64_t task = begin; task < end; ++task) {
      const Range taps = piece(task % pieces_, columns_, std::ssize(taps_));
      const Range outputs = piece(task / pieces_ % parts_, rows_, outputs_);
      const int64_t matrix = task / pieces_ / parts_;
      const int64_t group = matrix % groups_;
      const Range share = piece(matrix / groups_, share_, in_patches_.count());
      for (int64_t first = share.begin; first < share.end; first += depth) {
        const Range positions{first, std::min(first + depth, share.end)};
        in_gradient_.list(offsets, positions);
        tiles_.pack(left.data(), tiles_.rows, gradient.at(group * outputs_ * gradient.stride(1)),
                    part_of(channels_, outputs), offsets);
        in_patches_.list(offsets, positions);
        for (int64_t tap = taps.begin; tap < taps.end; tap += block_columns) {
          const Range block{tap, std::min(tap + block_columns, taps.end)};
          tiles_.pack(right.data(), tiles_.columns, patches_.of_group(group), part_of(taps_, block),
                      offsets);
          tiles_.multiply_block(all_sums.at(matrix * outputs_ + outputs.begin, tap),
                                {outputs.size(), block.size()}, left.data(), right.data(),
                                positions.size(), first > share.begin);
        }
      }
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

void convolve_patches(const Machine& machine, const Sweep& sweep) {
  PatchProduct(machine, sweep).run();
}

Outcome run(const Machine& machine, const WeightGradient& gradient, Operands operands) {
  const Operand& out = operands[0];
  if (out.count() == 0) return Outcome::kDone;
  if (operands[1].count() == 0 || operands[2].count() == 0) {
    float zero = 0;
    const Layout repeated{out.shape(), Dims(out.rank(), 0)};
    copy_operand(machine, out, {reinterpret_cast<std::byte*>(&zero), DType::kF32, &repeated});
  } else {
    GradientProduct(machine, gradient, operands).run();
  }
  return Outcome::kDone;
}

}  // namespace foothill::cpu
