#include "backend/cpu/primitives/convolution/patches.h"

#include <cstring>
#include <numeric>

namespace foothill::cpu::patches {

int64_t bytes_for(std::initializer_list<int64_t> factors) {
  int64_t bytes = 1;
  for (const int64_t factor : factors) {
    if (__builtin_mul_overflow(bytes, factor, &bytes) || bytes > kMaxSpanBytes)
      return kMaxSpanBytes;
  }
  return bytes;
}

Walk::Walk(const Layout& layout)
    : count_(layout.count()), outer_(axes_of(layout.shape, {&layout.strides})) {
  merge_adjacent(outer_);
  run_ = extract_axis(outer_);
}

void Walk::for_each_run(Range range, FunctionRef<void(int64_t, Range)> visit) const {
  Odometer line(outer_, range.begin / run_.size);
  int64_t skipped = range.begin % run_.size;
  for (int64_t next = range.begin; next < range.end; line.advance(), skipped = 0) {
    const int64_t count = std::min(run_.size - skipped, range.end - next);
    visit(line.offset(0) + skipped * step(), {next, next + count});
    next += count;
  }
}

Region::Region(const Operand& whole, const Box& box, Range channels)
    : data(whole.data), dtype(whole.dtype), layout(*whole.layout) {
  const std::array ranges{box[0], channels, box[1], box[2], box[3]};
  for (size_t d = 0; d < ranges.size(); ++d) {
    layout.shape[d] = ranges[d].size();
    data += ranges[d].begin * whole.stride(d) * size_of(dtype);
  }
}

Upcoming Region::upcoming() const {
  Axes axes = axes_of(layout.shape, {&layout.strides});
  sort_by_stride(axes, 0);
  merge_adjacent(axes);
  const Axis run = extract_axis(axes);
  const Axis runs = extract_axis(axes);
  if (run.strides[0] != 1) return {};
  return {data, runs.size, run.size * size_of(dtype), runs.strides[0] * size_of(dtype)};
}

Boxes::Boxes(const Dims& shape, int64_t most) : sizes_{shape[0], shape[2], shape[3], shape[4]} {
  for (size_t d = sizes_.size(); d-- > 0;) {
    extents_[d] = piece_size(sizes_[d], std::max<int64_t>(most, 1));
    most /= sizes_[d];
    count_ *= ceil_div(sizes_[d], extents_[d]);
  }
}

Box Boxes::operator[](int64_t number) const {
  Box box;
  for (size_t d = box.size(); d-- > 0;) {
    const int64_t pieces = ceil_div(sizes_[d], extents_[d]);
    box[d] = piece(number % pieces, extents_[d], sizes_[d]);
    number /= pieces;
  }
  return box;
}

CopiedAxis::CopiedAxis(const SweptAxis& given, int64_t positions, bool may_be_whole)
    : axis(given), gap(std::abs(given.spacing)), source_step(given.step), position_step(1) {
  const int64_t common = std::gcd(axis.step, gap);
  shift = gap / common;
  count = shift <= positions ? std::min(axis.step / common, axis.taps) : axis.taps;
  length = positions + (axis.taps - 1) / count * shift;
  const int64_t span = (positions - 1) * axis.step + (axis.taps - 1) * gap + 1;
  if (!may_be_whole || span > extent()) return;
  source_step = count = 1;
  position_step = axis.step;
  shift = gap;
  length = span;
}

int64_t CopiedAxis::place_of(int64_t tap) const {
  const int64_t rank = axis.spacing > 0 ? tap : axis.taps - 1 - tap;
  return rank % count * length + rank / count * shift;
}

int64_t CopiedAxis::origin_of(int64_t phase, int64_t first_position) const {
  return axis.source_of(first_position, axis.spacing > 0 ? 0 : axis.taps - 1) + phase * gap;
}

Range CopiedAxis::inside(int64_t phase, Range positions) const {
  const int64_t origin = origin_of(phase, positions.begin);
  const int64_t read = (positions.size() - 1) * position_step + (axis.taps - 1) / count * shift + 1;
  return {ceil_div(-origin, source_step),
          std::min(read, ceil_div(axis.source_size - origin, source_step))};
}

PatchLayout::PatchLayout(Kind kind, const Operand& source, const Tiles& tiles,
                         const std::array<SweptAxis, 3>& axes, const Box& first, int64_t channels)
    : source_(source),
      dtype_(tiles.dtype),
      phases_{CopiedAxis(axes[0], first[1].size(), kind != Kind::kLines),
              CopiedAxis(axes[1], first[2].size(), kind != Kind::kLines),
              CopiedAxis(axes[2], first[3].size(), kind != Kind::kLines)},
      strides_(5, 0) {
  const int64_t volume =
      bytes_for({first[0].size(), phases_[0].extent(), phases_[1].extent(), phases_[2].extent()});
  const bool has_adjacent_channels =
      kind == Kind::kDepthwise ||
      (kind == Kind::kPatches && source.stride(1) == 1 && channels >= tiles.kernels.lanes);
  int64_t stride = has_adjacent_channels ? padded_pitch(channels, dtype_) : 1;
  strides_[1] = has_adjacent_channels ? 1 : padded_pitch(volume, dtype_);
  bytes_ = has_adjacent_channels ? bytes_for({volume, stride, tiles.size})
                                 : bytes_for({channels, strides_[1], tiles.size});
  if (bytes_ == kMaxSpanBytes) refuse_scratch(bytes_);
  for (size_t d = phases_.size(); d-- > 0; stride *= phases_[d].extent()) {
    strides_[2 + d] = stride;
    steps_[1 + d] = first[1 + d].size() > 1 ? stride * phases_[d].position_step : stride;
  }
  steps_[0] = strides_[0] = stride;

  const int64_t planes = kind == Kind::kDepthwise ? 1 : channels;
  taps_.reserve(planes * axes[0].taps * axes[1].taps * axes[2].taps);
  const auto place = [&](size_t d, int64_t tap) {
    return phases_[d].place_of(tap) * strides_[2 + d];
  };
  for (int64_t d = 0; d < axes[0].taps; ++d) {
    for (int64_t h = 0; h < axes[1].taps; ++h) {
      const int64_t row = place(0, d) + place(1, h);
      for (int64_t w = 0; w < axes[2].taps; ++w) taps_.push_back(row + place(2, w));
    }
  }
  const size_t window = taps_.size();
  taps_.resize(planes * window);
  for (size_t i = window; i < taps_.size(); ++i) taps_[i] = taps_[i - window] + strides_[1];
}

Upcoming PatchLayout::upcoming(const Box& box, Range channels) const {
  Box read = box;
  for (size_t d = 0; d < phases_.size(); ++d) {
    const CopiedAxis& along = phases_[d];
    const Range inside = along.inside(0, box[1 + d]);
    if (along.count * along.source_step > 1 || inside.empty()) return {};
    const int64_t origin = along.origin_of(0, box[1 + d].begin);
    read[1 + d] = {origin + inside.begin, origin + inside.end};
  }
  return Region(source_, read, channels).upcoming();
}

Patches::Patches(const Kernels& kernels, const PatchLayout& layout)
    : kernels_(kernels), layout_(layout), memory_(layout.bytes_ + kLineStepBytes) {}

void Patches::load(const Box& box, Range channels) {
  if (box == box_ && channels == channels_) return;
  if (!std::ranges::equal(box, box_, {}, &Range::size, &Range::size)) positions_.clear();
  box_ = box;
  channels_ = channels;
  const auto& phases = layout_.phases_;
  bool keeps_zeros = !insides_.empty();
  insides_.resize(phases[0].count + phases[1].count + phases[2].count);
  for (size_t d = 0, next = 0; d < phases.size(); ++d) {
    for (int64_t phase = 0; phase < phases[d].count; ++phase) {
      const Range inside = phases[d].inside(phase, box[1 + d]);
      keeps_zeros &= std::exchange(insides_[next++], inside) == inside;
    }
  }
  if (!keeps_zeros) std::memset(memory_.data(), 0, layout_.bytes_ + kLineStepBytes);
  for (int64_t d = 0; d < phases[0].count; ++d) {
    for (int64_t h = 0; h < phases[1].count; ++h) {
      for (int64_t w = 0; w < phases[2].count; ++w) copy_phase({d, h, w});
    }
  }
}

void Patches::copy_phase(const std::array<int64_t, 3>& phase) const {
  const Operand& source = layout_.source_;
  Layout from{{box_[0].size(), channels_.size()}, {source.stride(0), source.stride(1)}};
  int64_t first_from = box_[0].begin * source.stride(0) + channels_.begin * source.stride(1);
  int64_t first_to = 0;
  for (size_t d = 0; d < phase.size(); ++d) {
    const CopiedAxis& along = layout_.phases_[d];
    const Range inside = along.inside(phase[d], box_[1 + d]);
    if (inside.empty()) return;
    first_to += (phase[d] * along.length + inside.begin) * layout_.strides_[2 + d];
    first_from +=
        (along.origin_of(phase[d], box_[1 + d].begin) + inside.begin * along.source_step) *
        source.stride(2 + d);
    from.shape.push_back(inside.size());
    // A step that is never taken may be large enough to overflow.
    from.strides.push_back(inside.size() > 1 ? along.source_step * source.stride(2 + d) : 0);
  }
  const Layout to{from.shape, layout_.strides_};
  const DType dtype = layout_.dtype_;
  copy_serially(kernels_, {memory_.data() + first_to * size_of(dtype), dtype, &to},
                {source.at(first_from), source.dtype, &from});
}

const std::vector<int64_t>& Patches::positions() {
  if (!positions_.empty()) return positions_;
  positions_.resize(count_of(box_));
  const auto& steps = layout_.steps_;
  const Walk walk({{box_[0].size(), box_[1].size(), box_[2].size(), box_[3].size()},
                   {steps[0], steps[1], steps[2], steps[3]}});
  walk.for_each_run({0, walk.count()}, [&, step = walk.step()](int64_t offset, Range run) {
    for (int64_t i = run.begin; i < run.end; ++i, offset += step) positions_[i] = offset;
  });
  return positions_;
}

int64_t depthwise_channels(const Tiles& tiles, int64_t groups, const Dims& shape) {
  constexpr int64_t kEnoughElements = 4 * kKiB;
  constexpr int64_t kMostChannels = 256;
  const int64_t positions = shape[2] * shape[3] * shape[4] * shape[0];
  return std::min(
      groups,
      piece_size(groups, std::clamp(kEnoughElements / positions, tiles.columns, kMostChannels),
                 tiles.columns));
}

int64_t positions_within(int64_t bytes, int64_t channel_bytes,
                         const std::array<SweptAxis, 3>& axes) {
  int64_t positions = bytes / channel_bytes;
  for (const SweptAxis& axis : axes) positions /= std::min(axis.step, axis.taps);
  return positions;
}

Boxes boxes_for(const Dims& shape, int64_t most, int64_t channel_bytes,
                const std::array<SweptAxis, 3>& axes) {
  constexpr int64_t kMostBytes = 8 * kMiB;
  constexpr int64_t kMostWindows = 32;
  const auto copy_bytes = [&](int64_t positions) {
    const Box box = Boxes(shape, positions)[0];
    const auto extent = [&](size_t d) {
      return CopiedAxis(axes[d], box[1 + d].size(), false).extent();
    };
    return bytes_for({channel_bytes, box[0].size(), extent(0), extent(1), extent(2)});
  };
  while (most > 1 && copy_bytes(most) > kMostBytes &&
         copy_bytes(most) / kMostWindows > copy_bytes(1))
    most /= 2;
  return {shape, most};
}

}  // namespace foothill::cpu::patches
